"""Which columns of a table hold its text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

from .. import limits
from ..errors import InputError
from ..tables import Record, key, number
from .file import CorpusFile, NotCorpus

TEXT_COLUMNS = ("text", "sentence", "content", "body", "caption")
_METADATA = re.compile(r"(meta(data)?|manifest|index|catalog(ue)?|dataset_infos?|datapackage)(\.\w+)+$", re.IGNORECASE)
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{4}|[\u3040-\u9fff]{2}|(?<!\S)[^\s\w]?[^\W\d_]")
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？।؟]["'”’»)]*$""")


def could_be_header(cells: Sequence[str]) -> bool:
    """Whether every cell is short, and neither a number nor a sentence."""
    return any(cells) and all(
        len(cell) <= 60 and cell.count(" ") < 4 and number(cell) is None and not (" " in cell and cell[-1] in ".!")
        and not cell.endswith(("。", "！"))
        for cell in cells
    )  # fmt: skip


def is_prose(cells: Sequence[str], surely: bool = False) -> bool:
    """Whether the cells hold several words each, and are no few labels. Titles are prose, but not ``surely``."""
    cells = [cell for cell in cells if cell and not cell.startswith(("{", "[{", "['", '["'))]
    if not cells:
        return False
    words = sum(len(_WORD.findall(cell[:300])) for cell in cells) / len(cells)
    if 2 * sum(bool(_ENDS_SENTENCE.search(cell[-4:])) for cell in cells) > len(cells) and words >= 2:
        return True
    is_label = 4 * len(set(cells)) <= len(cells) and words < 4
    return words >= (8 if surely else 2.5) and not is_label


def choose_columns(sample: list[Record], file: CorpusFile) -> list[str]:
    """The columns that the user named, or the one with a usual name, or the only one of prose. Sets ``file.how``."""
    names = list(dict.fromkeys(chain.from_iterable(record.cells for record in sample)))[: limits.CORPUS_COLUMNS]
    cells = {name: [_as_text(record.cells.get(name)) for record in sample] for name in names}
    prose = [name for name in names if is_prose(cells[name])]
    chosen = _named(names, file) if file.columns else _usual(cells) or _only_prose(cells, prose, file)
    file.how = f"a table, text from {_listed(chosen)}"
    if unread := [name for name in prose if name not in chosen]:
        file.how += f" and not from {_listed(unread)} (--column chooses)"
    return chosen


def _named(names: list[str], file: CorpusFile) -> list[str]:
    chosen = []
    for wanted in file.columns:
        found = [name for name in names if name == wanted] or [name for name in names if key(name) == key(wanted)]
        if not found and wanted.isdecimal() and 0 < int(wanted) <= len(names):
            found = [names[int(wanted) - 1]]
        chosen += found[:1]
        if not found:
            raise NotCorpus(f"a table with no column {wanted!r}", f"Choose --column from {_listed(names)}")
    return list(dict.fromkeys(chosen))


def _usual(cells: dict[str, list[str]]) -> list[str]:
    """A column called "sentence" may only number the sentences."""
    named = [name for usual in TEXT_COLUMNS for name in cells if key(name) == usual]
    return [name for name in named if not all(map(str.isdigit, cells[name]))][:1]


def _only_prose(cells: dict[str, list[str]], prose: list[str], file: CorpusFile) -> list[str]:
    """In a folder, a table of titles, or one called "metadata", is about the texts and is not one of them."""
    sure = [name for name in prose if is_prose(cells[name], surely=True)]
    with_letters = [name for name, column in cells.items() if any(map(_WORD.search, column))]
    is_about_others = file.in_folder and (not sure or bool(_METADATA.search(file.stream.name)))
    if is_about_others or (not prose and len(with_letters) != 1):
        raise NotCorpus("a table with no text column", f"Choose one with --column from {_listed(list(cells))}")
    if len(prose) > 1:
        raise InputError(
            f"{file.stream.name} has text in several columns: {_listed(prose)}. Choose with --column, once for each "
            "that you want, or give --text-format plain if it is no table."
        )
    return prose or with_letters


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(item for item in value if isinstance(item, str))
    return "" if value is None or isinstance(value, dict) else str(value)


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names[:20])
