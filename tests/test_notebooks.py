"""Every notebook runs from top to bottom on the demo network."""

import os
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from graphdsm import database
from tests.server import prepare_home

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SHOWN = {
    "1-tour": ["<iframe", "image/png"],
    "2-study": ["(intersection)", "image/png"],
    "3-cypher": ["bolt://", "pagerank"],
    "4-network-science": ["river", "image/png"],
    "5-languages": ["hund", "data:image/jpeg"],
    "6-comparing": ["significant", "stability", "image/svg+xml"],
}


@pytest.fixture(scope="module")
def notebooks_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in prepare_home(folder := tmp_path_factory.mktemp("notebooks")).items():
            patch.setenv(name, value)
        for name in [name for name in os.environ if name.startswith(("NEO4J_", "MPLBACKEND"))]:
            patch.delenv(name)
        yield folder
        database.stop()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, notebooks_home):
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear the outputs before committing."
    NotebookClient(notebook, resources={"metadata": {"path": str(notebooks_home)}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    for expected in SHOWN[path.stem]:
        assert expected in outputs
    assert "Warning:" not in outputs
