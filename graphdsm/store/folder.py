"""Folders of bundles: versioned, checksummed, read on demand, and replaced in one step.

Data files are named by their content and never changed. A write adds its files, renames a new manifest over the old
one, and only then deletes what that manifest does not list.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from graphdsm.core.bundle import Bundle, Pieces, digest, encode
from graphdsm.errors import StorageError
from graphdsm.store import packing
from graphdsm.store.data_files import StoredBundle, damaged, file_digest, unreadable

VERSION = 2
MANIFEST = "manifest.json"
DATA = "graphdsm-data"
CAPTIONER = "captioner"
"""The other kind of folder, beside a network's."""
_OURS = re.compile(r"[\w-]+\.[0-9a-f]{16}\.[a-z.]+|unfinished", re.ASCII)

Save = Callable[[Mapping[str, Any], Mapping[str, Bundle]], None]


def read_folder(path: str | os.PathLike[str], kind: str = "network") -> tuple[dict[str, Any], dict[str, Bundle]]:
    """A folder's header and bundles. Every file is held now, and read and checked on first use."""
    folder = Path(path).expanduser()
    data = folder.resolve() / DATA
    while True:
        manifest = _read_manifest(folder, kind)
        try:
            return manifest["header"], {name: StoredBundle(data, keys) for name, keys in manifest["bundles"].items()}
        except OSError as error:
            if _read_manifest(folder, kind) == manifest:
                raise unreadable(error.filename or folder, error) from error


def kind_of(path: str | os.PathLike[str]) -> str | None:
    """What a folder holds, such as ``network``; None if it has no readable manifest of ours."""
    with suppress(OSError):
        return _kind(_parse((Path(path).expanduser() / MANIFEST).read_bytes()))
    return None


@contextmanager
def writing(path: str | os.PathLike[str], kind: str = "network", force: bool = False) -> Iterator[Save]:
    """Claim a folder, and yield ``save(header, bundles)``, which may be called any number of times.

    An existing folder of this kind is replaced only with ``force``; one that holds anything else never is.
    """
    from filelock import FileLock, Timeout

    folder = Path(path).expanduser()
    with _reported(folder):
        _check_replaceable(folder, kind, force)
        created = not folder.exists()
        (folder / DATA).mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / DATA / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise StorageError(f"Another process is writing to {folder}. Wait until it has finished.") from None
    try:
        _check_replaceable(folder, kind, force)
        _sweep(folder)
        shutil.rmtree(scratch(folder), ignore_errors=True)
        yield lambda header, bundles: _save(folder, kind, header, bundles)
    finally:
        _sweep(folder)
        shutil.rmtree(scratch(folder), ignore_errors=True)
        if not (folder / MANIFEST).exists():
            with suppress(OSError):
                (folder / DATA / "lock").unlink()
                (folder / DATA).rmdir()
                if created:
                    folder.rmdir()
        lock.release()


def scratch(path: str | os.PathLike[str]) -> Path:
    """A place for a writer's temporary files, which this writer or the next one deletes."""
    return Path(path).expanduser() / DATA / "scratch"


def _check_replaceable(folder: Path, kind: str, force: bool) -> None:
    found = kind_of(folder)
    ours = found == kind or (found is None and (folder / DATA).is_dir())
    if not ours and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StorageError(f"{folder} exists and is not a {kind}, so it is never replaced. Choose another name.")
    if (folder / MANIFEST).exists() and not force:
        raise StorageError(f"{folder} already holds a {kind}. Replace it with --force (force=True in Python).")


@contextmanager
def _reported(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot write to {folder}: {error.strerror}. What it held is unchanged.") from error


def _save(folder: Path, kind: str, header: Mapping[str, Any], bundles: Mapping[str, Bundle]) -> None:
    listing: dict[str, dict[str, Any]] = {name: {} for name in bundles}
    with _reported(folder):
        for name, bundle in bundles.items():
            for key in bundle:
                description, files = encode(bundle.read(key) if isinstance(bundle, StoredBundle) else bundle[key])
                stem = re.sub(r"\W+", "-", f"{name}-{key}", flags=re.ASCII)[:100]
                if key.endswith(".safetensors"):
                    names = {"bin": _add_file(folder, stem, "safetensors", files["bin"])}
                else:
                    names = {suffix: _add_file(folder, stem, suffix, pieces) for suffix, pieces in files.items()}
                listing[name][key] = description | {"files": names}
        manifest = {"format": f"graphdsm {kind}", "version": VERSION, "header": header, "bundles": listing}
        content = json.dumps(manifest | {"digest": _manifest_digest(manifest)}, indent=1).encode()
        _sync_folder(folder / DATA)
        _write(folder, folder / MANIFEST, [content])
        _sync_folder(folder)
    _sweep(folder)


def _add_file(folder: Path, stem: str, suffix: str, pieces: Pieces) -> str:
    if suffix.endswith("npy") and (smaller := packing.packed(pieces)):
        suffix, pieces = f"{suffix}.{packing.SUFFIX}", smaller
    checksum = digest(pieces)
    path = folder / DATA / f"{stem}.{checksum}.{suffix}"
    with suppress(FileNotFoundError), path.open("rb") as file:
        if file_digest(file) == checksum:
            return path.name
    _write(folder, path, pieces)
    return path.name


def _write(folder: Path, path: Path, pieces: Pieces) -> None:
    unfinished = folder / DATA / "unfinished"
    with unfinished.open("wb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _sweep(folder: Path) -> None:
    """Delete our files that the manifest does not list. If it cannot be read, nothing goes."""
    with suppress(OSError, StorageError):
        listed = _listed(_read_manifest(folder, kind_of(folder) or "")) if (folder / MANIFEST).exists() else set()
        for path in (folder / DATA).iterdir():
            if path.name not in listed and _OURS.fullmatch(path.name):
                with suppress(OSError):  # Windows keeps a file that a reader holds. A later write takes it.
                    path.unlink()


def _listed(manifest: Mapping[str, Any]) -> set[str]:
    entries = [entry for bundle in manifest["bundles"].values() for entry in bundle.values()]
    return {name for entry in entries for name in entry["files"].values()}


def _manifest_digest(manifest: Mapping[str, Any]) -> str:
    return digest([json.dumps(manifest).encode()])


def _read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    path = folder / MANIFEST
    try:
        manifest = _parse(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        manifest = {}
    except OSError as error:
        raise unreadable(path, error) from error
    found = _kind(manifest)
    if found is None and (folder / DATA).is_dir():
        raise damaged(path, "cannot be read" if path.exists() else "is missing, as when a first build did not finish")
    if found != kind:
        problem = f"is not a graphdsm {kind}" if folder.exists() else "does not exist"
        raise StorageError(f"{folder} {problem}. Give the folder that graphdsm wrote the {kind} to.")
    if isinstance(version := manifest.get("version"), int) and version > VERSION:
        raise StorageError(f"{path} has format version {version}; this release reads {VERSION}. Upgrade graphdsm.")
    if manifest.pop("digest", None) != _manifest_digest(manifest):
        raise damaged(path, "was altered")
    if foreign := [name for name in _listed(manifest) if not _OURS.fullmatch(name)]:
        raise damaged(path, f"lists the foreign file {foreign[0]!r}")
    return manifest


def _parse(content: bytes) -> dict[str, Any]:
    """The JSON object; an empty one for anything else."""
    with suppress(ValueError):
        if isinstance(parsed := json.loads(content), dict):
            return parsed
    return {}


def _kind(manifest: Mapping[str, Any]) -> str | None:
    maker, _, kind = str(manifest.get("format")).partition(" ")
    return kind if maker == "graphdsm" else None
