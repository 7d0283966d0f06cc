"""Semantic networks from text and pictures, for Neo4j and networkx."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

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

_MODULES = {
    "align": "alignment",
    "build": "building",
    "evaluate_search": "retrieval.evaluation",
    "to_neo4j": "database",
    **dict.fromkeys(["describe", "embed", "train_captioner"], "description"),
    **dict.fromkeys(["Network", "editing", "open"], "network"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a quick command does not wait for libraries that it never calls."""
    if name not in __all__:
        raise AttributeError(f"module 'graphdsm' has no attribute {name!r}")
    return getattr(importlib.import_module(f"graphdsm.{_MODULES.get(name, 'errors')}"), name)


def __dir__() -> list[str]:
    return __all__
