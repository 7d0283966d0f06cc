"""Tables that say which labels are absent as well as which are present."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import Any

from .tables import Record, key, number

_WORDS = {"true": True, "yes": True, "y": True, "x": True, "false": False, "no": False, "n": False, "": False}
_SHARES = ("confidence", "probability", "prob")
_AMOUNTS = ("present", "presence", "ispresent", "positive", "value", "score", "count", "verified", "relevant")
_SAMPLE_ROWS = 2000


def flag(cell: Any) -> bool | None:
    """What a cell of a 0/1 column says, or None if it is no such cell."""
    text = "" if cell is None else str(cell).lower()
    return _WORDS[text] if text in _WORDS else {1: True, 0: False, -1: False}.get(number(text))  # type: ignore[arg-type]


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
    rows = [record.cells for record in table if record.cells] or _under_labels(table)
    if not rows:
        return None
    labels = [name for name in rows[0] if all(flag(row.get(name)) is not None for row in rows[:_SAMPLE_ROWS])]
    others = [name for name in rows[0] if name not in labels]
    name = next((name for wanted in name_columns for name in rows[0] if key(name) == wanted), next(iter(others), None))
    labels = [label for label in labels if label != name and key(label) and not label.startswith("#")]
    has_tags = any(key(other) in tag_columns for other in others)
    if name is None or has_tags or not labels or (len(labels) == 1 and key(labels[0]) in tag_columns):
        return None
    tags: dict[str, list[str]] = {}
    for row in rows:
        tags.setdefault(str(row.get(name)), []).extend(label for label in labels if flag(row.get(label)))
    return tags if any(tags.values()) else None


def _under_labels(table: list[Record]) -> list[dict[str, Any]]:
    """Rows under a header of labels. CelebA's and R's headers have no cell above the pictures' names."""
    rows = [record.loose for record in table]
    width = Counter(map(len, rows[-_SAMPLE_ROWS:][::-1])).most_common(1)[0][0] if rows else 0
    for place, header in enumerate(rows[:20]):
        is_full = len(header) >= width - 1 and sum(map(bool, header)) > 1 and not any(map(str.isdigit, header))
        if width > 2 and is_full and all(cell and flag(cell) is None for cell in header[1:width]):
            names = ["image", *header[:width][1 - width :]]
            return [dict(zip(names, row)) for row in rows[place + 1 :]]
    return []
