import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from graphdsm.errors import InputError


class Album(dict):
    """Pictures held in memory."""

    def read(self, name):
        if name not in self:
            raise InputError(f"There is no picture called {name}.")
        return self[name]

    def add(self, name, image, kind="PNG", **options):
        file = io.BytesIO()
        image.save(file, kind, **options)
        self[name] = file.getvalue()


def _draw(shape, seed, size=(96, 96)):
    random = np.random.default_rng(seed)
    image = Image.new("L", size, 235)
    pen = ImageDraw.Draw(image)
    for x, y, radius in random.integers((8, 8, 4), (size[0] - 8, size[1] - 8, 9), (10, 3)).tolist():
        ink = int(random.integers(70))
        if shape == "discs":
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), ink)
        elif shape == "crosses":
            pen.line((x - radius, y, x + radius, y), ink, 2)
            pen.line((x, y - radius, x, y + radius), ink, 2)
        else:
            pen.polygon([(x - radius, y + radius), (x + radius, y + radius), (x, y - 2 * radius)], ink)
    return image.convert("RGB")


@pytest.fixture
def draw():
    """Draws ten grey discs, crosses or spikes."""
    return _draw


@pytest.fixture
def album():
    """Twelve pictures of each shape, named like discs-3."""
    pictures = Album()
    for kind, shape in enumerate(("discs", "crosses", "spikes")):
        for number in range(12):
            pictures.add(f"{shape}-{number}", _draw(shape, (kind, number)))
    return pictures
