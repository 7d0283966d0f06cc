"""The random-picture control.

Two words that tag the same picture look alike whatever the picture shows. Random vectors in place of the pictures
keep that effect and nothing else, so only the gain over them comes from vision.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap, estimate
from graphdsm.neighbors.scaling import local_standardiser
from graphdsm.similarity.metrics import direct
from graphdsm.spaces import Cosine, Fused, Space
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS, VISUAL_ENCODER

DRAWS = 5


def random_picture_control(
    net: BaseNetwork, a: np.ndarray, b: np.ndarray, bootstrap: Bootstrap
) -> list[dict[str, Any]]:
    """Direct scores of ``visual``, if it knows every pair, and of the default layer with real, random and no pictures.

    Random figures are means over five draws. ``gain`` is the real pictures' Spearman over the row's.
    """
    if LINKS not in net.manifest.attachments or "visual" not in net.layers:
        raise InputError("The random-picture control needs a network that was built with --images and --tags.")
    visual, default = net.space("visual"), net.manifest.layer()
    random = [_random_space(net, visual, seed) for seed in range(DRAWS)]
    variants: dict[str, dict[str, list[Space]]] = {}
    if not np.isnan(direct(visual, a, b)).any():
        variants["visual"] = {"real": [visual], "random": random}
    if "visual" in default.parts and isinstance(fused := net.space(), Fused):
        part = default.parts.index("visual")
        variants[default.name] = {
            "real": [fused],
            "random": [_with_other_pictures(fused, part, space) for space in random],
            "none": [fused.with_part(part, None)],
        }
    rows = []
    for layer, kinds in variants.items():
        scores = {pictures: [np.nan_to_num(direct(s, a, b)) for s in spaces] for pictures, spaces in kinds.items()}
        spearman = {
            pictures: np.mean(list(map(bootstrap.spearman, draws)), axis=0) for pictures, draws in scores.items()
        }
        for pictures, draws in scores.items():
            pearson = np.mean([bootstrap.pearson(x)[0] for x in draws])
            row: dict[str, Any] = {"layer": layer, "pictures": pictures}
            for key, value in (("pearson", pearson), ("spearman", spearman[pictures][0])):
                row[key] = None if np.isnan(value) else float(value)
            rows.append(row if pictures == "real" else row | estimate("gain", spearman["real"] - spearman[pictures]))
    return rows


def _with_other_pictures(fused: Fused, part: int, space: Space) -> Fused:
    """The random vectors are scaled as the real ones were."""
    if "ordinary" not in fused.tables:
        return fused.with_part(part, space)
    return fused.with_part(part, space, local_standardiser(space, fused.ids[fused.tables["ordinary"]]))


def _random_space(net: BaseNetwork, visual: Space, seed: int) -> Space:
    from graphdsm.features.pictures import restore_encoder

    links, encoder = net.store.attachment(LINKS), restore_encoder(net.store.attachment(VISUAL_ENCODER))
    ids = net.nodes.find_words(links["words"], links["lang"])
    shape = (len(links["pictures"]), visual.tables["vectors"].shape[1])
    vectors = encoder.word_vectors(np.random.default_rng(seed).standard_normal(shape, np.float32), links["matrix"])
    return Cosine(np.where(visual.locate(ids) >= 0, ids, -1), vectors)
