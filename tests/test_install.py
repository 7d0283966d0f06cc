"""The main job from an installed package, outside the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def output(*line, **options):
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    output(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    (path,) = folder.glob("*.whl")
    assert {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(path).namelist()} == {"graphdsm"}
    assert "graphdsm/py.typed" in zipfile.ZipFile(path).namelist()
    return path


def git_url(folder):
    for name in ("graphdsm", "loaders", "cypher"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    for step in (["init"], ["add", "."], ["commit", "-m", "All"]):
        output("git", "-c", "user.name=test", "-c", "user.email=test@example.org", *step, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_build_and_serve_from_an_installed_package(source, tmp_path, local_home):
    # The dependencies are borrowed through PYTHONPATH, which skips the .pth file that points at the checkout.
    venv.create(tmp_path / "env", with_pip=True)
    (tmp_path / "source").mkdir()
    output(tmp_path / "env/bin/python", "-m", "pip", "install", "--no-deps", source(tmp_path / "source"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(site.getsitepackages())}

    def graphdsm(*args):
        return output(tmp_path / "env/bin/graphdsm", *args, cwd=tmp_path, env=environment)

    where = "import graphdsm.loaders as loaders; print(loaders.__file__)"
    assert str(tmp_path / "env") in output(tmp_path / "env/bin/python", "-c", where, cwd=tmp_path, env=environment)
    inputs = ROOT / "tests" / "inputs"
    mixed = ["--text", inputs / "hindi.txt", "--images", inputs, "--tags", inputs / "tags.tsv"]
    graphdsm("build", "net", "--vectors", f"v={inputs / 'city.vec'}", *(mixed if source is wheel else []))
    graphdsm("db", "start", "net")
    uri = json.loads(graphdsm("db", "status", "--json"))["uri"]
    assert json.loads(graphdsm("neighbors", uri, "paris", "--layer", "v", "--json"))[0]["word"] == "city"
    assert "MATCH" in graphdsm("cypher", "neighbors", "--print")
