"""Lists with one entry a line: lexicons, stop words and queries."""

from __future__ import annotations

import re
import unicodedata

from .errors import InputError
from .streams import PathLike, lines, open_stream, suffix
from .tables import key, number, read_table

_WORD_COLUMNS = ("word", "words", "term", "lemma", "token", "stopword", "stopwords")


def read_lines(path: PathLike) -> list[str]:
    """The lines that are not empty, trimmed."""
    with open_stream(path) as stream:
        found = [text for _, line in lines(stream) if (text := line.strip())]
    if not found:
        raise InputError(f"{path} is empty. Give one entry a line.")
    return found


def read_words(path: PathLike) -> list[str]:
    """The distinct entries of a word list, in order. An entry may have several words.

    A table gives its ``word`` column, or else its first column that is not a number.
    """
    entries = _from_table(path) if suffix(path) in (".csv", ".tsv", ".jsonl") else _from_list(path)
    words = [" ".join(unicodedata.normalize("NFC", entry).split()) for entry in entries]
    if not any(words):
        raise InputError(f"{path} holds no words. Give one entry a line.")
    return list(dict.fromkeys(filter(None, words)))


def _from_list(path: PathLike) -> list[str]:
    entries = [line for line in read_lines(path) if not re.match(r"#+(\s|$)|```", line)]
    if 2 * sum("\t" in entry for entry in entries) > len(entries):
        return _from_table(path)
    if len(entries) > 1 and all(re.fullmatch(r".*\S[ ,;]+[\d.]+", entry) for entry in entries):
        return [re.sub(r"[ ,;]+[\d.]+$", "", entry) for entry in entries]
    if len(entries) == 1 and "," in entries[0]:
        return entries[0].split(",")
    return entries


def _from_table(path: PathLike) -> list[str]:
    listed = read_lines(path)
    if not any(re.search('[\t;,"]', line) for line in listed):
        return listed[1:] if key(listed[0]) in _WORD_COLUMNS else listed

    def is_header(names: list[str]) -> bool:
        return any(name in _WORD_COLUMNS for name in names) and all(number(name) is None for name in names)

    words = []
    for record in read_table(path, is_header):
        if record.cells and not record.column(_WORD_COLUMNS):
            raise record.error('there is no "word" key. Add one.')
        cells = [record.text(*_WORD_COLUMNS)] if record.cells else record.loose
        words.append(next((cell for cell in cells if not cell.replace(".", "").isdigit()), cells[0]))
    return words
