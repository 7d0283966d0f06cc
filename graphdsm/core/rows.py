"""Rows as users hold them in Python: any iterable, or a pandas or polars frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any


def is_frame(given: Any) -> bool:
    """Iterating over a frame gives its columns, not its rows."""
    return hasattr(given, "iter_rows") or hasattr(given, "itertuples")


def rows_of(given: Any) -> list[Sequence[Any]]:
    """The rows, with None for a frame's missing values."""
    if hasattr(given, "iter_rows"):
        return list(given.iter_rows())
    if hasattr(given, "itertuples"):
        filled = given.astype(object).where(given.notna(), None)
        return list(filled.itertuples(index=False, name=None))
    return list(given)


def records_of(frame: Any) -> list[dict[str, Any]]:
    """A frame's rows, each by its columns' names."""
    names = [str(name) for name in frame.columns]
    return [dict(zip(names, row)) for row in rows_of(frame)]
