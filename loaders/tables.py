"""The one reader of tables: delimited text, JSON, Parquet and Excel, as a stream of records."""

from __future__ import annotations

import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from . import limits
from .delimited import Line, Row, find_separator, split_rows
from .errors import InputError
from .sheets import is_parquet, is_workbook, parquet_frames, workbook_sheets
from .streams import PathLike, Stream, lines, open_stream, suffix

HeaderTest = Callable[[list[str]], bool]
HeaderGuess = Callable[[list[list[str]]], int | None]

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|$))')
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder(strict=False)
_SAMPLE_LINES = 200
_HEADER_WITHIN = 20
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "ergebnis", "gesamtergebnis", "somme", "suma"}
_TOTALS |= {"soma", "totale", "totaal", "razem", "celkem", "toplam", "итого", "合计", "合計", "总计", "集計", "합계"}


class Record(NamedTuple):
    """A row. ``cells`` is keyed by column name (see ``key``), and ``loose`` holds the cells under no header."""

    path: str
    place: str
    cells: dict[str, Any]
    loose: list[str]

    def error(self, problem: str) -> InputError:
        """An error that names this row."""
        return InputError(f"{self.path}, {self.place}: {problem}")

    def column(self, names: Iterable[str]) -> str | None:
        """The first of the names that this row has."""
        for name in names:
            if name in self.cells:
                return name
        return None

    def text(self, *names: str) -> str:
        """The cell under the first of the names that this row has; empty if there is none."""
        return self.as_text(self.cells.get(self.column(names) or ""))

    def texts(self, *names: str) -> list[str]:
        """Like ``text``, for a cell that may hold a JSON list."""
        value = self.cells.get(self.column(names) or "")
        return [text for item in (value if isinstance(value, list) else [value]) if (text := self.as_text(item))]

    def as_text(self, value: Any) -> str:
        """A JSON value or a cell as trimmed text with composed accents."""
        if isinstance(value, (list, dict)):
            raise self.error("found a list or an object where a text belongs. Give a string.")
        text = "" if value is None else str(value).strip()
        if text.isascii():
            return text
        if _SURROGATE.search(text):
            raise self.error("a \\u escape gives half a character. Mend or remove it.")
        return unicodedata.normalize("NFC", text)

    def check_width(self) -> None:
        """Refuse cells beyond the header's last column: a separator inside a text has shifted them."""
        if self.cells and any(self.loose):
            raise self.error("there are more cells than column names. Put quotes around texts that hold a separator.")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A column's name as it is matched: "Word 1" and "word_1" are both ``word1``."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name)).lower()


@lru_cache(maxsize=1024)
def language_code(code: str) -> str:
    """A language code as networks hold it.

    Args:
        code: The code in any letter case, with ``-`` or ``_``.

    Returns:
        The code in lower case, with ``-``.

    Examples:
        >>> language_code("pt_BR")
        'pt-br'
    """
    return "-".join(key(part) for part in re.split("[-_]", code))


def number(text: str) -> float | None:
    """A cell's value, with a decimal point or comma; None if it is no number."""
    text = unicodedata.normalize("NFKC", text)
    try:
        return None if "_" in text else float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def ends_in_total(name: str, rows: Iterable[Any]) -> bool:
    """Whether the last row of numbers is a spreadsheet's total: its name says so, and it holds the others' sums."""
    if key(name) not in _TOTALS or len(table := np.array(list(rows))) < 3:
        return False
    with np.errstate(all="ignore"):
        return bool((np.abs(table[:-1].sum(axis=0) - table[-1]) <= 1e-3 * np.abs(table[:-1]).sum(axis=0)).all())


def read_table(
    path: PathLike, is_header: HeaderTest, naming: Callable[[str], str] = key, encoding: str | None = None
) -> Iterator[Record]:
    """The records of a file; see ``records``."""
    with open_stream(path, encoding) as stream:
        yield from records(stream, is_header, naming)


def records(
    stream: Stream,
    is_header: HeaderTest,
    naming: Callable[[str], str] = key,
    having: str = "",
    *,
    guess_header: HeaderGuess | None = None,
    by_spaces: bool = True,
) -> Iterator[Record]:
    """Yield the rows that are not empty.

    The header is the first row near the top whose names pass ``is_header``, or else the one that ``guess_header``
    picks from those rows. Titles above it are dropped. Below the top, lines without the text ``having`` are passed
    over unparsed. ``by_spaces`` lets spaces separate the cells where nothing else does.
    """

    def known_header(top: list[list[str]]) -> int | None:
        return next((place for place, cells in enumerate(top) if is_header([naming(cell) for cell in cells])), None)

    def find_header(top: list[list[str]]) -> int | None:
        known = known_header(top)
        return guess_header(top) if known is None and guess_header and top else known

    if is_parquet(stream):
        return _parquet_records(stream, find_header, naming)
    if is_workbook(stream):
        return _workbook_records(stream, known_header, find_header, naming)
    return _text_records(stream, find_header, naming, having, by_spaces)


