"""A layer's vectors in word2vec's formats."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork

SUFFIXES = (".vec", ".txt", ".w2v", ".bin")


def write_word2vec(net: BaseNetwork, layer: str, path: Path, binary: bool) -> int:
    """Write the vectors, the most frequent word's first, and give their number.

    Words are named as in networkx (``word:de:hund`` among several languages), with ``_`` for white space.
    """
    names, vectors = net.vectors(layer)
    if not isinstance(vectors, np.ndarray):
        raise InputError(f"The layer {layer!r} is sparse, and word2vec's format holds dense vectors. Choose another.")
    frequencies = net.nodes.frequencies(net.store.tables(layer)[0])
    line = b" ".join([b"%.7g"] * vectors.shape[1])
    with path.open("wb") as file:
        file.write(b"%d %d\n" % vectors.shape)
        for row in np.argsort(-frequencies, kind="stable"):
            numbers = vectors[row].astype("<f4").tobytes() if binary else line % tuple(vectors[row].tolist())
            file.write(b"%s %s\n" % ("_".join(names[row].split()).encode(), numbers))
    return len(names)
