"""Write a corpus's sentences file, whose format ``store.sentences`` describes."""

from __future__ import annotations

import json
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import xxhash
from pyroaring import BitMap
from scipy.sparse import csr_array
from zstandard import ZstdCompressionDict, ZstdCompressor, ZstdError, train_dictionary

from graphdsm._runtime.progress import progress
from graphdsm._runtime.workers import LOCAL
from graphdsm.errors import StorageError
from graphdsm.features.text.corpus import Corpus, Part
from graphdsm.features.text.lookup import looked_up
from graphdsm.features.text.phrases import STOP
from graphdsm.store.sentences import HEADER, MAGIC, VERSION, SentenceFile

BLOCK_BYTES = 4096
"""Reading a sentence unpacks this much. A dictionary of the corpus's common strings lets so little compress well."""
DICTIONARY_BYTES = 1 << 18
SAMPLE_BYTES = 1 << 23
IN_MEMORY_BYTES = 1 << 24


class _Lines(NamedTuple):
    """A part's share of a table. Sentences and lines count from the part's first."""

    line_starts: np.ndarray
    block_starts: np.ndarray
    blocks: list[bytes]


class _Indexed(NamedTuple):
    digest: bytes
    text: _Lines
    documents: _Lines
    occurrences: Any
    """A CSC matrix of sentences by indexed words."""
    tokens: bytes


class _Table:
    """Gathers the numbering of a table's lines from part after part."""

    def __init__(self) -> None:
        self.line_starts, self.block_starts = BitMap(), BitMap()

    def add(self, lines: _Lines, first_sentence: int) -> None:
        self.block_starts.update(_array(lines.block_starts + len(self.line_starts)))
        self.line_starts.update(_array(lines.line_starts + first_sentence))


class _Pieces:
    """Appends pieces to the file, and gives their numbers."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.offsets, self._compressor = file, [HEADER.size], ZstdCompressor(1, write_checksum=True)
        file.write(bytes(HEADER.size))

    def add_frames(self, frames: Iterable[bytes]) -> int:
        first = len(self.offsets) - 1
        for frame in frames:
            self.offsets.append(self.offsets[-1] + self.file.write(frame))
        return first

    def add(self, content: bytes) -> int:
        return self.add_frames([self._compressor.compress(content)])

    def add_bitmap(self, bitmap: BitMap) -> int:
        bitmap.run_optimize()
        return self.add(bitmap.serialize())

    def add_table(self, table: _Table, first: int) -> dict[str, int]:
        starts = {"line_starts": table.line_starts, "block_starts": table.block_starts}
        return {"first": first} | {name: self.add_bitmap(bitmap) for name, bitmap in starts.items()}

    def finish(self, contents: dict[str, Any], digest: str) -> None:
        self.add(json.dumps(contents).encode())
        index_start = self.offsets[-1]
        self.add(np.array(self.offsets, "<u8").tobytes())
        self.file.seek(0)
        self.file.write(HEADER.pack(MAGIC, VERSION, digest.encode(), index_start))
        self.file.flush()


def write_sentences(corpus: Corpus, words: np.ndarray, scratch: Path) -> tuple[SentenceFile, str]:
    """A temporary sentences file that indexes the corpus's ``words``, and its digest. It has no name on the disk."""
    file = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(scratch))  # noqa: SIM115
    try:
        return SentenceFile(file), _write(_Pieces(file), corpus, words)
    except OSError as error:
        raise StorageError(
            f"Cannot write to {scratch}: {error.strerror}. Make room there, or build with --no-sentences."
        ) from error


def _write(pieces: _Pieces, corpus: Corpus, words: np.ndarray) -> str:
    names = [corpus.words[id] for id in words.tolist()]
    columns = np.full(len(corpus.words) + 1, len(words), np.int32)
    columns[words] = np.arange(len(words))
    dictionary, digest = _dictionary(corpus.parts), xxhash.xxh3_64(json.dumps(names).encode())
    text, documents, having = _Table(), _Table(), [BitMap() for _ in names]
    document_blocks: list[bytes] = []
    token_blocks: list[bytes] = []
    sentences = 0
    work = partial(_index, columns, len(words), dictionary)
    for part in progress(LOCAL.map(work, _continuing(corpus.parts)), "Keeping sentences", len(corpus.parts)):
        digest.update(part.digest)
        text.add(part.text, sentences)
        pieces.add_frames(part.text.blocks)
        documents.add(part.documents, sentences)
        document_blocks += part.documents.blocks
        token_blocks.append(part.tokens)
        numbers = _array(part.occurrences.indices + sentences)
        for bitmap, (start, stop) in zip(having, pairwise(part.occurrences.indptr.tolist())):
            if start < stop:
                bitmap.update(numbers[start:stop])
        sentences += part.occurrences.shape[0]
    contents = {
        "sentences": sentences,
        "text": pieces.add_table(text, 0),
        "documents": pieces.add_table(documents, pieces.add_frames(document_blocks)),
        "dictionary": pieces.add(dictionary),
        "words": names,
        "tokens": [pieces.add_frames([block]) for block in token_blocks],
        "first_word": min([pieces.add_bitmap(bitmap) for bitmap in having], default=0),
    }
    pieces.finish(contents, digest.hexdigest())
    return digest.hexdigest()