def _parquet_records(stream: Stream, find_header: HeaderGuess, naming: Callable[[str], str]) -> Iterator[Record]:
    """Flat columns are read as CSV's would be, and lists and structures as JSON's."""
    frames = parquet_frames(stream)
    if (first := next(frames, None)) is None or first.is_empty():
        raise InputError(f"{stream.name} has no rows of text or numbers. Check the path, or export the file again.")
    rows = enumerate((row for frame in chain([first], frames) for row in frame.iter_rows()), 1)
    if any(dtype.is_nested() for dtype in first.dtypes):
        names = [naming(name) for name in first.columns]
        yield from (Record(stream.name, f"row {place}", dict(zip(names, row)), []) for place, row in rows)
    else:
        yield from _under_header(stream.name, "row", _filled(chain([(0, first.columns)], rows)), find_header, naming)


def _workbook_records(
    stream: Stream, known_header: HeaderGuess, find_header: HeaderGuess, naming: Callable[[str], str]
) -> Iterator[Record]:
    """The first sheet with a known header, or else the longest."""
    sheets = {name: rows for name, cells in workbook_sheets(stream) if (rows := list(_filled(enumerate(cells, 1))))}
    if not sheets:
        raise InputError(f"{stream.name} is empty. Check the path, or export the file again.")
    tops = {name: [cells for _, cells in rows[:_HEADER_WITHIN]] for name, rows in sheets.items()}
    longest = max(sheets, key=lambda name: len(sheets[name]))
    chosen = next((name for name, top in tops.items() if known_header(top) is not None), longest)
    if others := ", ".join(repr(name) for name in sheets if name != chosen):
        advice = "To read another, save it as a file of its own."
        warnings.warn(f"{stream.name}: read the sheet {chosen!r} and not {others}. {advice}", stacklevel=2)
    yield from _under_header(stream.name, "row", iter(sheets[chosen]), find_header, naming)


def _filled(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    for place, row in rows:
        if any(cells := [cell.strip() for cell in row]):
            yield place, cells


def _text_records(
    stream: Stream, find_header: HeaderGuess, naming: Callable[[str], str], having: str, by_spaces: bool
) -> Iterator[Record]:
    source: Iterator[Line] = (line for line in lines(stream) if not line[1].startswith("```"))
    head = list(islice(source, _SAMPLE_LINES))
    filled = [text for _, text in head if text.strip()]
    if not filled and not any(text.strip() for _, text in source):
        raise InputError(f"{stream.name} is empty. Check the path, or export the file again.")
    if not filled:
        raise InputError(f"{stream.name} starts with {_SAMPLE_LINES} empty lines. Remove them.")
    source = chain(head, (line for line in source if having in line[1]) if having else source)
    if suffix(stream.name) in JSON_SUFFIXES or _JSON_START.match(filled[0]):
        for place, item in _json_items(stream.name, source):
            if not isinstance(item, dict):
                raise InputError(f'{stream.name}, {place}: expected an object such as {{"text": "..."}}.')
            yield Record(stream.name, place, {naming(name): value for name, value in item.items()}, [])
    else:
        separator = find_separator(filled)
        if separator is None and not by_spaces:
            separator = "\t" if suffix(stream.name) == ".tsv" else ","
        yield from _under_header(stream.name, "line", split_rows(stream.name, source, separator), find_header, naming)


def _json_items(path: str, source: Iterator[Line]) -> Iterator[tuple[str, Any]]:
    first, text = next(line for line in source if line[1].strip())
    if text.lstrip().startswith("{") and text.rstrip().endswith("}"):
        for line, item in chain([(first, text)], source):
            if item.strip():
                yield f"line {line}", parse_json(path, line, item)
        return
    pieces, size = [text], 0
    for _, text in source:
        pieces.append(text)
        if (size := size + len(text) + 1) > limits.JSON_BYTES:
            raise InputError(f"{path} is over the limit of {limits.JSON_BYTES // limits.MB} MB. Use JSON Lines.")
    whole = parse_json(path, first, "\n".join(pieces))
    for position, item in enumerate(whole if isinstance(whole, list) else [whole], 1):
        yield f"record {position}", item


def parse_json(path: str, line: int, text: str) -> Any:
    """The value of a JSON text that starts at the given line of a file."""
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno - 1}, column {error.colno}: not valid JSON ({error.msg}). Mend it."
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}, line {line}: the JSON is nested too deeply or a number is too long.") from None


def _under_header(
    path: str, unit: str, rows: Iterator[Row], find_header: HeaderGuess, naming: Callable[[str], str]
) -> Iterator[Record]:
    top = list(islice(rows, _HEADER_WITHIN))
    header: list[str] = []
    names: list[str] = []
    if (position := find_header([cells for _, cells in top])) is not None:
        (line, header), top = top[position], top[position + 1 :]
        found = [naming(cell) for cell in header]
        width = max((place + 1 for place, name in enumerate(found) if name), default=0)
        names = [name if name and name not in found[:i] else f"{name}#{i}" for i, name in enumerate(found[:width])]
        if not top and position + 1 < _HEADER_WITHIN:
            raise InputError(f"{path}, {unit} {line}: there are no rows below the header. Export the file again.")
    padding = [""] * len(names)
    for line, cells in chain(top, rows):
        if cells != header:
            yield Record(path, f"{unit} {line}", dict(zip(names, cells + padding)), cells[len(names) :])
