"""The examples in the docstrings of graphdsm.database, on a local server of their own."""

import doctest

import graphdsm
from graphdsm import database

LAST = ["drop", "stop"]


def test_every_public_function_has_an_example_that_runs(local_home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("graphdsm.database.publishing.GRACE", 0)
    net = graphdsm.build(vectors={"glove": (["dog", "cat", "car"], [[3, 4], [4, 3], [0, 1]])})
    for name in sorted(set(database.__all__) - {"Served"}, key=lambda name: (name in LAST, name)):
        names = {"graphdsm": graphdsm, "database": database, "net": net}
        (examples,) = doctest.DocTestFinder().find(getattr(database, name), globs=names)
        failed, attempted = doctest.DocTestRunner().run(examples)
        assert attempted and not failed, name
