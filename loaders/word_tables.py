"""Users' own tables, whole and as written: stimuli, word norms, and what is known of a corpus's files."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from .errors import InputError
from .streams import PathLike, open_stream
from .tables import ends_in_total, key, number, records

MISSING = ("", "na", "n/a", "nan", "null", "-", ".", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?")
STRAY_SHARE = 0.2
_EVERYDAY = {"word", "cue", "prime", "target", "item", "term", "response", "condition", "file"}
_NAMES = _EVERYDAY | {"word1", "word2", "w1", "w2", "stimulus", "lemma", "filename"}


class Table(NamedTuple):
    """Cells as text. A file with no header has the columns ``column 1``, ``column 2`` and so on."""

    columns: list[str]
    rows: list[list[str]]

    def find(self, name: str) -> int | None:
        """The place of a column. Letter case, spaces and punctuation do not count."""
        return next((place for place, column in enumerate(self.columns) if key(column) == key(name)), None)

    def numbers(self, place: int) -> list[float | None] | None:
        """A column as numbers, with None for a missing one; None if it is of text. A stray text is an error."""
        cells = self.texts(place)
        values = [None if cell is None else number(cell) for cell in cells]
        texts = [cell for cell, value in zip(cells, values) if cell is not None and value is None]
        if not texts:
            return [value if value is not None and math.isfinite(value) else None for value in values]
        if len(texts) > STRAY_SHARE * sum(cell is not None for cell in cells):
            return None
        raise InputError(
            f"The column {self.columns[place]!r} has numbers, but also {texts[0]!r}. Mend or empty that cell."
        )

    def without_total(self, place: int) -> Table:
        """The table without a last row of sums, whose name would be in this column."""
        others = (self.numbers(other) for other in range(len(self.columns)) if other != place)
        columns = [own for own in others if own is not None]
        rows = ([value or 0 for value in row] for row in zip(*columns))
        return Table(self.columns, self.rows[:-1]) if ends_in_total(self.rows[-1][place], rows) else self

    def texts(self, place: int) -> list[str | None]:
        return [None if row[place].lower() in MISSING else row[place] for row in self.rows]


def read_whole_table(path: PathLike, encoding: str | None = None, names: Collection[str] = ()) -> Table:
    """A table with all its columns, and with its rows in order.

    Args:
        path: Delimited text, JSON Lines, Parquet or a workbook.
        encoding: That of a text file with no byte-order mark. The default is UTF-8.
        names: Column names by which to know the header, beside the usual ones for words.

    Returns:
        The ``columns`` as written, and the ``rows``.

    Raises:
        InputError: The file is missing, empty or not a table.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("pairs.csv").write_text("Prime;Target;RT\\ndog;cat;512")
        >>> read_whole_table("pairs.csv")
        Table(columns=['Prime', 'Target', 'RT'], rows=[['dog', 'cat', '512']])
    """
    known = _NAMES | set(map(key, names))

    def header(top: list[list[str]]) -> int | None:
        return _header(top, known)

    with open_stream(path, encoding) as stream:
        found = list(records(stream, lambda _: False, lambda name: name, guess_header=header))
    if not found:
        raise InputError(f"{path} has no rows. Check the path, or export the file again.")
    if not found[0].cells:
        width = max(len(row.loose) for row in found)
        rows = [row.loose + [""] * (width - len(row.loose)) for row in found]
        return Table([f"column {place + 1}" for place in range(width)], rows)
    columns = list(dict.fromkeys(name for row in found for name in row.cells))
    for row in found:
        row.check_width()
    return Table(columns, [[row.text(name) for name in columns] for row in found])


def _header(top: list[list[str]], known: set[str]) -> int | None:
    """The first row of full width, if it has known names, or words above a column of numbers."""
    filled = [sum(map(bool, row)) for row in top]
    usual = Counter(filled[len(top) // 2 :]).most_common(1)[0][0] if top else 0
    first = next((place for place, count in enumerate(filled) if count >= usual), None)
    if first is None or any(number(cell) is not None for cell in top[first]):
        return None
    above_numbers = any(number(cell) is not None for row in top[first + 1 : first + 4] for cell in row)
    # One everyday word, such as "target", may as well be a stimulus.
    names = [name for name in map(key, top[first]) if name in known]
    is_named = len(names) >= 2 or not _EVERYDAY.issuperset(names) or (names == ["word"] and len(top[first]) > 1)
    return first if above_numbers or is_named else None
