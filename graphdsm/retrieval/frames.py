"""Documents and picture features from pandas and polars frames."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from graphdsm.core.rows import rows_of
from graphdsm.errors import InputError
from graphdsm.loaders import Document, NamedRows

_DOCUMENT_COLUMNS = ("image", "lang", "text", "name", "label")
_PICTURE_COLUMNS = ("image", "name", "picture", "file", "filename", "id")


def frame_documents(frame: Any) -> Iterator[Document]:
    """A document for each text of each row. Columns go by name; three others are image, lang and text."""
    columns = _document_columns([str(column).strip().lower() for column in frame.columns])
    for number, row in enumerate(rows_of(frame), 1):
        cells = {column: cell for column, cell in zip(columns, row) if cell is not None}
        if "lang" not in cells:
            raise InputError(f"Row {number:,} of the documents has no lang. Fill it in, or remove the row.")
        image, name, label = (str(cells.get(column, "")) for column in ("image", "name", "label"))
        texts = cells.get("text", "")
        for text in texts if isinstance(texts, list | np.ndarray) else [texts]:
            yield Document(image, str(cells["lang"]), str(text), name or None, label or None)


def _document_columns(names: list[str]) -> list[str]:
    if "lang" in names and "text" in names and ("image" in names or "label" in names):
        return names
    numbered = all(name.isdigit() for name in names) and 3 <= len(names) <= len(_DOCUMENT_COLUMNS)
    misplaced = any(name in _DOCUMENT_COLUMNS and name != usual for name, usual in zip(names, _DOCUMENT_COLUMNS))
    if numbered or (len(names) == 3 and not misplaced):
        return list(_DOCUMENT_COLUMNS)
    raise InputError(f"Documents need the columns image, lang and text, but these have: {', '.join(names)}.")


def frame_features(frame: Any) -> NamedRows:
    """The columns of numbers, or of lists of numbers, and the pictures' names.

    The names are in a column such as "image" or "name", or else in the first column of text, or in a pandas index.
    """
    columns = {str(column).strip().lower(): _values(frame, column) for column in frame.columns}
    naming = [column for column in _PICTURE_COLUMNS if column in columns]
    naming += [column for column, values in columns.items() if values.dtype.kind == "U"]
    names = None
    if naming:
        names = [str(name) for name in columns.pop(naming[0])]
    elif hasattr(frame, "index") and (frame.index.name is not None or frame.index.dtype.kind not in "iu"):
        names = [str(name) for name in frame.index]
    numbers = [values for column, values in columns.items() if column not in naming]
    if not numbers or any(values.dtype.kind not in "fiub" for values in numbers):
        raise InputError("Picture features need a column of names, and columns of numbers with no gaps.")
    return NamedRows(names, np.column_stack(numbers))


def _values(frame: Any, column: Any) -> np.ndarray:
    try:
        return np.array(frame[column].to_list())
    except ValueError as error:
        raise InputError(f"The lists in the column {column!r} differ in length. Give each picture as many.") from error
