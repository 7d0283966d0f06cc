"""A network's methods that add layers to it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphdsm.store.base import BaseNetwork

if TYPE_CHECKING:
    pass


class BuildingMethods(BaseNetwork):
    def fuse(
        self, layers: Sequence[str], how: str, name: str | None = None, n: int | None = None, force: bool = False
    ) -> None:
        """Add a layer that fuses others by ``union``, ``intersection``, ``add``, ``weighted`` or ``multiply``.

        It is named ``how`` and is as deep as its deepest part, unless ``name`` and ``n`` say otherwise. An existing
        layer of that name is replaced only with ``force``.
        """
        from graphdsm.building.fuse import fuse

        fuse(self, layers, how, name, n, force)
