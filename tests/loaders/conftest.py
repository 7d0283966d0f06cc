from pathlib import Path

import pytest


@pytest.fixture
def inputs():
    return Path(__file__).parents[1] / "inputs"


@pytest.fixture
def write(tmp_path):
    """Write text or bytes, unchanged, to a new file."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
