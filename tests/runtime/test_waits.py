"""What keeps small questions quick: few imports, loops that Python runs itself, and an index of spellings."""

import subprocess
import sys
from difflib import get_close_matches
from itertools import count

import numpy as np
import pytest

import graphdsm
from graphdsm._runtime import compiler, compiling
from graphdsm.core.near_spellings import NearSpellings

WORDS = ["otter", "heron", "river", "fish", "swims", "waits", "the", "a", "reed", "kingfishers", "bank", "Über"]


def text():
    random = np.random.default_rng(0)
    lines = [" ".join(random.choice(WORDS, random.integers(3, 12))) + random.choice([".", ", so!"]) for _ in range(30)]
    return [*lines, *lines[:9], "The river bank, e.g. this one."]


def test_python_and_machine_code_agree_to_the_bit(monkeypatch):
    results = []
    for steps in (-1, 10**18):
        monkeypatch.setattr(compiling, "STEPS_TO_START", steps)
        monkeypatch.setattr(compiling, "STEPS_TO_LOAD", steps)
        net = graphdsm.build(text(), phrases=["river bank"])
        options = [(metric, None, layer) for metric in ("direct", "correlation") for layer in net.layers]
        results.append((net.manifest.build, [net.similarity("otter", "heron", *own) for own in options]))
    assert results[0] == results[1]


@pytest.mark.parametrize("line", ["similarity", "similarity --metric correlation", "why"])
def test_a_question_about_two_words_imports_nothing_heavy(tmp_path, line):
    graphdsm.build(text()).save(tmp_path / "net")
    script = "import sys; from graphdsm.cli import main; main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    words = [sys.executable, "-c", script, *line.split(), tmp_path / "net", "otter", "heron"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert not {"numba", "scipy", "polars", "simplemma"} & set(done.stdout.split())


def test_a_command_on_a_database_leaves_pandas_alone_and_importable():
    script = """
import sys
from graphdsm.cli import main
main(["db", "status"], standalone_mode=False)
assert "neo4j" in sys.modules and "pandas" not in sys.modules
import pandas
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_much_compiling_is_announced_once(monkeypatch, tmp_path, capsys):
    def double(number):
        return 2 * number

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(compiler, "_misses", count())
    monkeypatch.setattr(compiler, "QUIET_KERNELS", 1)
    kernel, said = compiling.compiled()(double), []
    for number in (1, 1.5, 1j):
        assert kernel(number) == 2 * number
        said.append(capsys.readouterr().err.strip())
    assert said == ["", compiler.NOTICE, ""]


@pytest.mark.parametrize("alphabet", ["abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшэюя"])
def test_the_index_suggests_first_what_comparing_with_every_name_would(alphabet):
    random = np.random.default_rng(0)
    names = ["".join(random.choice(list(alphabet), random.integers(6, 12))) for _ in range(1500)]
    index = NearSpellings(names)
    for name in names[:10]:
        for typed in (name[1:], name[:3] + alphabet[0] + name[3:], name[:2] + name[3] + name[2] + name[4:]):
            assert index.closest(typed, 1) == get_close_matches(typed, names, 1) == [name]
    assert index.closest("", 5) == index.closest("x" * 99, 5) == NearSpellings([]).closest("otter", 5) == []
