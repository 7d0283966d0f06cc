"""Texts in several languages: documents with pictures or labels, and sentence-aligned text."""

from __future__ import annotations

import re
import warnings
from typing import NamedTuple

from .errors import InputError
from .streams import PathLike
from .tables import language_code, read_table
from .tags import IMAGE_COLUMNS, LANG_COLUMNS, TEXT_COLUMNS

_LABEL_COLUMNS = ("label", "class", "category")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_NOT_LANGUAGES = {"id", "idx", "key", "url", "src", "tgt", "row", "num", "img", "tag", "ref", "uid"}


class Document(NamedTuple):
    """A text in one language. ``image`` is empty where a label alone aligns the documents."""

    image: str
    lang: str
    text: str
    name: str | None = None
    label: str | None = None


def read_documents(path: PathLike) -> list[Document]:
    """Read texts about pictures, in any languages.

    Args:
        path: A table of ``image``, ``lang``, ``text`` and, optionally, ``name`` and ``label``.

    Returns:
        The documents, in order. Rows with no text are left out, with a warning.

    Raises:
        InputError: The file cannot be read, or a row lacks a column.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("captions.csv").write_text("image,lang,text\\na.jpg,de,ein Hund\\n")
        >>> read_documents("captions.csv")
        [Document(image='a.jpg', lang='de', text='ein Hund', name=None, label=None)]
    """
    documents, empty = [], []
    for record in read_table(path, lambda names: any(name in names for name in TEXT_COLUMNS) and len(names) > 1):
        if not record.cells:
            if len(record.loose) < 3 or not _LANGUAGE.fullmatch(language_code(record.loose[1])):
                raise record.error("expected the columns image, lang and text. Name them in a header row.")
            record.cells.update(zip(("image", "lang", "text"), record.loose))
            del record.loose[:3]
        record.check_width()
        for columns in (LANG_COLUMNS, TEXT_COLUMNS):
            if not record.column(columns):
                raise record.error(f'there is no "{columns[0]}". A document needs image, lang and text.')
        image, label = record.text(*IMAGE_COLUMNS), record.text(*_LABEL_COLUMNS)
        if not image and not label:
            raise record.error('there is no "image" and no "label". Give one of them, or remove the row.')
        if not _LANGUAGE.fullmatch(lang := language_code(record.text(*LANG_COLUMNS))):
            raise record.error(f"{lang[:40]!r} is not a language code. Use one such as en, de or pt-br.")
        if not (texts := record.texts(*TEXT_COLUMNS)):
            empty.append(record.place)
        documents += [Document(image, lang, text, record.text("name") or None, label or None) for text in texts]
    if not documents:
        raise InputError(f"{path} holds no document with a text. Each row needs image, lang and text.")
    if empty:
        warnings.warn(f"{path}: left out {len(empty):,} rows with no text, the first at {empty[0]}.", stacklevel=2)
    return documents


def read_parallel(path: PathLike) -> list[dict[str, str]]:
    """Read sentences with their translations.

    Args:
        path: A table with a column for each language, named by its code.

    Returns:
        The rows that have two languages or more, each from language code to sentence.

    Raises:
        InputError: The file cannot be read, or its header names no languages.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("parallel.csv").write_text("en,de\\na dog,ein Hund\\n")
        >>> read_parallel("parallel.csv")
        [{'en': 'a dog', 'de': 'ein Hund'}]
    """
    rows = []
    for record in read_table(path, _names_languages, naming=language_code):
        if not record.cells:
            raise record.error("expected a header that names each column's language, such as en and de. Add one.")
        record.check_width()
        if isinstance(nested := record.cells.get("translation"), dict):
            record.cells.update({language_code(name): text for name, text in nested.items()})
        langs = _languages(list(record.cells))
        langs += ["id"] if "id" in record.cells else []
        rows.append({lang: text for lang in langs if (text := record.text(lang))})
    if not (rows := translations_among(rows)):
        raise InputError(f'{path} has no row in two languages. Give rows such as {{"en": "a dog", "de": "ein Hund"}}.')
    return rows


def translations_among(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """The rows that have two languages or more. ``id`` is Indonesian if most of its cells have several words.

    Args:
        rows: Each one's texts by language code.

    Returns:
        Those rows, without ``id`` where that is an identifier.

    Examples:
        >>> translations_among([{"id": "7", "en": "a dog", "de": "ein Hund"}, {"id": "8", "en": "a cat"}])
        [{'en': 'a dog', 'de': 'ein Hund'}]
    """
    cells = [row["id"] for row in rows if "id" in row]
    if 2 * sum(" " in cell for cell in cells) < len(cells):
        rows = [{lang: text for lang, text in row.items() if lang != "id"} for row in rows]
    return [row for row in rows if len(row) > 1]


def _names_languages(names: list[str]) -> bool:
    """Only the cells below "id" can say whether it is Indonesian."""
    return len(_languages(names)) >= (1 if "id" in names else 2)


def _languages(names: list[str]) -> list[str]:
    return [name for name in names if _LANGUAGE.fullmatch(name) and name.split("-")[0] not in _NOT_LANGUAGES]
