"""The random-vector control, for pictures and for sounds.

Two words that tag the same picture look alike whatever the picture shows. Random vectors in place of the files keep
that effect and nothing else, so only the gain over them comes from sight or hearing.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from graphdsm.errors import InputError
from graphdsm.evaluation.bootstrap import Bootstrap, estimate
from graphdsm.neighbors.scaling import local_standardiser
from graphdsm.similarity.metrics import direct
from graphdsm.spaces import Cosine, Fused, Space
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS, VISUAL_ENCODER
from graphdsm.store.sounds import AUDIO, SOUND_LINKS

DRAWS = 5
_KINDS = {"pictures": ("visual", LINKS), "sounds": (AUDIO, SOUND_LINKS)}
"""Each kind of file, with its layer and its links to words."""


def random_control(net: BaseNetwork, a: np.ndarray, b: np.ndarray, bootstrap: Bootstrap) -> list[dict[str, Any]]:
    """Direct scores with real, random and no ``pictures``, and the same for ``sounds`` while the pictures stay real.

    They are of the files' own layer, if it knows every pair, and of the default layer. Random figures are means over
    five draws. ``gain`` is the real files' Spearman over the row's.
    """
    kinds = [x for x, (layer, links) in _KINDS.items() if links in net.manifest.attachments and layer in net.layers]
    if not kinds:
        raise InputError("The control needs a network that was built with --images and --tags, or with --sounds.")
    rows = []
    for kind in kinds:
        for layer, variants in _variants(net, kind, a, b):
            others = dict.fromkeys(kinds, "real" if net.manifest.layer(layer).parts else None)
            for state, figures in _figures(variants, a, b, bootstrap):
                if (row := {"layer": layer, **others, kind: state, **figures}) not in rows:
                    rows.append(row)
    return rows


def _variants(
    net: BaseNetwork, kind: str, a: np.ndarray, b: np.ndarray
) -> Iterator[tuple[str, dict[str, list[Space]]]]:
    """Each layer's spaces with the real files, with each draw of random ones, and without any."""
    layer, default = _KINDS[kind][0], net.manifest.layer()
    real = net.space(layer)
    random = [_random_space(net, kind, real, seed) for seed in range(DRAWS)]
    if not np.isnan(direct(real, a, b)).any():
        yield layer, {"real": [real], "random": random}
    if layer in default.parts and isinstance(fused := net.space(), Fused):
        part = default.parts.index(layer)
        replaced: list[Space] = [_with_other_files(fused, part, space) for space in random]
        yield default.name, {"real": [fused], "random": replaced, "none": [fused.with_part(part, None)]}


def _figures(
    variants: dict[str, list[Space]], a: np.ndarray, b: np.ndarray, bootstrap: Bootstrap
) -> Iterator[tuple[str, dict[str, Any]]]:
    scores = {state: [np.nan_to_num(direct(space, a, b)) for space in spaces] for state, spaces in variants.items()}
    spearman = {state: np.mean(list(map(bootstrap.spearman, draws)), axis=0) for state, draws in scores.items()}
    for state, draws in scores.items():
        means = {"pearson": np.mean([bootstrap.pearson(x)[0] for x in draws]), "spearman": spearman[state][0]}
        figures = {key: None if np.isnan(value) else float(value) for key, value in means.items()}
        yield state, figures if state == "real" else figures | estimate("gain", spearman["real"] - spearman[state])


def _with_other_files(fused: Fused, part: int, space: Space) -> Fused:
    """The random vectors are scaled as the real ones were."""
    if "ordinary" not in fused.tables:
        return fused.with_part(part, space)
    return fused.with_part(part, space, local_standardiser(space, fused.ids[fused.tables["ordinary"]]))


def _random_space(net: BaseNetwork, kind: str, real: Space, seed: int) -> Space:
    links = net.store.attachment(_KINDS[kind][1])
    shape = (len(links[kind]), real.tables["vectors"].shape[1])
    files = np.random.default_rng(seed).standard_normal(shape, np.float32)
    if kind == "pictures":
        from graphdsm.features.pictures import restore_encoder

        files = restore_encoder(net.store.attachment(VISUAL_ENCODER)).looks(files)
    vectors = (links["matrix"] != 0) @ files
    ids = net.nodes.find_words(links["words"], links["lang"])
    return Cosine(np.where(real.locate(ids) >= 0, ids, -1), vectors)
