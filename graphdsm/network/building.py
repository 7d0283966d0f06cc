"""A network's methods that add layers to it."""

from __future__ import annotations

from collections.abc import Sequence

from graphdsm.store.base import BaseNetwork


class BuildingMethods(BaseNetwork):
    def fuse(
        self, layers: Sequence[str], how: str, name: str | None = None, n: int | None = None, force: bool = False
    ) -> None:
        """Add a layer that fuses others. The change is in memory until ``save``.

        Args:
            layers: Two layers or more.
            how: By ranks, ``union`` or ``intersection``; by scores, ``add``, ``weighted`` or ``multiply``.
            name: The new layer's name. By default ``how``.
            n: How many neighbours to store. By default as many as the deepest of the layers.
            force: Replace a layer of that name.

        Raises:
            InputError: There is no such layer or scheme, or the name is taken.

        Examples:
            >>> net = graphdsm.demo.toy()
            >>> net.fuse(["text", "visual"], "intersection", name="both")
            >>> net.neighbors("dog", "both")[0].word
            'cat'
        """
        from graphdsm.building.fuse import fuse

        fuse(self, layers, how, name, n, force)
