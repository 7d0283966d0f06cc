"""Cut work into pieces of one size."""

from __future__ import annotations

from typing import Any, Protocol, TypeVar


class _Sliceable(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, which: Any, /) -> Any: ...


S = TypeVar("S", bound=_Sliceable)


def batches(items: S, size: int) -> list[S]:
    """Slices of a list, an array or the like. Only the last may be shorter."""
    return [items[start : start + size] for start in range(0, len(items), size)]
