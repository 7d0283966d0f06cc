"""Semantic networks from text and pictures, for Neo4j and networkx."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphdsm.lazy import lazy_exports

if TYPE_CHECKING:
    from graphdsm.alignment import align
    from graphdsm.building import build
    from graphdsm.database import to_neo4j
    from graphdsm.description import describe, embed, train_captioner
    from graphdsm.errors import DatabaseError, GraphDSMError, InputError, StorageError, UnknownWordError
    from graphdsm.network import Network, editing, open
    from graphdsm.retrieval.evaluation import evaluate_search

__all__ = [
    "DatabaseError",
    "GraphDSMError",
    "InputError",
    "Network",
    "StorageError",
    "UnknownWordError",
    "align",
    "build",
    "describe",
    "editing",
    "embed",
    "evaluate_search",
    "open",
    "to_neo4j",
    "train_captioner",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "alignment": ["align"],
        "building": ["build"],
        "database": ["to_neo4j"],
        "description": ["describe", "embed", "train_captioner"],
        "errors": ["DatabaseError", "GraphDSMError", "InputError", "StorageError", "UnknownWordError"],
        "network": ["Network", "editing", "open"],
        "retrieval.evaluation": ["evaluate_search"],
    },
)


def __dir__() -> list[str]:
    return __all__
