"""Two of the processor's instructions, as Python runs them. ``compiler`` gives kernels the real ones."""

from __future__ import annotations

from typing import Any

import numpy as np


def popcount(bits: Any) -> Any:
    """The number of set bits."""
    return type(bits)(np.bitwise_count(bits))


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start to fetch the memory at a flat index, which need not be valid."""
