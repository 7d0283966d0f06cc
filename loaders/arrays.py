"""The user's own rows of features, from NumPy files or tables."""

from __future__ import annotations

import io
import math
from contextlib import closing
from itertools import chain, dropwhile, islice, takewhile, zip_longest
from typing import NamedTuple

import numpy as np

from . import limits
from .archives import Archive
from .errors import InputError
from .sheets import is_workbook
from .streams import PathLike, Stream, open_stream
from .tables import Record, ends_in_total, key, number, records

_NAME_COLUMNS = ("name", "word", "image", "picture", "file", "filename", "id", "token", "term", "key")
_SAMPLE_ROWS = 20


class NamedRows(NamedTuple):
    """A float32 matrix, and its rows' names if the file gives them."""

    names: list[str] | None
    matrix: np.ndarray


def read_array(path: PathLike) -> NamedRows:
    """Read rows of features.

    Args:
        path: A table that may have a column of names, a .npy file, or a .npz with a matrix and names.

    Returns:
        The names, or None if there are none, and a float32 matrix.

    Raises:
        InputError: The file cannot be read, or a value is not a finite number.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("features.csv").write_text("image,x,y\\na.jpg,0.5,1\\nb.jpg,2,3\\n")
        >>> names, matrix = read_array("features.csv")
        >>> names, matrix.tolist()
        (['a.jpg', 'b.jpg'], [[0.5, 1.0], [2.0, 3.0]])
    """
    rows = load_rows(path)
    if not (finite := np.isfinite(rows.matrix).all(axis=1)).all():
        raise InputError(f"{path}, row {finite.argmin() + 1}: a value is NaN or infinite. Mend or remove the row.")
    return rows


def load_rows(path: PathLike) -> NamedRows:
    """As ``read_array``, with any values."""
    with open_stream(path) as stream:
        magic = stream.peek(6)
        if magic == b"\x93NUMPY":
            arrays = [_npy(stream)]
        elif magic.startswith(b"PK\x03\x04") and not is_workbook(stream):
            arrays = _npz(path)
        else:
            return _table(stream)
    matrices = [array for array in arrays if array.ndim == 2 and array.size and array.dtype.kind in "fiub"]
    names = [array for array in arrays if array.ndim == 1 and array.dtype.kind == "U"]
    if len(matrices) != 1 or len(names) > 1 or (names and len(names[0]) != len(matrices[0])):
        raise InputError(f"{path} must hold one matrix of numbers and, in a .npz, one name a row as strings.")
    check_size(path, *matrices[0].shape)
    with np.errstate(all="ignore"):
        return NamedRows(names[0].tolist() if names else None, matrices[0].astype(np.float32, order="C"))


def check_size(path: PathLike, rows: int, dimensions: int) -> None:
    """Refuse vectors beyond the limits."""
    if dimensions > limits.VECTOR_DIMENSIONS:
        raise InputError(
            f"{path} has {dimensions:,} dimensions, and the limit is {limits.VECTOR_DIMENSIONS:,}. "
            "Check that each vector has a line of its own."
        )
    if rows * dimensions > limits.VECTOR_VALUES:
        raise InputError(
            f"{path} has {rows:,} vectors of {dimensions:,} numbers, and the limit is {limits.VECTOR_VALUES:,} "
            "numbers in all. Keep the commonest words only."
        )


def _npz(path: PathLike) -> list[np.ndarray]:
    arrays = []
    with closing(Archive(path)) as archive:
        for name in archive.sizes:
            if name.endswith(".npy"):
                with archive.open_stream(name) as stream:
                    arrays.append(_npy(stream))
    return arrays


def _npy(stream: Stream) -> np.ndarray:
    """Unlike ``np.load``, this takes memory for the data that is there and not for the shape that is claimed."""
    header = io.BytesIO(stream.peek(1 << 14))
    try:
        first_version = np.lib.format.read_magic(header) == (1, 0)
        read_header = np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0
        shape, fortran, dtype = read_header(header)
    except Exception as error:  # The header is parsed as a Python literal, which fails in many ways.
        raise InputError(f"{stream.name} is not a NumPy array. Write it with numpy.save.") from error
    if dtype.hasobject:
        raise InputError(f"{stream.name} holds Python objects, which are never unpickled. Save names as dtype=str.")
    if len(shape) == 2:
        check_size(stream.name, *shape)
    stream.read(header.tell())
    data, size = bytearray(), math.prod(shape) * dtype.itemsize
    while len(data) < size and (piece := stream.read(min(size - len(data), 4 * limits.MB))):
        data += piece
    try:
        return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C")
    except ValueError:
        raise InputError(f"{stream.name} is cut off. Write or copy it again.") from None


