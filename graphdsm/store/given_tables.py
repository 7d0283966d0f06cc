"""Tables and word lists, from a file or from Python."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

from graphdsm.core.rows import is_frame, rows_of
from graphdsm.errors import InputError
from graphdsm.loaders import Table, read_whole_table, read_words


def as_table(given: Any, encoding: str | None = None) -> Table:
    """A file, a frame, dicts or rows, as cells of text."""
    if isinstance(given, str | os.PathLike):
        return read_whole_table(given, encoding)
    columns, rows = columns_and_rows(given)
    return Table(columns, [["" if cell is None else str(cell) for cell in row] for row in rows])


def columns_and_rows(given: Any) -> tuple[list[str], list[list[Any]]]:
    """A table's header and cells. Those from Python keep their types."""
    if isinstance(given, str | os.PathLike):
        return read_whole_table(given)
    rows: list[Any] = rows_of(given)
    if not rows or any(isinstance(row, str) for row in rows):
        raise InputError("Give a table as a file, a frame, or a list of rows or dicts.")
    if is_frame(given):
        return [str(name) for name in given.columns], [list(row) for row in rows]
    if isinstance(rows[0], Mapping):
        names = list(dict.fromkeys(name for row in rows for name in row))
        return names, [[row.get(name) for name in names] for row in rows]
    width = max(map(len, rows))
    return [f"column {place + 1}" for place in range(width)], [[*row, *[None] * (width - len(row))] for row in rows]


def as_words(given: Any) -> list[str]:
    return read_words(given) if isinstance(given, str | os.PathLike) else list(given)


def property_name(column: str) -> str:
    """A column's name as Cypher takes it without quotes: ``Conc.M`` is ``conc_m``."""
    name = re.sub(r"\W+", "_", column.lower()).strip("_")
    return name if name[:1].isalpha() else f"column_{name}"
