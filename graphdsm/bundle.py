"""The one shape in which anything is stored: named arrays, sparse matrices and JSON values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Bundle = Mapping[str, Any]
"""Each value is a numeric ``np.ndarray``, a ``scipy.sparse.csr_array`` or plain JSON data."""
