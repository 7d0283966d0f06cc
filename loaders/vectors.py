"""Word vectors: word2vec text and binary, GloVe and fastText's .vec."""

from __future__ import annotations

import re
import statistics
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import compress, takewhile
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import limits
from .archives import Archive, is_archive
from .arrays import check_size, load_rows, names_columns
from .errors import InputError
from .sheets import is_binary_table
from .streams import PathLike, Stream, open_stream, suffix, unchecked_blocks

Batch = tuple[list[str], np.ndarray, Sequence[int]]
"""Words, their vectors and their places in the file."""

_HEADER = re.compile(rb"[ \t]*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|$)")
_STRAY_VALUE = re.compile(rb" (-?\d\.\d{3,}(e.\d+)?|-\d\.\d+)$")
_MODELS = {
    b"\xba\x16\x4f\x2f": "a fastText model. Give its .vec file",
    b"\x80": "a Python pickle, which is never opened. In gensim, write it with save_word2vec_format",
    b"\x89HDF": "an HDF5 file. Write its words and vectors as text, a word and its numbers a line",
    b"SQLite format 3": "a database, as Magnitude's files are. Write it as text, a word and its numbers a line",
}
_BLOCK_BYTES = 8 * limits.MB
_LONGEST_WORD = 1000
_FEW_DIMENSIONS = 20
_FRACTION = re.compile(rb"\s*-?\d*[.,]\d+(e.\d+)?\s", re.IGNORECASE)
_NUMBER_CELL = re.compile(rb"[\s,;]-?\d[\d.,e+-]{0,30}([\s,;]|$)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_FEW_BAD_WORDS = 10
"""So many words that are not UTF-8 are always skipped, and more if they are under one in twenty."""


class Vectors(NamedTuple):
    """Distinct words with their float32 rows, and the words left out, each with the reason."""

    words: list[str]
    matrix: np.ndarray
    skipped: dict[str, str]


def read_vectors(path: PathLike) -> Vectors:
    """Read a file of word vectors, telling its form from its content.

    Args:
        path: word2vec's text or binary format, GloVe's, fastText's .vec, a table with a column of words, or a .npz.

    Returns:
        The keys as the file has them, their vectors, and the keys that were left out. Of a repeated key the first
        vector is kept.

    Raises:
        InputError: The file is cut off, has no words, is a list of edges, or is in another tool's own format.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("tiny.vec").write_text("2 2\\ncake 1 0\\nvoid 0 0\\n")
        >>> words, matrix, skipped = read_vectors("tiny.vec")
        >>> words, matrix.tolist(), skipped
        (['cake'], [[1.0, 0.0]], {'void': 'the vector is all zeros'})
    """
    if not is_archive(path):
        with open_stream(path) as stream:
            if not _is_table(stream):
                return _read(stream)
        names, matrix = load_rows(path)
        if names is None:
            raise _no_words(path)
        return _collect(path, iter([(names, matrix, range(1, len(names) + 1))]), "row", None)
    with closing(Archive(path)) as archive:
        files = [name for name in archive.sizes if suffix(name) in (".vec", ".txt", ".bin")]
        if len(files) != 1:
            raise InputError(f"{path} holds {len(files)} files of vectors. Unpack it and name the one to use.")
        with archive.open_stream(files[0]) as stream:
            return _read(stream)


def _is_table(stream: Stream) -> bool:
    """Whether the file has column names, quotes or another separator than white space, or is NumPy's."""
    if suffix(stream.name) in (".csv", ".npz", ".npy", ".jsonl") or is_binary_table(stream):
        return True
    if stream.peek(6).startswith((b"\x93NUMPY", b"PK\x03\x04")):
        return True
    stream.start_text()
    rows = stream.peek(1 << 20).splitlines()[:3]
    if len(rows) < 2 or b"\0" in rows[0] or stream.peek(20).startswith(tuple(_MODELS)):
        return False
    first = rows[0].decode(errors="replace").replace('"', "").strip(" ")
    if names_columns(re.split(" *[\t,;] *| +", first)):
        return True
    has_titles = not _count_numbers(rows[0]) and any(map(_NUMBER_CELL.search, rows[1:]))
    return has_titles or all(re.match(rb'"[^"]+"\s', row) for row in rows)


def _no_words(path: PathLike) -> InputError:
    return InputError(
        f"{path} has numbers but no words. Start each row with its word. The Embedding Projector keeps the words in "
        "metadata.tsv, and spaCy in its vocabulary."
    )


def _read(stream: Stream) -> Vectors:
    stream.start_text()
    head = stream.peek(1 << 16)
    for magic, kind in _MODELS.items():
        if head.startswith(magic):
            raise InputError(f"{stream.name} is {kind}.")
    if not (header := _HEADER.match(head)):
        if b"\0" in head[:1024] and not _count_numbers(head.splitlines()[0]):
            raise InputError(
                f"{stream.name} is binary, but not in word2vec's format. Save a word and its numbers a line."
            )
        rows = [row for row in head.splitlines()[:20] if row.strip()]
        if rows and all(map(_FRACTION.match, rows)):
            raise _no_words(stream.name)
        return _collect(stream.name, _text_batches(stream, 0), "line", None)
    promised, dimensions = map(int, header.groups())
    check_size(stream.name, promised, dimensions)
    if not dimensions:
        raise InputError(f"{stream.name}, line 1: the vectors have 0 dimensions. Mend the header.")
    if _is_binary(head[header.end() :], dimensions):
        stream.read(header.end())
        return _collect(stream.name, _binary_batches(stream, dimensions), "entry", promised)
    return _collect(stream.name, _text_batches(stream, dimensions), "line", promised)


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether the first word is followed by raw floats rather than by digits."""
    if _count_numbers(next(filter(None, body.splitlines()), b"")) >= min(dimensions, 2):
        return False
    return bool(re.search(rb"[\x00-\x08\x0e-\x1f\x80-\xff]", body.partition(b" ")[2][: 4 * dimensions]))


def _collect(path: PathLike, batches: Iterator[Batch], unit: str, promised: int | None) -> Vectors:
    words: dict[str, None] = {}
    skipped: dict[str, str] = {}
    repeats: list[str] = []
    undecoded: list[int] = []
    data, found = bytearray(), 0
    for names, matrix, places in batches:
        found += len(names)
        check_size(path, found, matrix.shape[1])
        largest = np.abs(matrix).max(axis=1)
        finite = np.isfinite(largest)
        keep: list[bool] = (finite & (largest > 0)).tolist()
        for row, word in enumerate(names):
            if word in words:
                repeats.append(f"{word!r} at {unit} {places[row]}")
                keep[row] = False
            elif not word.isascii() and _UNDECODED.search(word):
                undecoded.append(places[row])
                shown = word.encode(errors="surrogateescape").decode(errors="backslashreplace")
                skipped[shown], keep[row] = f"the word at {unit} {places[row]} is not UTF-8", False
            elif not word.strip():
                skipped[word], keep[row] = "the word is only white space", False
            elif keep[row]:
                words[word] = None
            else:
                skipped[word] = "the vector is all zeros" if finite[row] else "the vector has NaN or infinite values"
        if len(undecoded) > max(_FEW_BAD_WORDS, found / 20):
            raise InputError(
                f"{path}, {unit} {undecoded[0]}: this and {len(undecoded) - 1:,} more words are not UTF-8. "
                "Save the file as UTF-8, or download it again."
            )
        data += np.ascontiguousarray(matrix if all(keep) else matrix[keep]).data
    if promised is not None and found != promised:
        cure = "It is probably cut off: download it again" if found < promised else "Mend the first line"
        raise InputError(f"{path}: {promised:,} words promised, {found:,} found. {cure}.")
    if not words:
        raise InputError(f"{path} holds no usable vectors. Each line needs a word and its numbers.")
    if _is_edge_list(list(words), len(data) // (4 * len(words)), len(repeats)):
        raise InputError(
            f"{path} looks like a list of edges, not word vectors. Give cues, responses and strengths with "
            "--edges LAYER=FILE, and words' norms with --properties FILE."
        )
    if repeats:
        more = f" and {len(repeats) - 3:,} more" if len(repeats) > 3 else ""
        warnings.warn(f"{path} repeats {', '.join(repeats[:3])}{more}. The first vector is kept.", stacklevel=4)
    skipped = {word: reason for word, reason in skipped.items() if word not in words}
    return Vectors(list(words), np.frombuffer(data, np.float32).reshape(len(words), -1), skipped)


def _is_edge_list(keys: list[str], dimensions: int, repeats: int) -> bool:
    """Read as vectors, a row's key is its cue, which comes again and again, or else its cue and its response."""
    if dimensions > _FEW_DIMENSIONS:
        return False
    cues = [key.partition(" ")[0] for key in keys if " " in key]
    all_pairs = len(cues) == len(keys) > 1
    if dimensions == 1:  # Every cosine would be 1 or -1.
        return len(keys) > 2 or all_pairs or repeats > 0
    return repeats > max(len(keys), 2) or (all_pairs and 2 * len(set(cues)) <= len(cues))


def _text_batches(stream: Stream, dimensions: int) -> Iterator[Batch]:
    """``dimensions`` is 0 for a file with no header."""
    header = bool(dimensions)
    for first, block in unchecked_blocks(stream, _BLOCK_BYTES):
        rows = [row.rstrip() for row in block.replace(b"\t", b" ").split(b"\n")]
        if header and first == 1:
            rows[0] = b""
        places = list(compress(range(first, first + len(rows)), rows))
        if not (rows := list(filter(None, rows))):
            continue
        if not dimensions:
            counts = [_count_numbers(row) for row in rows[:20]]
            if len(rows) > 1 and not counts[0] and re.match(rb"(?i)(word|name|token)? ", rows[0]):  # Column names
                del rows[0], places[0], counts[0]
            dimensions = statistics.mode(counts)
            check_size(stream.name, 0, dimensions)
            if not dimensions:
                raise InputError(f"{stream.name}, line {places[0]}: expected a word and its numbers, between spaces.")
        yield *_parse(stream.name, rows, places, dimensions), places


def _parse(path: str, rows: list[bytes], places: list[int], dimensions: int) -> tuple[list[str], np.ndarray]:
    import polars as pl

    words, values, numbered = [], [], 0
    for row, line in zip(rows, places):
        word, _, numbers = row.partition(b" ")
        if numbers.count(b" ") != dimensions - 1:
            word, *fields = (b"_" + row).rsplit(None, dimensions)
            word, numbers = word[1:].strip(), b" ".join(fields)
            numbered += b" " in word and _is_number(word.rpartition(b" ")[2])
            if len(fields) < dimensions or _STRAY_VALUE.search(word) or numbered > max(1, 0.9 * len(rows)):
                raise _bad_row(path, line, dimensions)
        words.append(word.decode(errors="surrogateescape"))
        values.append(numbers)
    try:
        schema = dict.fromkeys(map(str, range(dimensions)), pl.Float32)
        frame = pl.read_csv(b"\n".join(values), has_header=False, separator=" ", quote_char=None, schema=schema)
        if frame.height == len(rows) and not any(frame.null_count().row(0)):
            return words, frame.to_numpy(order="c")
    except pl.exceptions.PolarsError:
        pass
    matrix = np.empty((len(rows), dimensions), np.float32)
    for position, numbers in enumerate(values):
        if not all(map(_is_number, fields := numbers.split(b" "))):
            raise _bad_row(path, places[position], dimensions)
        with np.errstate(over="ignore"):
            matrix[position] = [float(field) for field in fields]
    return words, matrix


def _bad_row(path: str, line: int, dimensions: int) -> InputError:
    return InputError(
        f"{path}, line {line}: expected a word and {dimensions} numbers with decimal points. "
        "Mend the line, or download the file again."
    )


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _count_numbers(row: bytes) -> int:
    fields = row.rsplit(None, limits.VECTOR_DIMENSIONS + 1)
    return sum(1 for _ in takewhile(_is_number, reversed(fields[1:])))


def _binary_batches(stream: Stream, dimensions: int) -> Iterator[Batch]:
    width, done, data = 4 * dimensions, 0, b""
    entries = re.compile(rb"([^ ]{0,%d}+ ).{%d}|.+" % (_LONGEST_WORD, width), re.DOTALL)
    while piece := stream.read(limits.MB):
        data += piece
        heads = list(filter(None, entries.findall(data)))
        ends = np.cumsum([0, *map(len, heads)]) + width * np.arange(len(heads) + 1)
        words = b"".join(heads).decode(errors="surrogateescape").replace("\n", "").split(" ")[:-1]
        if words:
            rows = sliding_window_view(np.frombuffer(data, np.uint8), width)[ends[1:] - width]
            yield words, rows.view("<f4").astype(np.float32, copy=False), range(done + 1, done + len(words) + 1)
        done, data = done + len(words), data[ends[-1] :]
        if len(data) > _LONGEST_WORD + width:
            raise InputError(f"{stream.name}, entry {done + 1}: the word has no end. Download the file again.")
