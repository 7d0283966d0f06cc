"""The vector kernels on processors narrower than this one, which share its cache of compiled code."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy.sparse import csr_array, random_array

from graphdsm._runtime import simd
from graphdsm._runtime.compiler import target_features
from graphdsm._runtime.compiling import compiled
from graphdsm._runtime.simd.intrinsics import LANES
from graphdsm._runtime.workers import Workers
from graphdsm.features.text.counts import window_rows
from graphdsm.neighbors.screening import worth_screening
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine

TARGETS = {8: {"NUMBA_CPU_NAME": "generic"}}
if "+avx2" in target_features():
    TARGETS[16] = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}


@pytest.fixture(scope="module", params=TARGETS)
def client(request):
    """A Dask worker whose vectors have so many lanes."""

    def lanes():
        from graphdsm._runtime.simd.intrinsics import LANES

        return LANES

    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options, env=TARGETS[request.param]) as cluster, Client(cluster, set_as_default=False) as found:
        assert found.submit(lanes).result() == request.param <= LANES
        yield found


def test_a_worker_screens_the_clients_vectors(client):
    space = Cosine(np.arange(4100), np.random.default_rng(0).normal(size=(4100, 13)))
    assert worth_screening(4100, 10)
    screened, whole = top_n(space, 10, workers=Workers(client)), top_n(space, 10, sources=space.ids)
    assert all(map(np.array_equal, screened.columns, whole.columns))


def test_the_sparse_product(client):
    matrix = csr_array(random_array((90, 70), density=0.2, dtype=np.float32, random_state=0))
    dense = np.random.default_rng(0).standard_normal((70, 2 * simd.PRODUCT_STEP), np.float32)
    assert np.allclose(client.submit(simd.sparse_product, matrix, dense).result(), matrix @ dense, atol=1e-5)


def test_summing_sparse_rows(client):
    columns = np.random.default_rng(0).choice([0, 7, 8, 31, 32, 300, 511, 512, 1000], 50)
    # Sentences of two words, of which the first is a row and the second a column.
    rows = np.array([(number % 2, -2, -1) for number in range(50)], np.int32).ravel()
    text = np.array([(-2, column, -1) for column in columns], np.int32).ravel()
    counts = client.submit(window_rows, rows, 2, text, np.ones(1), np.ones(1001)).result()
    assert np.array_equal(counts.toarray(), [np.bincount(columns[row::2], minlength=1001) for row in (0, 1)])


def test_rounded_products(client):
    def products(targets):
        numbers = simd.rounded(targets)
        return simd.Columns(numbers, np.arange(len(targets))).products(numbers, np.arange(13))

    vectors = Cosine(np.arange(500), np.random.default_rng(0).normal(size=(500, 37))).vectors
    for found in (client.submit(products, vectors).result(), products(vectors)):
        assert np.abs(found - vectors[:13] @ vectors.T).max() <= simd.rounding_error(37)


def test_a_kernel_is_compiled_once():
    def double(number):
        return 2 * number

    first, second = compiled()(double), compiled()(double)
    assert first(2) == second(2) == 4
    assert second.machine_code.stats.cache_hits
