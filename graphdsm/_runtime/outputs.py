"""Put a file where the user asked for it: whole or not at all, and over another only with ``force``."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xxhash

from graphdsm.errors import StorageError


def check_free(path: str | os.PathLike[str], force: bool) -> None:
    """Refuse a path that is taken. Call it before long work, too."""
    place = Path(path).expanduser()
    if place.exists() and not place.is_file():
        raise StorageError(f"{path} exists and is not a file, so it is never replaced. Choose another name.")
    if place.exists() and not force:
        raise StorageError(f"{path} already exists. Replace it with --force (force=True in Python).")


@contextmanager
def replacing(path: str | os.PathLike[str], force: bool) -> Iterator[Path]:
    """Yield a draft in a temporary folder, which takes the path's place when the block ends well."""
    from filelock import Timeout

    check_free(path, force)
    target = Path(path).expanduser().resolve()
    try:
        with _draft_folder(target) as folder:
            draft = folder / "draft"
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            check_free(path, force)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except Timeout:
        raise StorageError(f"Another process is writing {path}. Wait until it has finished.") from None
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


@contextmanager
def _draft_folder(target: Path) -> Iterator[Path]:
    """A hidden, locked folder. It is named after the target, so that the next writer finds what a killed one left."""
    from filelock import FileLock

    folder = target.with_name(f".graphdsm-{xxhash.xxh3_64_hexdigest(os.fsencode(target.name))}")
    lock = FileLock(folder / "lock", timeout=0)
    if folder.exists():
        lock.acquire()
        lock.release()
        shutil.rmtree(folder)
    folder.mkdir(mode=0o700)
    try:
        with lock:
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
