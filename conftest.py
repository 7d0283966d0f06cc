import os

import pytest

pytest_plugins = ["tests.server", "tests.examples", "tests.parallel"]


@pytest.fixture(autouse=True, scope="module")
def thread_settings():
    """A local Dask cluster leaves these set, and later subprocesses would then round differently from this one."""
    names = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_")
    unset = [name for name in names if name not in os.environ]
    yield
    for name in unset:
        os.environ.pop(name, None)
