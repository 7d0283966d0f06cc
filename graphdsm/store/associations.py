"""Layers whose edges are the user's own: how associations become edges."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from graphdsm.core.edges import Edges, ranks_in_order
from graphdsm.core.rows import is_frame, rows_of
from graphdsm.loaders import Association, as_associations, read_associations


def given_associations(given: Any, encoding: str | None = None) -> list[Association]:
    """From a file, a frame, a networkx graph, a dict or rows."""
    if isinstance(given, str | os.PathLike):
        return read_associations(given, encoding)
    if is_frame(given):
        return as_associations(rows_of(given), [str(column) for column in given.columns])
    return as_associations(given)


def ranked_edges(cues: np.ndarray, responses: np.ndarray, strengths: np.ndarray) -> Edges:
    """Edges between node ids, strongest first. Repeats add up; an id of -1 and a word's link to itself are left out."""
    kept = (cues >= 0) & (responses >= 0) & (cues != responses)
    size = int(max(cues.max(initial=0), responses.max(initial=0))) + 1
    summed = coo_array((strengths[kept], (cues[kept], responses[kept])), shape=(size, size)).tocsr().tocoo()
    weights = summed.data.astype(np.float32)
    order = np.lexsort((summed.col, -weights, summed.row))
    source, target = summed.row[order].astype(np.int32), summed.col[order].astype(np.int32)
    return Edges(source, target, weights[order], ranks_in_order(source))
