"""Progress bars for long work."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any


def progress(items: Iterable[Any] | None, label: str, total: float | None = None, **options: Any) -> Any:
    """A tqdm bar on standard error that appears after two seconds; in a log it writes every ten."""
    import sys

    from tqdm import tqdm

    interval = 0.2 if sys.stderr.isatty() else 10
    return tqdm(items, desc=label, total=total, delay=2, leave=False, mininterval=interval, **options)
