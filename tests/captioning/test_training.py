import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main
from graphdsm.store import folder as folders

SCRIPT = """
import sys, time, graphdsm

def report(line):
    print(line, flush=True)
    if line.startswith("Epoch 2"):
        time.sleep(600)

graphdsm.train_captioner(*sys.argv[1:], image_encoder="sift", width=16, hidden=16, epochs=4, report=report)
"""
SMALL = {"image_encoder": "sift", "width": 16, "hidden": 16}


def weights(model):
    return folders.read_folder(model, "captioner")[1]["decoder"]["weights.safetensors"]


def test_killed_training_resumes_and_ends_with_the_same_weights(fruit, tmp_path):
    data, model, lines = (fruit.train, fruit.validation, fruit.images), tmp_path / "killed", []
    with subprocess.Popen([sys.executable, "-c", SCRIPT, model, *data], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert [process.stdout.readline()[:7] for _ in range(2)] == ["Epoch 1", "Epoch 2"]
            with pytest.raises(graphdsm.StorageError, match="Another process"):
                graphdsm.train_captioner(model, *data, epochs=4, **SMALL)
        finally:
            process.kill()
    with pytest.raises(graphdsm.InputError, match="interrupted"):
        graphdsm.describe(model, fruit.folder)
    with pytest.raises(graphdsm.InputError, match="other data or settings"):
        graphdsm.train_captioner(model, *data, epochs=5, **SMALL)

    graphdsm.train_captioner(model, *data, epochs=4, report=lines.append, **SMALL)
    assert [line.split(":")[0] for line in lines] == ["Resuming after epoch 2.", "Epoch 3", "Epoch 4"]
    graphdsm.train_captioner(tmp_path / "whole", *data, epochs=4, **SMALL)
    assert weights(model) == weights(tmp_path / "whole")
    assert not list(model.rglob("checkpoint*"))


def test_a_model_is_replaced_only_by_force_and_only_by_a_finished_one(fruit, tmp_path):
    options = ["--documents", fruit.train, "--validation", fruit.validation, "--images", fruit.images]
    command = list(
        map(str, ["train-captioner", tmp_path, *options, "--image-encoder", "sift", "--epochs", 1, "--json"])
    )
    result = CliRunner().invoke(main, command)
    assert json.loads(result.stdout)["captions"] == {"en": 144, "de": 48, "fr": 48}
    assert "Epoch 1: validation loss" in result.stderr
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".npy", ".safetensors"}
    assert "--force" in CliRunner().invoke(main, command).stderr

    def interrupt(line):
        raise KeyboardInterrupt

    before = graphdsm.describe(tmp_path, fruit.folder)
    with pytest.raises(KeyboardInterrupt):
        graphdsm.train_captioner(tmp_path, *options[1::2], force=True, report=interrupt, **SMALL)
    assert graphdsm.describe(tmp_path, fruit.folder) == before


@pytest.mark.parametrize(
    ("documents", "validation", "message"),
    [
        ([("nowhere.png", "en", "a plum")], [("0-9.png", "en", "a plum")], "nowhere.png"),
        ([("0-0.png", "en", "a plum")], [("0-9.png", "en", "a plum")], "fewer than two"),
        ([("0-0.png", "en", "a plum"), ("1-0.png", "en", "a")], [("0-9.png", "de", "Obst")], "no caption in en"),
    ],
)
def test_unusable_data_is_named(fruit, tmp_path, documents, validation, message):
    with pytest.raises(graphdsm.InputError, match=message):
        graphdsm.train_captioner(tmp_path / "model", documents, validation, fruit.images, **SMALL)
    assert not (tmp_path / "model").exists()


def test_a_checkpoint_with_no_recipe_resumes_with_the_first_one(fruit, captioner, tmp_path):
    def interrupt(line):
        raise KeyboardInterrupt

    data = (tmp_path, fruit.train, fruit.validation, fruit.images)
    options = SMALL | {"image_encoder": str(captioner.with_name("encoder")), "epochs": 1}
    with pytest.raises(KeyboardInterrupt):
        graphdsm.train_captioner(*data, report=interrupt, **options)
    header, bundles = folders.read_folder(tmp_path, "captioner")
    assert header["checkpoint"].pop("recipe") == 2
    with folders.writing(tmp_path, "captioner", force=True) as save:
        save(header, bundles)
    graphdsm.train_captioner(*data, **options)
    assert folders.read_folder(tmp_path, "captioner")[1]["encoder"]["recipe"] == 1


def test_a_pretrained_encoder_gives_the_decoder_regions(captioner):
    assert folders.read_folder(captioner, "captioner")[0]["shape"]["regions"] == 16
