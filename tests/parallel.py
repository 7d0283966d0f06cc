"""How ``make test`` shares the tests among its processes."""

import pytest

from tests.examples import fixture_of

OWN_SERVER = {"local_home", "demo_home", "in_demo_home", "notebooks_home"}
"""With these fixtures, servers come and go on the usual ports, where one test's could be taken for another's."""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A file's tests stay together. All files that use the usual ports go to one process, first, as they take long."""
    if not hasattr(config, "workerinput"):
        return
    serving = {item.path for item in items if OWN_SERVER & {*item.fixturenames, fixture_of(item)}}
    items.sort(key=lambda item: item.path not in serving)
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group("servers" if item.path in serving else file))
