"""Which slice each document belongs to: by a column, a table of metadata, a folder or a range of numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

from graphdsm.errors import InputError
from graphdsm.loaders import Chunk, Passages, Table, read_whole_table

FOLDER = "folder"
MOST_SLICES = 100
_TABLES = (".tsv", ".csv", ".xlsx", ".parquet", ".jsonl")
_LARGEST_METADATA = 50_000_000
_NUMBER = r"\d+(?:\.\d+)?"
_RANGE = re.compile(rf"({_NUMBER})?\s*([-–])?\s*({_NUMBER})?")


@dataclass(frozen=True)
class SliceRule:
    """``party``; ``year=1790-1900,1950-`` for ranges, both ends included; or ``year/50`` for even steps."""

    column: str
    ranges: tuple[tuple[str, float, float], ...] = ()
    step: int | None = None

    @classmethod
    def parse(cls, text: str) -> SliceRule:
        if found := re.fullmatch(r"(.+)/\s*([1-9]\d*)", text):
            return cls(found[1].strip(), step=int(found[2]))
        column, _, ranges = text.partition("=")
        rule = cls(column.strip(), tuple(_range(x.strip()) for x in ranges.split(",")) if ranges else ())
        ordered = sorted(rule.ranges, key=lambda one: one[1])
        for (name, _, last), (other, first, _) in pairwise(ordered):
            if first <= last:
                raise InputError(f"The ranges {name} and {other} overlap. A range includes both of its ends.")
        return rule

    def slice_of(self, value: str | None) -> str | None:
        """A value's slice. A date such as 1863-11-19 counts as its year."""
        value = " ".join((value or "").split())
        if not self.ranges and not self.step:
            return re.sub(r"^(\d+)\.0$", r"\1", value) or None
        if not (found := re.search(r"\b\d{4}\b", value) or re.search(_NUMBER, value)):
            return None
        number = float(found[0])
        if self.step:
            first = int(number // self.step * self.step)
            return f"{first}-{first + self.step - 1}" if self.step > 1 else str(first)
        return next((name for name, first, last in self.ranges if first <= number <= last), None)

    def in_order(self, names: Collection[str]) -> list[str]:
        if len(names) < 2:
            raise InputError(f"--by {self.column} gives {len(names)} slice(s), and a comparison needs two or more.")
        if len(names) > MOST_SLICES:
            raise InputError(
                f"--by {self.column} gives {len(names):,} slices, and the limit is {MOST_SLICES}. "
                f"Group numbers, as in --by {self.column}/50 or --by {self.column}=1790-1900,1950-."
            )
        if self.ranges:
            return [name for name, _, _ in sorted(self.ranges, key=lambda one: one[1]) if name in names]
        return sorted(names, key=lambda name: [x.zfill(20) if x.isdigit() else x for x in re.split(r"(\d+)", name)])


def _range(text: str) -> tuple[str, float, float]:
    found = _RANGE.fullmatch(text)
    if not found or not (found[1] or found[3]) or float(found[1] or 0) > float(found[3] or "inf"):
        raise InputError(f"{text!r} is not a range. Write ranges as in --by year=1790-1900,1950-.")
    first, dash, last = found.groups()
    return text, float(first or "-inf"), float(last or ("inf" if dash else first))


def with_folders(chunk: Chunk, given: Path) -> Chunk:
    """Give documents the column ``folder``: the first below the path that was given, or else the one they are in."""
    place = given.expanduser().resolve()
    own = place.name if place.is_dir() else place.parent.name
    chunk.passages.columns.setdefault(FOLDER, [x.split("/")[0] if "/" in x else own for x in chunk.passages.files])
    return chunk


def column_values(
    parts: Sequence[Passages], column: str, paths: Sequence[Path]
) -> tuple[list[list[str | None]], Path | None]:
    """Each passage's value: its own, or that of its file in a table beside the files. Also gives that table."""
    values = [passages.column(column) for passages in parts]
    if any(any(own) for own in values):
        return values, None
    if column.lower() == "file":
        return [[_stem(file) for file in passages.files] for passages in parts], None
    offered = {name for passages in parts for name in passages.columns}
    files = {_stem(file) for passages in parts for file in passages.files}
    for path, table in _metadata(paths, column):
        matches = [
            len(files.intersection(_stem(row[place]) for row in table.rows)) for place in range(len(table.columns))
        ]
        if max(matches):
            offered.update(table.columns)
            if (wanted := table.find(column)) is not None:
                named = {row[matches.index(max(matches))]: row[wanted] for row in table.rows}
                by_stem = {_stem(name): value for name, value in named.items()}
                return [[named.get(x) or by_stem.get(_stem(x)) for x in passages.files] for passages in parts], path
    raise InputError(
        f"No document has a column {column!r}, and no table beside the files has it along with their names. "
        f"--by takes: {', '.join([*sorted(offered), 'file', FOLDER])}."
    )


def _stem(file: str) -> str:
    """A file's name without its folders and endings."""
    return re.sub(r"(\.[A-Za-z]\w{0,6})+$", "", PurePosixPath(file.replace("\\", "/")).name)


def _metadata(paths: Sequence[Path], column: str) -> Iterator[tuple[Path, Table]]:
    """The tables in and beside the given files and folders. Those called "metadata" come first."""
    places = [path.expanduser().resolve() for path in paths]
    folders = dict.fromkeys(folder for place in places for folder in (place, place.parent) if folder.is_dir())
    found = [file for folder in folders for file in sorted(folder.iterdir()) if file.suffix.lower() in _TABLES]
    for file in sorted(found, key=lambda file: "meta" not in file.name.lower()):
        if file.is_file() and file not in places and file.stat().st_size < _LARGEST_METADATA:
            with suppress(InputError):
                yield file, read_whole_table(file, names=[column])
