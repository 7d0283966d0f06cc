"""Tables that say which labels are absent as well as which are present."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Collection
from typing import Any

from .tables import Record, key, number

_WORDS = {"true": True, "yes": True, "y": True, "x": True, "false": False, "no": False, "n": False, "": False}
_WORDS |= dict.fromkeys(["na", "n/a", "nan", "null", "-", "?"], False)
_SHARES = ("confidence", "probability", "prob")
_AMOUNTS = ("present", "presence", "ispresent", "positive", "value", "score", "count", "verified", "relevant")
_SAMPLE_ROWS = 2000


def flag(cell: Any) -> bool | None:
    """What a cell of a 0/1 column says, or None if it is no such cell."""
    text = "" if cell is None else str(cell).lower()
    if text in _WORDS:
        return _WORDS[text]
    return value == 1 if (value := number(text)) in (1, 0, -1) else None


def is_absent(record: Record) -> bool:
    """Whether the row denies its label, as Open Images does with a confidence of 0. A confidence under half does."""
    if not (column := record.column(_SHARES + _AMOUNTS)) or (cell := record.cells[column]) in ("", None):
        return False
    if (value := number(str(cell))) is None:
        return flag(cell) is False
    return value < 0.5 if column in _SHARES else value <= 0


def by_label_columns(
    table: list[Record], name_columns: Collection[str], tag_columns: Collection[str]
) -> dict[str, list[str]] | None:
    """Each picture's labels, if the table has a 0/1 column for each label and no column of tags."""
    rows = [record.cells for record in table if record.cells] or _under_labels(table, name_columns)
    if not rows:
        return None
    sample = rows[:_SAMPLE_ROWS]
    shares = {name: sum(flag(row.get(name)) is not None for row in sample) / len(sample) for name in rows[0]}
    labels = [name for name, share in shares.items() if share == 1 and key(name) not in _SHARES]
    others = [name for name in rows[0] if name not in labels]
    name = next((name for wanted in name_columns for name in rows[0] if key(name) == wanted), next(iter(others), None))
    labels = [label for label in labels if label != name and key(label) and not label.startswith("#")]
    has_tags = any(key(other) in tag_columns for other in others)
    if name is None or has_tags or not labels or (len(labels) == 1 and key(labels[0]) in tag_columns):
        return None
    if mixed := [other for other in others if other != name and 0.5 < shares[other] < 1]:
        warnings.warn(
            f"{table[0].path}: the column {mixed[0]!r} has other values than 0 and 1, so it is no label.", stacklevel=2
        )
    tags: dict[str, list[str]] = {}
    for row in rows:
        tags.setdefault(str(row.get(name)), []).extend(label for label in labels if flag(row.get(label)))
    return tags if any(tags.values()) else None


def _under_labels(table: list[Record], name_columns: Collection[str]) -> list[dict[str, Any]]:
    """Rows under a header of labels. CelebA's and R's headers have no cell above the pictures' names."""
    rows = [record.loose for record in table]
    width = Counter(map(len, rows[-_SAMPLE_ROWS:][::-1])).most_common(1)[0][0] if rows else 0
    for place, header in enumerate(rows[:20]):
        filled = list(filter(None, header))
        if len(filled) < 2 or any(flag(cell) is not None or cell.isdigit() for cell in filled):
            continue
        if any(key(cell) in name_columns for cell in header):
            return [dict(zip(header, row)) for row in rows[place + 1 :]]
        if len(header) >= width - 1 > 1:
            return [dict(zip(["image", *header[:width][1 - width :]], row)) for row in rows[place + 1 :]]
    return []
