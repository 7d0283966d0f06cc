"""The pictures behind two words' visual score, and the sounds behind their audio score.

A word's vector is the sum of its files' vectors, so the cosine of two words is a sum over the files of either one.
A file's weight is its share of that sum.
"""

from __future__ import annotations

from typing import Literal, TypedDict

import numpy as np

from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS
from graphdsm.store.sounds import SOUND_LINKS

_LINKS = {"pictures": LINKS, "sounds": SOUND_LINKS}


class TaggedFile(TypedDict):
    name: str
    words: list[str]
    """Those of the words that tag it."""
    weight: float | None
    """Its part of the two words' cosine. The parts of all their files add up to about that."""


def tagged_files(net: BaseNetwork, kind: Literal["pictures", "sounds"], ids: np.ndarray, n: int) -> list[TaggedFile]:
    """One word's most typical files; or those that add most to two words' score, with a like number for each."""
    if _LINKS[kind] not in net.manifest.attachments:
        return []
    links = net.store.attachment(_LINKS[kind])
    nodes = [net.nodes[id] for id in ids.tolist()]
    if not all((x.kind, x.lang) == ("word", links["lang"]) and x.name in links["words"] for x in nodes):
        return []
    rows = links["matrix"][[links["words"].index(node.name) for node in nodes]]
    used = np.unique(rows.indices)
    typicality = rows[:, used].toarray()
    tagged = typicality != 0
    if not tagged.any(axis=1).all():
        return []
    weights = _parts(np.asarray(links["looks"])[used], tagged) if len(ids) == 2 and "looks" in links else None
    order = _in_turns(typicality.sum(axis=0) if weights is None else weights, tagged)
    return [
        {
            "name": links[kind][used[place]],
            "words": [node.name for node, tags in zip(nodes, tagged[:, place]) if tags],
            "weight": None if weights is None else float(weights[place]),
        }
        for place in order[:n]
    ]


def _parts(looks: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """Half of the cosine is laid on each word's files, by how far each points towards the other word."""
    looks = looks.astype(np.float32)
    sums = tagged.astype(np.float32) @ looks
    towards_other = sums[::-1] @ looks.T
    return (tagged * towards_other).sum(axis=0) / max(2 * np.linalg.norm(sums, axis=1).prod(), 1e-12)


def _in_turns(weights: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """The heaviest file of both words, of the first alone and of the second alone; then the next of each."""
    groups = np.where(tagged.all(axis=0), 0, 1 + tagged.argmax(axis=0))
    turns = np.empty(len(weights), int)
    for group in range(3):
        members = np.flatnonzero(groups == group)
        turns[members[np.argsort(-weights[members], kind="stable")]] = np.arange(len(members))
    return np.lexsort((groups, turns, weights <= 0))
