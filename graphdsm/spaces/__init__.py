"""Spaces: the ways to score two nodes."""

from graphdsm.spaces.base import Rows, Space
from graphdsm.spaces.cooccurrence import Cooccurrence
from graphdsm.spaces.cosine import Cosine
from graphdsm.spaces.fused import Fused
from graphdsm.spaces.sparse_cosine import SparseCosine

SPACES: dict[str, type[Space]] = {kind.kind: kind for kind in (Cooccurrence, Cosine, Fused, SparseCosine)}

__all__ = ["SPACES", "Cooccurrence", "Cosine", "Fused", "Rows", "Space", "SparseCosine"]
