"""Lines of delimited text as rows of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator

from . import limits
from .errors import InputError

Line = tuple[int, str]
Row = tuple[int, list[str]]

_QUOTED_CELL = re.compile(r'(?:^|(?<=[\t;|,]))"(?:[^"]++|"")*+"?', re.MULTILINE)
_SEPARATORS = "\t;|,"


def find_separator(sample: list[str]) -> str | None:
    """The separator that splits the most lines, and most evenly; None for white space."""
    sample = _QUOTED_CELL.sub('""', "\n".join(sample)).split("\n")
    sample = [re.sub(r'"[^"\t]*"', "", text[:10_000]) for text in sample if not text.startswith("#")] or sample

    def merit(separator: str) -> tuple[int, int]:
        counts = Counter(count for text in sample if (count := text.count(separator)))
        return counts.total(), max(counts.values(), default=0)

    if 2 * merit("\t")[0] >= len(sample):
        return "\t"
    best = max(_SEPARATORS, key=merit)
    spaced = sum(len(text.split()) > 1 for text in sample)
    if best == "," and all(re.fullmatch(r"[^,]+\s[^,]+\s-?\d+(,\d+)?\s*", text) for text in sample[1:] or sample):
        return None
    return best if 2 * merit(best)[0] >= spaced else None


def split_rows(path: str, source: Iterator[Line], separator: str | None) -> Iterator[Row]:
    """The rows that are not empty, each with its first line's number. A quoted cell may span lines."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    delimiter = separator or " "
    opens_quote = re.compile(f'(^|{re.escape(delimiter)}) ?"').search
    put_back: deque[Line] = deque()

    def take() -> Line | None:
        return put_back.popleft() if put_back else next(source, None)

    def continued(taken: list[Line]) -> Iterator[str]:
        yield taken[0][1].strip(" ") + "\n"
        while separator and (following := take()):
            taken.append(following)
            yield following[1].rstrip(" ") + "\n"

    while current := take():
        line, text = current
        plain = text.split(separator) if '"' not in text else _around_one_quoted_cell(text, separator)
        cells = plain or text.split(separator)
        if not plain and opens_quote(text):
            taken = [current]
            try:
                quoted = next(csv.reader(continued(taken), delimiter=delimiter, skipinitialspace=True, strict=True))
            except csv.Error:
                quoted = []
            # Programs write tab-separated text with no quoting, where a quote is an ordinary character.
            if quoted and not (separator == "\t" and any("\t" in cell and "\n" in cell for cell in quoted)):
                cells = quoted
            elif separator in ("\t", "|", None):
                put_back.extendleft(reversed(taken[1:]))
            else:
                raise InputError(f"{path}, line {line}: a quoted cell is not closed. Double any quote inside a cell.")
        cells = list(map(str.strip, cells))
        if any(cells):
            yield line, cells


def _around_one_quoted_cell(text: str, separator: str | None) -> list[str] | None:
    """The commonest kind of line with quotes, which splits several times quicker than the csv module reads it."""
    if separator is None or len(parts := text.split('"', 3)) != 3:
        return None
    before, after = parts[0].split(separator), parts[2].split(separator)
    return None if before[-1] or after[0] else [*before[:-1], parts[1], *after[1:]]
