"""Keep hold of a file, even after it is deleted, without spending a descriptor on it."""

from __future__ import annotations

import ctypes
import mmap
import os
import weakref
from functools import cache
from pathlib import Path
from typing import IO, Any


class HeldFile:
    """A file held by a memory mapping. Nothing reads the mapping directly: a truncated one kills the process."""

    def __init__(self, path: Path) -> None:
        with path.open("rb", buffering=0) as file:
            self.status = os.fstat(file.fileno())
            self._mapping = _map(file.fileno(), self.status.st_size) if self.status.st_size else b""

    def recover(self) -> IO[bytes]:
        """A temporary copy, at its start. The system makes it, and reports lost pages as an ``OSError``."""
        from tempfile import TemporaryFile

        copy = TemporaryFile(buffering=0)  # noqa: SIM115
        rest = memoryview(self._mapping)
        while rest:
            rest = rest[copy.write(rest) :]
        copy.seek(0)
        return copy


def _map(descriptor: int, size: int) -> Any:
    if os.name != "posix":
        return mmap.mmap(descriptor, size, access=mmap.ACCESS_READ)
    # Python's own mmap keeps a copy of the descriptor, until 3.13's ``trackfd``.
    address = _libc().mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, descriptor, 0)
    if address == ctypes.c_void_p(-1).value:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    mapping = (ctypes.c_char * size).from_address(address)
    weakref.finalize(mapping, _libc().munmap, address, size).atexit = False  # type: ignore[misc]
    return mapping


@cache
def _libc() -> ctypes.CDLL:
    libc = ctypes.CDLL(None, use_errno=True)
    address, size, integer = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    libc.mmap.argtypes, libc.mmap.restype = [address, size, integer, integer, integer, ctypes.c_long], address
    libc.munmap.argtypes = [address, size]
    return libc
