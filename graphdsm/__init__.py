"""Semantic networks from text and pictures, for Neo4j and networkx."""

from __future__ import annotations

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from graphdsm import database, demo, loaders, models, wordnet
    from graphdsm.captioning.describing import describe
    from graphdsm.captioning.learning import train_captioner
    from graphdsm.database import to_neo4j
    from graphdsm.errors import DatabaseError, GraphDSMError, InputError, StorageError, UnknownWordError
    from graphdsm.evaluation.search import evaluate_search
    from graphdsm.network import Network, align, build, editing, embed, open

__version__ = "0.2.1"

__all__ = [
    "DatabaseError",
    "GraphDSMError",
    "InputError",
    "Network",
    "StorageError",
    "UnknownWordError",
    "align",
    "build",
    "database",
    "demo",
    "describe",
    "editing",
    "embed",
    "evaluate_search",
    "loaders",
    "models",
    "open",
    "to_neo4j",
    "train_captioner",
    "wordnet",
]

# Each name is imported on first use, so that a quick command does not wait for libraries that it never calls.
__getattr__, __dir__, _ = lazy_loader.attach(
    __name__,
    submodules=["database", "demo", "loaders", "models", "wordnet"],
    submod_attrs={
        "captioning.describing": ["describe"],
        "captioning.learning": ["train_captioner"],
        "database": ["to_neo4j"],
        "errors": ["DatabaseError", "GraphDSMError", "InputError", "StorageError", "UnknownWordError"],
        "evaluation.search": ["evaluate_search"],
        "network": ["Network", "align", "build", "editing", "embed", "open"],
    },
)
