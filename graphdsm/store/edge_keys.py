"""The keys of a multigraph's edges: their layers' names, which networkx nevertheless writes as distinct ids."""

from __future__ import annotations

from typing import Any


class _CountsAsStr(type):
    """networkx's GEXF writer finds a key's XML type by looking its class up in a dict."""

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is str

    def __hash__(cls) -> int:
        return hash(str)


class EdgeKey(str, metaclass=_CountsAsStr):
    """Equal to its layer's name, so ``G[a][b]["visual"]`` works.

    networkx writes ``str(key)`` as a GraphML edge's id, and Gephi keeps one edge for each id. So that, and only that,
    has the edge's number too.
    """

    __slots__ = ("number",)
    number: int

    def __str__(self) -> str:
        return f"{self}#{self.number}"

    def __format__(self, spec: str) -> str:
        return format(str.__str__(self), spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return EdgeKey, (str.__str__(self),), (None, {"number": self.number})
