"""Large arrays of whole numbers are stored compressed."""

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

import graphdsm
from graphdsm.core.sparse_rows import SparseRows, as_scipy
from graphdsm.store import data_files, packing
from graphdsm.store.folder import read_folder, writing

RANDOM = np.random.default_rng(0)
VALUES = {
    "ids": RANDOM.integers(0, 50_000, 300_001).astype(np.int32),
    "table": RANDOM.integers(0, 9, (9000, 7)),
    "odd": RANDOM.integers(0, 2, 70_003).astype(np.uint8),
    "noise": RANDOM.random(50_000, np.float32),
    "sparse": csr_array(random_array((900, 700), density=0.1, random_state=0) > 0).astype(np.float32),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "SMALLEST", 1000)
    monkeypatch.setattr(data_files, "LARGE", 1000)
    monkeypatch.setattr(data_files, "ROW_COST", 0)
    with writing(tmp_path / "net") as save:
        save({}, {"values": VALUES})
    return tmp_path / "net"


def dense(value):
    return as_scipy(value).toarray() if hasattr(value, "indptr") else value


@pytest.mark.parametrize("key", VALUES)
def test_values_and_their_rows_come_back_as_they_were(folder, key):
    bundle, value = read_folder(folder)[1]["values"], dense(VALUES[key])
    starts = np.array([0, 5, len(value) // 3, len(value) - 2])
    stops = np.array([1, 5, len(value) // 2, len(value)])
    assert bundle.reads_singly(key, 4)
    rows = np.concatenate([value[start:stop] for start, stop in zip(starts, stops)])
    assert np.array_equal(dense(bundle._read_ranges(key, starts, stops)), rows)
    assert np.array_equal(dense(bundle[key]), value) and bundle[key].dtype == value.dtype


def test_only_what_shrinks_well_is_packed(folder):
    (ids,), (noise,) = folder.glob("*/values-ids.*"), folder.glob("*/values-noise.*")
    assert ids.name.endswith(".npy.packed") and ids.stat().st_size < 0.55 * VALUES["ids"].nbytes
    assert np.array_equal(np.load(noise), VALUES["noise"])


def test_damage_is_named(folder):
    (path,) = folder.glob("*/values-ids.*")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(graphdsm.StorageError, match=path.name):
        read_folder(folder)[1]["values"].ranges("ids", np.array([0]), np.array([1]))


@pytest.mark.parametrize("content", [b"\x05", b"\xff" * 30, (5).to_bytes(8, "little") + b"\x20" + bytes(30)])
def test_a_crafted_file_is_refused(content):
    def read(start, stop):
        return content[start:stop]

    with pytest.raises(ValueError):
        packing.PackedFile(read).read(read, 0, 5)


@pytest.mark.parametrize(("columns", "starts"), [([0, 3], [0, 1, 2]), ([0, -1], [0, 1, 2]), ([0, 1], [0, 3, 2])])
def test_a_sparse_matrix_that_points_outside_itself_is_refused(columns, starts):
    with pytest.raises(ValueError):
        SparseRows(np.ones(2), np.array(columns), np.array(starts), (2, 3))
