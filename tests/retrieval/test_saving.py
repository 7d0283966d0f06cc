"""Saved models hold fixed names. The fixture is never made again: every release must give its answers."""

import json
from pathlib import Path

import numpy as np
import pytest

from graphdsm.errors import StorageError
from graphdsm.features.text.documents import Texts
from graphdsm.models import saving
from graphdsm.models.embeddings import MarginEmbedding
from graphdsm.models.saving import Model, SavedForm
from graphdsm.retrieval.model import Aligner


def version_1(name):
    """A model's bundle, and the answers that it gave when it was saved."""
    with np.load(Path(__file__).parents[1] / "formats" / "models-1.npz") as file:
        bundle = {key.removeprefix(f"{name}/"): file[key] for key in file if key.startswith(f"{name}/")}
    answers = bundle.pop("answers")
    return bundle | {"model": json.loads(bundle["model"].item())}, answers


def assert_same_bundle(found, expected):
    assert found.keys() == expected.keys()
    assert found["model"] == expected["model"]
    assert all(np.array_equal(found[key], expected[key]) for key in expected.keys() - {"model"})


@pytest.mark.parametrize("method", ["contrastive", "kcca", "c2sur", "supervised"])
def test_an_aligner_of_version_1_answers_alike_and_is_saved_alike(method):
    bundle, answers = version_1(method)
    aligner = Aligner.from_bundle(bundle)
    texts = aligner.transform_texts(Texts.of(["red ball", "blue box"], ["en", "en"]))
    assert texts @ aligner.transform_pictures(np.eye(4)).T == pytest.approx(answers, abs=1e-4)
    assert_same_bundle(aligner.to_bundle(), bundle)


def test_word_vectors_of_version_1():
    bundle, vectors = version_1("embedding")
    model = MarginEmbedding.from_bundle(bundle)
    assert np.array_equal(model.vectors_, vectors)
    assert_same_bundle(model.to_bundle(), bundle)


@pytest.fixture
def mean(monkeypatch):
    monkeypatch.setattr(saving, "_CLASSES", {})

    class Mean(Model):
        saved_form = SavedForm("mean", settings=["trim"], fitted=["value", "count"])

        def __init__(self, trim=0.1):
            self.trim, self.value, self.count = trim, 2.5, 4

    return Mean()


def test_a_file_outlives_the_names_of_its_class_and_attributes(mean):
    bundle = mean.to_bundle()

    class Average(Model):
        saved_form = SavedForm(
            "mean", ["trim"], ["value", "count", "unit"], attributes={"value": "average_"}, defaults={"unit": "m"}
        )

    model = Model.from_bundle(bundle)
    assert (type(model), vars(model)) == (Average, {"trim": 0.1, "average_": 2.5, "count": 4, "unit": "m"})


def test_an_attribute_that_has_no_saved_name_is_not_lost_in_silence(mean):
    mean.renamed_ = vars(mean).pop("value")
    with pytest.raises(TypeError, match="no field for renamed_"):
        mean.to_bundle()


@pytest.mark.parametrize(
    ("fields", "named"), [({"trim": 0, "value": 1}, "count"), ({"trim": 0, "fit": 1}, "fit"), ({}, "trim")]
)
def test_a_missing_or_unknown_field_is_named(mean, fields, named):
    with pytest.raises(StorageError, match=f"field {named} of mean"):
        Model.from_bundle({"model": {"mean": {"dict": list(map(list, fields.items()))}}})
