"""The one shape in which anything is stored, and its form as files."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xxhash

Bundle = Mapping[str, Any]
"""Each value is a numeric ``np.ndarray``, a ``scipy.sparse.csr_array``, ``bytes`` or plain JSON data."""

Pieces = list[Any]
"""Buffers that, joined, are a file's content."""


def encode(value: Any) -> tuple[dict[str, Any], dict[str, Pieces]]:
    """A value's description and its files by suffix. Large arrays are not copied."""
    if isinstance(value, np.ndarray):
        return {"type": "array"}, {"npy": _npy(value)}
    if isinstance(value, bytes):
        return {"type": "bytes"}, {"bin": [value]}
    if hasattr(value, "indptr"):
        files = {f"{part}.npy": _npy(getattr(value, part)) for part in ("data", "indices", "indptr")}
        return {"type": "csr", "shape": [int(size) for size in value.shape]}, files
    return {"type": "json"}, {"json": [json.dumps(value, separators=(",", ":")).encode()]}


def decode(description: Mapping[str, Any], read: Callable[[str], np.ndarray]) -> Any:
    """The value back, given a function from a suffix to that file's bytes as a uint8 array. Arrays are views."""
    match description["type"]:
        case "array":
            return _array(read("npy"))
        case "bytes":
            return read("bin").tobytes()
        case "csr":
            from scipy.sparse import csr_array

            arrays = tuple(_array(read(f"{part}.npy")) for part in ("data", "indices", "indptr"))
            matrix = csr_array(arrays, shape=tuple(description["shape"]))
            matrix.check_format()
            return matrix
    return json.loads(read("json").tobytes())


def digest(pieces: Pieces) -> str:
    state = xxhash.xxh3_64()
    for piece in pieces:
        state.update(piece)
    return state.hexdigest()


def _npy(array: np.ndarray) -> Pieces:
    if array.dtype.hasobject:
        raise TypeError("Arrays of Python objects cannot be stored.")
    array, header = np.asarray(array, order="C"), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(array))
    return [header.getvalue(), array.reshape(-1).view(np.uint8).data]


def _array(content: np.ndarray) -> np.ndarray:
    header = io.BytesIO(content[:4096].tobytes())
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    if dtype.hasobject:
        raise ValueError("it holds Python objects")
    return content[header.tell() :].view(dtype).reshape(shape)
