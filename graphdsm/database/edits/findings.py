"""What users have done to a loaded network."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graphdsm.core.nodes import Node, label
from graphdsm.database.edits.baseline import Baseline, Edge, Properties
from graphdsm.errors import DatabaseError

WEIGHT_TOLERANCE = 1e-6
"""The share by which a weight may differ from the loaded one and still be it: weights are stored in 32 bits."""


class Link(NamedTuple):
    """A relationship that a user made. An end is one of our nodes, or the element id of one of the user's own."""

    element: str
    type: str
    start: Node | str
    end: Node | str
    properties: Properties

    @property
    def edge(self) -> Edge | None:
        """The edge of a layer that it would be."""
        if isinstance(self.start, Node) and isinstance(self.end, Node) and self.type.isupper():
            return Edge(self.type.lower(), self.start, self.end)
        return None


@dataclass
class Edits:
    """How a load differs from its baseline, with the edits that the baseline's ledger remembers."""

    baseline: Baseline
    elements: dict[Node, str] = field(default_factory=dict)
    """The element id of each node that is still there."""
    labels: dict[Node, list[str]] = field(default_factory=dict)
    """All labels of those nodes but ``GraphDSM``."""
    changes: dict[Node | Edge, Properties] = field(default_factory=dict)
    """The properties that were set, and None for those that were removed."""
    links: list[Link] = field(default_factory=list)
    deleted_nodes: set[Node] = field(default_factory=set)
    deleted_edges: set[Edge] = field(default_factory=set)

    def own_labels(self, node: Node) -> list[str]:
        return [name for name in self.labels[node] if name != label(node.kind)]

    def unlabelled(self) -> set[Node]:
        return {node for node, labels in self.labels.items() if label(node.kind) not in labels}

    def untraced(self) -> list[str]:
        """Edits that show only in a layer's count of edges, and so cannot be carried over."""
        return [
            f"{counted(abs(gain), 'edge')} {'added to' if gain > 0 else 'deleted from'} {layer.upper()!r}"
            for layer, gain in self.baseline.untraced.items()
            if gain > 0 or (gain < 0 and not self.deleted_nodes)
        ]

    def described(self) -> list[str]:
        """Each sort of edit with its count, deletions first."""
        found = Counter((f"the deleted {node.kind}s", "node") for node in self.deleted_nodes)
        replaced = {link.edge for link in self.links}
        found.update((f"the deleted {e.layer.upper()!r} edges", "edge") for e in self.deleted_edges - replaced)
        deletions = sorted(found)
        for subject, changes in self.changes.items():
            found.update((f"the property {key!r}", "edge" if isinstance(subject, Edge) else "node") for key in changes)
        found.update((f"the label {name!r}", "node") for node in self.labels for name in self.own_labels(node))
        found.update((f"the removed label {label(node.kind)!r}", "node") for node in self.unlabelled())
        found.update((f"the relationship {link.type!r}", "edge") for link in self.links)
        order = dict.fromkeys([*deletions, *(sort for sort, _ in found.most_common())])
        return [f"{what} ({counted(found[what, unit], unit)})" for what, unit in order]


def refuse_to_lose(lost: list[str], action: str, cure: str = "") -> None:
    """Stop an action, such as "Dropping the network", that would take edits with it."""
    if lost:
        raise DatabaseError(
            f"{action} would lose what has been done to it: {listed(lost)}. "
            f"Save what you need, then repeat with --force (force=True in Python). {cure}".strip()
        )


def listed(phrases: list[str], most: int = 12) -> str:
    rest = [f"and {len(phrases) - most} more"] if len(phrases) > most else []
    return "; ".join(phrases[:most] + rest)


def counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


def differences(loaded: Mapping[str, Any], now: Mapping[str, Any], pinned: Collection[str] = ()) -> Properties:
    """The properties that have changed. Those that are ``pinned`` count even where the build has come to agree."""
    keys = dict.fromkeys([*now, *loaded, *pinned])
    return {key: now.get(key) for key in keys if key in pinned or not _same(key, loaded.get(key), now.get(key))}


def _same(key: str, loaded: Any, now: Any) -> bool:
    if isinstance(loaded, list | tuple) and isinstance(now, list):
        return len(loaded) == len(now) and all(_same(key, a, b) for a, b in zip(loaded, now))
    if isinstance(loaded, float) and isinstance(now, float):
        tolerance = WEIGHT_TOLERANCE if key == "weight" else 0
        return math.isclose(loaded, now, rel_tol=tolerance) or (math.isnan(loaded) and math.isnan(now))
    return bool(loaded == now)