def _continuing(parts: Sequence[Part]) -> Iterator[tuple[Part, bool]]:
    """Each part, and whether its first document is one of which an earlier part had sentences."""
    last = None
    for part in parts:
        documents = [(part.passages.numbers[i], part.passages.files[i]) for i in _first_and_last(part)]
        yield part, documents[:1] == [last]
        last = documents[-1] if documents else last


def _first_and_last(part: Part) -> list[int]:
    passages = part.sentence_passages()
    return passages[[0, -1]].tolist() if len(passages) else []


def _index(columns: np.ndarray, words: int, dictionary: bytes, item: tuple[Part, bool]) -> _Indexed:
    part, continues = item
    compressor = ZstdCompressor(3, ZstdCompressionDict(dictionary), write_checksum=True, write_dict_id=False)
    ids, (line_starts, lines) = part.ids(), _stretches(part)
    document_starts, documents = _documents(part, continues)
    ends = np.append(0, np.flatnonzero(ids == STOP) + 1).astype(np.int32)
    indexed = looked_up(columns, ids)
    occurrences = csr_array((np.ones(len(ids), bool), indexed, ends), (len(ends) - 1, words + 1))
    digest = xxhash.xxh3_64(occurrences.indices)
    for content in (ends, line_starts, document_starts):
        digest.update(content.astype(np.int64).data)
    text, sources = (
        _packed(line_starts, lines, compressor, digest),
        _packed(document_starts, documents, compressor, digest),
    )
    # The first bytes of all numbers, then the second and so on, compress better than whole numbers do.
    tokens = np.where(ids == STOP, words + 1, indexed).astype("<u4").view(np.uint8).reshape(-1, 4).T
    packed = ZstdCompressor(1, write_checksum=True).compress(tokens.tobytes())
    return _Indexed(digest.digest(), text, sources, occurrences.tocsc(), packed)


def _stretches(part: Part) -> tuple[np.ndarray, list[bytes]]:
    """The first sentence of each stretch of text, and the stretches. Sentences whose spans overlap share one."""
    (starts, stops), written = part.spans().T, part.written().replace(b"\n", b" ")
    firsts = np.flatnonzero(starts >= np.append(0, stops[:-1]))
    lasts = np.append(firsts[1:], len(starts))[: len(firsts)] - 1
    return firsts, [written[start:stop] for start, stop in zip(starts[firsts].tolist(), stops[lasts].tolist())]


def _documents(part: Part, continues: bool) -> tuple[np.ndarray, list[bytes]]:
    """The first sentence of each document that begins in the part, and its file, name and columns in JSON."""
    passages, firsts = np.unique(part.sentence_passages(), return_index=True)
    skip = int(continues)
    described = (part.passages[index] for index in passages[skip:].tolist())
    return firsts[skip:], [json.dumps([x.file, x.name, x.columns]).encode() for x in described]


def _packed(line_starts: np.ndarray, lines: list[bytes], compressor: ZstdCompressor, digest: Any) -> _Lines:
    sizes = np.fromiter(map(len, lines), np.int64, len(lines))
    block_starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // BLOCK_BYTES, prepend=-1))
    blocks = []
    for start, stop in pairwise([*block_starts.tolist(), len(lines)]):
        block = b"\n".join(lines[start:stop])
        digest.update(block)
        blocks.append(compressor.compress(block))
    return _Lines(line_starts, block_starts, blocks)


def _dictionary(parts: Sequence[Part]) -> bytes:
    """Common strings, learnt from blocks throughout the text. A small text has too few to learn from."""
    samples: list[Any] = []
    for part in parts[:: len(parts) // 8 + 1]:
        written = part.written()
        step = max(BLOCK_BYTES, len(written) * min(len(parts), 8) * BLOCK_BYTES // SAMPLE_BYTES)
        samples += [written[start : start + BLOCK_BYTES] for start in range(0, len(written), step)]
    size = min(DICTIONARY_BYTES, len(samples) * BLOCK_BYTES // 30)
    try:
        return train_dictionary(size, samples, k=200, d=8).as_bytes() if len(samples) >= 50 else b""
    except ZstdError:
        return b""


def _array(numbers: np.ndarray) -> array[int]:
    """The form in which a bitmap takes many numbers at once."""
    return array("I", numbers.astype(np.uint32).tobytes())
