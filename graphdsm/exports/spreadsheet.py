"""Text for spreadsheets, in which no word becomes a formula."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r\n])")
_NEGATIVE = re.compile(r"-\d+([.,]\d+)?")


def inert(text: str) -> str:
    """The text with an apostrophe before it if, apart from apostrophes, it starts as a spreadsheet's formula does."""
    return "'" + text if _FORMULA.match(text) else text


def as_csv(rows: Iterable[Mapping[str, Any]]) -> str:
    """Rows under a header. A dict in a cell gets a column for each key, and a list is joined by commas.

    Text with letters beyond ASCII starts with a byte-order mark, without which Excel misreads them.
    """
    flat = [dict(_cells("", row)) for row in rows]
    columns = list(dict.fromkeys(name for row in flat for name in row))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerows([map(inert, columns), *([row.get(name) for name in columns] for row in flat)])
    return out.getvalue() if out.getvalue().isascii() else "\ufeff" + out.getvalue()


def _cells(prefix: str, row: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in row.items():
        if isinstance(value, Mapping):
            yield from _cells(f"{prefix}{name}.", value)
        elif isinstance(value, list | tuple) and name.endswith("interval"):
            yield from _cells(f"{prefix}{name}.", dict(zip(("low", "high"), value)))
        elif isinstance(value, list | tuple):
            yield prefix + name, inert(", ".join(map(str, value)))
        elif isinstance(value, str) and not _NEGATIVE.fullmatch(value):
            yield prefix + name, inert(value.replace("\r", "\n"))
        else:
            yield prefix + name, value
