"""Lists with one entry a line: lexicons, stop words and queries."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Iterator

from .errors import InputError
from .sheets import is_binary_table
from .streams import PathLike, numbered_lines, open_stream, suffix
from .tables import Record, ends_in_total, key, number, parse_json, read_table

_WORD_COLUMNS = ("word", "words", "term", "lemma", "token", "stopword", "stopwords")
_COMMENT = re.compile(r"(#+|\|)(\s|$)|```")
_COUNT = re.compile(r"(?<=\S)( ?; ?[\d.,]{1,30}|[ ,]{1,20}[\d.]+)[,;]{0,20}$")
_LONGEST_PHRASE = 6
_LONG_LIST = 30


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """Read a file with one entry a line, such as queries.

    Args:
        path: The file.
        encoding: Its encoding, if it has no byte-order mark. The default is UTF-8.

    Returns:
        The lines that are not empty, trimmed.

    Raises:
        InputError: The file is empty or cannot be read.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("queries.txt").write_text("a dog\\n\\n a cat\\n")
        >>> read_lines("queries.txt")
        ['a dog', 'a cat']
    """
    found = [text for _, line in numbered_lines(path, encoding) if (text := line.strip())]
    if not found:
        raise InputError(f"{path} is empty. Give one entry a line.")
    return found


def read_words(path: PathLike, encoding: str | None = None) -> list[str]:
    """Read a word list, such as a lexicon or stop words.

    Args:
        path: One entry a line, or a table, which gives its ``word`` column or else its first that is not a number.
        encoding: That of text with no byte-order mark. The default is UTF-8.

    Returns:
        The distinct entries, in order. An entry may have several words.

    Raises:
        InputError: The file has no words or cannot be read.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("lexicon.txt").write_text("# desserts\\nice cream\\ncake\\n")
        >>> read_words("lexicon.txt")
        ['ice cream', 'cake']
    """
    with open_stream(path) as stream:
        is_text = not is_binary_table(stream)
    listed = read_lines(path, encoding) if is_text else _as_lines(path)
    listed = [line for line in listed if not _COMMENT.match(line)]
    kind = suffix(path)
    if kind == ".json":
        entries = _from_json(path, listed)
    elif not is_text or kind == ".jsonl" or (len(listed) > 1 and (kind in (".csv", ".tsv") or _mostly("\t", listed))):
        entries = _from_table(path, listed, encoding)
    else:
        entries = _from_list(path, listed)
    if entries and ends_in_total(entries[-1], _counts(listed)):
        entries.pop()
    words = [" ".join(unicodedata.normalize("NFC", entry).split()) for entry in entries]
    if not any(words):
        raise InputError(f"{path} holds no words. Give one entry a line.")
    return list(dict.fromkeys(filter(None, words)))


def _as_lines(path: PathLike) -> list[str]:
    """The rows of a workbook or of Parquet, with tabs between their cells."""
    rows = (record.loose or map(str, record.cells.values()) for record in read_table(path, lambda _: False))
    return ["\t".join(cells).strip() for cells in rows]


def _counts(listed: list[str]) -> Iterator[float]:
    """The numbers that end the lines of a frequency list."""
    for line in listed:
        cells = re.split(r'[\s;"]+' if re.search("[\t;]", line) else r'[\s,"]+', line.strip(',;"'))
        if (count := number(cells[-1])) is not None:
            yield count


def _mostly(pattern: str, listed: list[str]) -> bool:
    return 10 * sum(bool(re.search(pattern, line)) for line in listed) > 7 * len(listed)


def _from_json(path: PathLike, listed: list[str]) -> list[str]:
    entries = parse_json(str(path), 1, "\n".join(listed))
    if not isinstance(entries, list | dict):
        raise InputError(f'{path} is not a list of words. Give one such as ["dog", "cat"].')
    return [Record(str(path), f"entry {place}", {}, []).as_text(entry) for place, entry in enumerate(entries, 1)]


def _from_list(path: PathLike, listed: list[str]) -> list[str]:
    if len(listed) > 2 and all(map(_COUNT.search, listed[1:])) and _end_in_counts(path, listed):
        return [_COUNT.sub("", line) for line in listed if _COUNT.search(line) or not _names_words(line)]
    if _mostly(r"\w[,;\t]", listed):
        return [entry for line in listed for entry in re.split("[,;\t]", line)]
    if len(listed) == 1 and len(listed[0].split()) > _LONGEST_PHRASE:
        return listed[0].split()
    return [line.partition(" | ")[0] for line in listed]  # Snowball's stop lists explain their entries so.


def _end_in_counts(path: PathLike, listed: list[str]) -> bool:
    """Whether the numbers that end the lines are frequencies, and not part of names such as "phone 12"."""
    if _names_words(listed[0]) or not all(re.search(r"\S +[\d.]+$", line[-60:]) for line in listed[1:]):
        return True
    words, counts = [_COUNT.sub("", line) for line in listed], list(_counts(listed))
    falling, distinct = counts == sorted(counts, reverse=True), len(set(words)) >= 0.9 * len(words)
    if len(listed) > _LONG_LIST or not _COUNT.search(listed[0]):
        return len(listed) > _LONG_LIST and (falling or distinct)
    if distinct and not ends_in_total(words[-1], counts):
        are_counts = falling or not all(count.is_integer() for count in counts)
        reading = f"{words[0]!r} and its frequency" if are_counts else "one entry"
        warnings.warn(
            f'{path}: {listed[0]!r} is read as {reading}. To say otherwise, make the file a .csv with a "word" column.',
            stacklevel=4,
        )
        return are_counts
    return distinct


def _names_words(line: str) -> bool:
    return key(re.split("[ ,;]", line)[0]) in _WORD_COLUMNS


def _from_table(path: PathLike, listed: list[str], encoding: str | None) -> list[str]:
    if not any(re.search('[\t;,"]', line) for line in listed):
        return listed[1:] if key("".join(listed[:1])) in _WORD_COLUMNS else listed

    def is_header(names: list[str]) -> bool:
        return any(name in _WORD_COLUMNS for name in names) and all(number(name) is None for name in names)

    words = []
    for record in read_table(path, is_header, encoding=encoding):
        if (record.cells or not record.loose) and not record.column(_WORD_COLUMNS):
            raise record.error('there is no "word" key. Add one.')
        if record.loose and _COMMENT.match(record.loose[0]):
            continue
        cells = [record.text(*_WORD_COLUMNS)] if record.cells else record.loose
        words.append(next((cell for cell in cells if not cell.replace(".", "").isdigit()), cells[0]))
    return words
