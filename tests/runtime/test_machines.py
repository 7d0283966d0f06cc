"""Machines and processes unlike the developer's."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import graphdsm
from graphdsm._runtime.workers import LOCAL

ROOT = Path(__file__).parents[2]


def test_build_and_similarity_need_no_writable_cache(tmp_path):
    # Even root cannot make a folder where a file is.
    for name in ("graphdsm", "loaders", "cypher"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for module in list(tmp_path.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    (tmp_path / "words.vec").write_text("2 2\ncat 1 0\ndog 3 4\n")
    script = "import graphdsm; print(graphdsm.build(vectors={'v': 'words.vec'}).similarity('cat', 'dog'))"
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home")}
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) == pytest.approx(0.6)
    assert not list(tmp_path.rglob("*.nbi"))


def test_overlapping_pools_give_blas_its_threads_back():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        first, second = LOCAL.map(abs, range(3)), LOCAL.map(abs, range(3))
        assert next(first) == next(second) == 0
        assert list(first) == [1, 2]
        assert threads() <= {1}
        assert list(second) == [1, 2]
        assert threads() == before


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_redirected_output_is_utf8_under_any_code_page(tmp_path, options):
    graphdsm.build(vectors={"v": (["кот", "пёс"], np.array([[1.0, 0], [1, 1]]))}).save(tmp_path / "net")

    def neighbors(word):
        line = [sys.executable, "-m", "graphdsm", "neighbors", tmp_path / "net", word, *options]
        return subprocess.run(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)

    assert "пёс" in neighbors("кот").stdout.decode()
    assert "Did you mean 'кот'" in neighbors("кит").stderr.decode()
