import numpy as np
import pytest

import graphdsm
from tests.core.conftest import run, world, world_inputs  # noqa: F401
from tests.modalities.synthesis import KINDS, encoded, samples


@pytest.fixture(scope="session")
def sound_inputs(world):  # noqa: F811
    """Each topic of the world has a kind of sound, and seven of its eight words have two recordings each."""
    (world / "clips").mkdir()
    tags = ["file\ttags"]
    for i in range(42):
        (world / "clips" / f"{i}.wav").write_bytes(encoded(samples(KINDS[i % 3], seed=i)))
        tags.append(f"{i}.wav\t{'xyz'[i % 3]}{'abcdefg'[i // 3 % 7]}")
    (world / "clips.tsv").write_text("\n".join(tags))
    return {"sounds": world / "clips", "sound_tags": world / "clips.tsv"}


@pytest.fixture(scope="session")
def norms(world):  # noqa: F811
    """Counts of responses within each topic. No one was asked about the last word of a topic, or gave it."""
    random, rows = np.random.default_rng(0), ["cue,response,count"]
    for topic in "xyz":
        for place, cue in enumerate("abcdefg"):
            responses = ["abcdefg"[(place + step) % 7] for step in (1, 2)]
            rows += [f"{topic}{cue},{topic}{x},{random.integers(1, 30)}" for x in responses]
    (world / "norms.csv").write_text("\n".join(rows))
    return world / "norms.csv"


@pytest.fixture(scope="session")
def everything(world, world_inputs, sound_inputs, norms):  # noqa: F811
    """The folder of a network of all four modalities."""
    graphdsm.build(**world_inputs, **sound_inputs, edges={"people": norms}, n=12).save(world / "everything.dsm")
    return world / "everything.dsm"
