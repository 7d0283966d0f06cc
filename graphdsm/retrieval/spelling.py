"""How documents and queries are cut into words."""

from __future__ import annotations

from dataclasses import replace

from graphdsm.core.spelling import Spelling
from graphdsm.store.base import BaseNetwork

NEW_SPELLING = Spelling(unify=True, numbers=True)
"""The rule that ``build`` gives a network of text."""


def node_spelling(net: BaseNetwork) -> Spelling:
    """The network's own rule or, if it is still empty, the one that it is to have."""
    return net.manifest.spelling if len(net.nodes) else NEW_SPELLING


def search_spelling(spelling: Spelling) -> Spelling:
    """A network's rule in lower case: where "Dog" and "dog" are two nodes, they still find the same pictures."""
    return replace(spelling, form="NFC", lower=True)
