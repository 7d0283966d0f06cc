"""A table as a corpus: each row is a document, and some of its columns are the text."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, islice
from typing import Any

from .. import limits
from ..chunks import Piece
from ..markup import without_markup
from ..streams import suffix
from ..tables import JSON_SUFFIXES, Record, key, number, records
from .file import SAMPLE_BYTES, CorpusFile, name_columns
from .text_columns import TEXT_COLUMNS, choose_columns, could_be_header, is_prose
from .wrapping import unwrapped, with_whole_words, wrap_width

_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv"}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_TITLE_LINES = 4
_SAMPLE_ROWS = 200
_BATCH_ROWS = 10_000


def matches(file: CorpusFile) -> bool:
    if suffix(file.stream.name) in _SUFFIXES or _JSON.match(file.sample):
        return True
    first = "".join(file.top[:1])
    separators = [separator for separator in ",;|" if separator in first]
    separators += ["\t"] if "\t" in "".join(file.top[:_TITLE_LINES]) else []
    return any(_splits_evenly(file, separator) for separator in separators)


def _splits_evenly(file: CorpusFile, separator: str) -> bool:
    """Whether a file that is not called a table is one. Prose has commas too, so those need a header or ids."""
    first = [cell.strip('"') for cell in file.top[0].rstrip().split(separator)]
    has_header = could_be_header(first) and not any(cell.startswith(" ") for cell in first)
    if has_header and len(file.top) > 1 and _names_text(first, file.columns) and separator in file.top[1]:
        return True
    if separator == "\t":
        rows = [line.strip().split("\t") for line in file.top if not line.startswith(("#", "```"))] or [[]]
        rows = rows[1:] if len(rows) > 3 and len(rows[0]) == 1 else rows  # A title
    elif has_header or all(re.match(rf'"?[\w.-]*\d[\w.-]*"?[{separator}][^\s\d]', line) for line in file.top):
        rows = [row for row in csv.reader(file.sample.split("\n"), delimiter=separator) if row][:_SAMPLE_ROWS]
    else:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    columns = list(zip(*(row for row in rows if len(row) == width)))
    has_numbers = any(all(map(str.isdigit, column[has_header:])) for column in columns if column[has_header:])
    if width < 2 or 10 * count < 9 * len(rows) or (count < 2 and not has_numbers):
        return False
    return any(is_prose(column[has_header:]) for column in columns) or (separator == "\t" and _is_index(file, columns))


def _is_index(file: CorpusFile, columns: Sequence[Sequence[str]]) -> bool:
    """Numbers beside short texts. In a folder these are indexes and word lists; alone, they may be all there is."""
    numeric = sum(all(number(cell) is not None for cell in column) for column in columns)
    return numeric > 0 if file.in_folder else numeric == len(columns) - 1


def _names_text(names: list[str], columns: Sequence[str]) -> bool:
    wanted = {key(name) for name in columns if not name.isdigit()} | set(TEXT_COLUMNS)
    return not wanted.isdisjoint(map(key, names))


def _guess_header(top: list[list[str]], columns: Sequence[str]) -> int | None:
    """The first full row, if it names the text, or if its cells are names and none is like the cells below it."""
    width = Counter(sum(map(bool, cells)) for cells in top).most_common(1)[0][0]
    place = next(place for place, cells in enumerate(top) if sum(map(bool, cells)) >= min(width, 2))
    names, below = top[place], top[place + 1 :]
    if _names_text(names, columns) and not any(_names_text(cells, columns) for cells in below if cells != names):
        return place
    shapes = [re.sub(r"\d+", "0", name) for name in names]  # An id such as "s1" is like the "s2" below it.
    rows = ([re.sub(r"\d+", "0", cell[:100]) for cell in cells] for cells in below if cells != names)
    recurs = any(shape and shape == cell for cells in rows for shape, cell in zip(shapes, cells))
    has_short_name = any(name and name.count(" ") < 2 for name in names)
    return place if below and could_be_header(names) and has_short_name and not recurs else None


def read(file: CorpusFile) -> Iterator[Piece]:
    def is_header(names: list[str]) -> bool:
        return _names_text(names, file.columns) and could_be_header(names)

    guess = partial(_guess_header, columns=file.columns)
    rows = records(file.stream, is_header, str, guess_header=guess, by_spaces=False)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not any(record.cells for record in sample):
        width = Counter(len(record.loose) for record in sample).most_common(1)[0][0] if sample else 0
        sample, rows = list(_numbered(sample, width)), _numbered(rows, width)
    chosen = choose_columns(sample, file)
    texts = "\n\n".join(_text(record, chosen)[:SAMPLE_BYTES] for record in sample)
    width = wrap_width(texts[:SAMPLE_BYTES], file.join_lines)
    file.how += ", wrapped lines joined" if width else ""
    done = 0
    for batch, cells in _batches(chain(sample, rows), chosen, min(file.block_bytes, limits.MB)):
        encoded = [_lines(text, width) for text in batch]
        columns = _other_columns(cells, chosen)
        own_names = [columns[name] for name in name_columns(list(columns))]
        row_numbers = map(str, range(done + 1, done + len(batch) + 1))
        names = [next(filter(None, candidates)) for candidates in zip(*own_names, row_numbers)]
        yield Piece(b"".join(encoded), [0, *accumulate(map(len, encoded[:-1]))], names, columns)
        done += len(batch)


def _numbered(rows: Iterable[Record], width: int) -> Iterator[Record]:
    """Rows under no header, with their columns named from 1. A row of one cell is taken for text, and not lost."""
    names = [str(place + 1) for place in range(width)]
    for path, place, _, cells in rows:
        if len(cells) == 1 and " " in cells[0]:
            cells = [""] * (width - 1) + ([] if width > 1 and cells[0].startswith("# ") else cells)
        yield Record(path, place, dict(zip(names, cells + [""] * width)), cells[width:])


def _batches(rows: Iterable[Record], chosen: list[str], size: int) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
    texts, cells, length = [], [], 0
    for record in rows:
        text = record.cells.get(chosen[0])
        if len(chosen) > 1 or record.loose or not isinstance(text, str):
            text = _text(record, chosen)
        texts.append(text)
        cells.append(record.cells)
        length += len(text)
        if length >= size or len(texts) == _BATCH_ROWS:
            yield texts, cells
            texts, cells, length = [], [], 0
    if texts:
        yield texts, cells


def _text(record: Record, chosen: list[str]) -> str:
    """The row's text. Cells past the header's end are the rest of the last column, split at its commas."""
    values = [record.cells[name] for name in chosen if name in record.cells]
    if not values:  # JSON's records need not agree.
        values = [value for name, value in record.cells.items() if key(name) in TEXT_COLUMNS][:1]
    text = "\n".join([value if isinstance(value, str) else _json_text(record, value) for value in values])
    if any(record.loose):
        if next(reversed(record.cells), None) not in chosen:
            record.check_width()
        text = ", ".join(filter(None, [text, *record.loose]))
    return text


def _json_text(record: Record, value: Any) -> str:
    """A list holds sentences or paragraphs, or else the words of one sentence."""
    items = [record.as_text(item) for item in (value if isinstance(value, list) else [value])]
    is_tokenised = not any(" " in item or len(item) > 20 or "。" in item[:-1] for item in items)
    return (" " if is_tokenised else "\n").join(items)


def _lines(text: str, width: int) -> bytes:
    data = text.strip().encode(errors="ignore")  # A \u escape may give half a character.
    if not data:
        return data
    if "\r" in text:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if width and b"\n" in data:
        return without_markup(b"".join(unwrapped(with_whole_words([data + b"\n"]), width)))
    return without_markup(data) + b"\n"


def _other_columns(cells: list[dict[str, Any]], chosen: list[str]) -> dict[str, list[str | None]]:
    names = [name for name in dict.fromkeys(chain.from_iterable(cells)) if name not in chosen]
    columns = {
        _attribute(name): [_attribute(row.get(name)) for row in cells] for name in names[: limits.CORPUS_COLUMNS]
    }
    return {name: values for name, values in columns.items() if name and any(values)}


def _attribute(value: Any) -> str | None:
    if isinstance(value, str):
        return (value if value.isascii() else value.encode(errors="ignore").decode()) or None
    return None if value is None or isinstance(value, list | dict) else str(value)
