"""Three fruits on two grounds, and their captions in three languages."""

import numpy as np
from PIL import Image, ImageDraw

THINGS = {
    "tomato": ((220, 30, 30), "Tomate", "tomate"),
    "lemon": ((240, 220, 20), "Zitrone", "citron"),
    "plum": ((90, 20, 160), "Pflaume", "prune"),
}
PLACES = {
    "grass": ((30, 150, 40), "Rasen", "l'herbe"),
    "snow": ((240, 240, 250), "Schnee", "la neige"),
}


def draw(thing, place, seed):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (64, 64), PLACES[place][0])
    x, y, radius = random.integers((28, 28, 18), (36, 36, 22)).tolist()
    ImageDraw.Draw(image).ellipse((x - radius, y - radius, x + radius, y + radius), THINGS[thing][0])
    return Image.fromarray(np.clip(np.array(image) + random.normal(0, 6, (64, 64, 3)), 0, 255).astype(np.uint8))


def captions(thing, place):
    (_, ding, chose), (_, ort, lieu) = THINGS[thing], PLACES[place]
    return [
        ("en", f"A {thing} on the {place}."),
        ("en", f"A {thing} on the {place}."),
        ("en", f"A {thing} lies on the {place}."),
        ("de", f"Eine {ding} auf dem {ort}."),
        ("fr", f"Voici {chose} sur {lieu}."),
    ]