def _table(stream: Stream) -> NamedRows:
    source = ((record, _cells(record)) for record in records(stream, lambda _: False))
    top = list(islice(source, _SAMPLE_ROWS))
    titles = list(takewhile(lambda row: _is_title(row[1]), top))
    if len(titles) > 1 and names_columns(titles[-1][1]) and sum(map(bool, titles[-2][1])) >= len(titles[-1][1]) - 1 > 1:
        titles.pop()  # Below a header, "word,0,1" is a word and its vector.
    if not (top := top[len(titles) :]):
        raise InputError(f"{stream.name} has no rows of numbers. Give a name and its numbers on each line.")
    header = max((cells for _, cells in titles), key=len, default=[])
    name, columns, width = _layout([key(cell) for cell in header], [cells for _, cells in top])
    names: list[str] = []
    rows: list[np.ndarray] = []
    for record, cells in chain(top, source):
        check_size(stream.name, len(rows), len(columns))
        if not columns or len(cells) <= max(columns[-1], name or 0) or any(cells[width:]):
            raise record.error("this row has more or fewer numbers than the others. Mend or remove it.")
        values = _numbers([cells[column] for column in columns])
        if None in values:
            raise record.error(f"{cells[columns[values.index(None)]][:40]!r} is not a number. Mend or remove the row.")
        names.append(record.as_text(cells[name or 0]))
        with np.errstate(over="ignore"):
            rows.append(np.array(values, np.float32))
    if ends_in_total(names[-1], rows):
        del names[-1], rows[-1]
    return NamedRows(None if name is None else names, np.stack(rows))


def _numbers(cells: list[str]) -> list[float | None]:
    try:
        return list(map(number if "_" in "".join(cells) else float, cells))
    except ValueError:
        return list(map(number, cells))


def _cells(record: Record) -> list[str]:
    """A row's cells; for JSON, its name and then the numbers of its list."""
    if not record.cells:
        return record.loose
    vector = next((value for value in record.cells.values() if isinstance(value, list)), [])
    return [record.text(*_NAME_COLUMNS), *map(record.as_text, vector)]


def names_columns(cells: list[str]) -> bool:
    """Whether a row has the 0, 1, 2... that pandas writes for column names, or 1, 2, 3..."""
    names = [cell for cell in cells[:2] + cells[2:][-1:] if key(cell) in ("", "index", "indexlevel0", *_NAME_COLUMNS)]
    numbers = list(takewhile(str.isdigit, dropwhile(names.__contains__, cells)))
    if not any(names) and cells[:1] != [""]:
        names = []  # A separator at the line's end names nothing.
    first = int(len(numbers) > 2 and numbers[0] == "1")
    return len(numbers) > (1 if names else 2) and numbers == [str(first + i) for i in range(len(numbers))]


def _is_title(cells: list[str]) -> bool:
    return names_columns(cells) or all(number(cell) is None for cell in cells)


def _layout(header: list[str], sample: list[list[str]]) -> tuple[int | None, list[int], int]:
    """The column of names, those of numbers, and how many columns there are."""
    columns = [list(filter(None, column)) for column in zip_longest(*sample)]
    filled = [place for place, column in enumerate(columns) if column]
    numeric = [
        place for place in filled if 2 * sum(number(c) is not None for c in columns[place]) >= len(columns[place])
    ]
    named = [place for place in filled if place < len(header) and header[place] in _NAME_COLUMNS]
    name = next(iter(named + [place for place in filled if place not in numeric]), None)
    if len(header) == len(columns) and not header[0] and 0 in numeric:  # pandas' row numbers
        numeric.remove(0)
    return name, [place for place in numeric if place != name], len(columns)
