"""Python values as Neo4j properties, which are scalars or lists of one type of scalar."""

from __future__ import annotations

import json
from collections.abc import Mapping, Set
from typing import Any

import numpy as np


def properties_of(data: Mapping[Any, Any]) -> dict[str, Any]:
    """Attributes as properties. None is left out, and what Neo4j cannot hold becomes JSON or other text."""
    return {str(key) or "_": _storable(value) for key, value in data.items() if value is not None}


def _storable(value: Any) -> Any:
    value = _plain(value)
    if isinstance(value, list):
        types = set(map(type, value))
        if types == {int, float}:
            return [float(item) for item in value]
        if len(types) <= 1 and types <= {str, int, float, bool}:
            return value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if value is None or isinstance(value, bool | float):
        return value
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return int(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Set):
        return [_plain(item) for item in sorted(value, key=lambda item: (str(type(item)), str(item)))]
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value)
