"""One pass over a collection of pictures or sounds: decode each, describe it and make a small copy of it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import Workers
from graphdsm.errors import InputError

BATCH_FILES = 32
BATCH_BYTES = 8 << 20

File = tuple[str, bytes]


class FileReader(Protocol):
    """Where files come from, such as ``loaders.Pictures``."""

    def read(self, name: str) -> bytes:
        """The file's bytes, or InputError."""


@dataclass(frozen=True)
class Scanned:
    """What one pass learns of one file."""

    name: str
    description: Any
    preview: bytes


@dataclass(frozen=True)
class Scanner:
    """The three steps for one kind of file."""

    decode: Callable[[bytes, str], Any]
    """Takes a file's bytes and name, and raises InputError if it cannot be used."""
    describe: Callable[[list[Any]], Iterable[Any]]
    """Gives one description for each decoded file of a batch."""
    preview: Callable[[Any], bytes]

    def scan(self, files: Iterable[File], workers: Workers, skipped: dict[str, str]) -> Iterator[list[Scanned]]:
        """Describe files in order, a batch at a time, and note in ``skipped`` those that cannot be decoded.

        Batches depend on the files alone, so the results do not depend on the workers.
        """
        for scanned, damaged in workers.map(partial(_scan_batch, self), _batches(files)):
            skipped.update(damaged)
            yield scanned


def read_files(
    reader: FileReader, names: Sequence[str], skipped: dict[str, str], kind: str, label: str = ""
) -> Iterator[File]:
    """Yield each name with its file's bytes, and note in ``skipped`` the files that cannot be read."""
    for name in progress(names, label or kind.capitalize(), unit=f" {kind}"):
        try:
            yield name, reader.read(name)
        except InputError as error:
            skipped[name] = str(error)


def nothing_readable(skipped: dict[str, str], kind: str) -> InputError:
    """The error for a collection of "pictures" or "sounds" in which every file was skipped."""
    if not skipped:
        return InputError(f"There are no {kind} to encode. Name at least one.")
    reason = next(iter(skipped.values()))
    return InputError(reason if len(skipped) == 1 else f"None of the {len(skipped):,} {kind} can be read. {reason}")


def _batches(files: Iterable[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    for file in files:
        batch.append(file)
        if len(batch) == BATCH_FILES or sum(len(data) for _, data in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _scan_batch(scanner: Scanner, batch: list[File]) -> tuple[list[Scanned], dict[str, str]]:
    decoded, damaged = {}, {}
    for name, data in batch:
        try:
            decoded[name] = scanner.decode(data, name)
        except InputError as error:
            damaged[name] = str(error)
    descriptions = scanner.describe(list(decoded.values())) if decoded else []
    return [Scanned(name, x, scanner.preview(decoded[name])) for name, x in zip(decoded, descriptions)], damaged
