"""The sentences file: a corpus's sentences as written, with their documents and an index of their words.

After its header, the file is a run of pieces, each a Zstandard frame with a checksum. The last piece lists where the
others start, and the one before it says, in JSON, what they hold. Sentences are numbered from 0, and every set of them
is a Roaring bitmap. A network's manifest records the digest in the header, so no other file is ever taken for its own.
"""

from __future__ import annotations

import io
import json
import os
import struct
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import numpy as np

from graphdsm._runtime.paths import Location
from graphdsm.errors import StorageError

if TYPE_CHECKING:
    from pyroaring import BitMap

SUFFIX = ".sentences"
MAGIC = b"graphdsm sentences "
VERSION = 1
HEADER = struct.Struct(f"<{len(MAGIC)}sB16sQ")
"""The magic words, the version, the digest of the content, and where the last piece starts."""


class Document(NamedTuple):
    file: str
    name: str
    """Its title or id, or else its row number, or else ""."""
    columns: dict[str, str]


class Table(NamedTuple):
    """Lines of text, kept a few kilobytes to a piece. A line belongs to one sentence, or to several in a row."""

    first_piece: int
    line_starts: BitMap
    """The first sentence of each line."""
    block_starts: BitMap
    """The first line of each piece."""


class Sentences:
    """What a sentences file holds. Get it from ``SentenceFile.reading``."""

    def __init__(self, file: IO[bytes], index_start: int) -> None:
        from zstandard import ZstdCompressionDict, ZstdDecompressor

        self.file, self._plain = file, ZstdDecompressor()
        file.seek(index_start)
        self._offsets = np.frombuffer(self._plain.decompress(file.read()), "<u8")
        contents = json.loads(self._piece(len(self._offsets) - 2))
        self.count: int = contents["sentences"]
        self._words = {word: piece for piece, word in enumerate(contents["words"], contents["first_word"])}
        self._token_pieces: list[int] = contents["tokens"]
        self._with_dictionary = ZstdDecompressor(ZstdCompressionDict(self._piece(contents["dictionary"])))
        self._text, self._documents = (
            Table(table["first"], self._bitmap(table["line_starts"]), self._bitmap(table["block_starts"]))
            for table in (contents["text"], contents["documents"])
        )

    def __contains__(self, word: str) -> bool:
        return word in self._words

    def having(self, word: str, *others: str) -> BitMap:
        """The sentences that have all the words. A word that is not indexed is in none."""
        from pyroaring import BitMap

        found = self._bitmap(self._words[word]) if word in self._words else BitMap()
        return found & self.having(*others) if others else found

    @property
    def words(self) -> list[str]:
        return list(self._words)

    def tokens(self, words: Sequence[str]) -> np.ndarray:
        """The whole corpus as places among ``words``, with -2 for any other word and -1 after each sentence."""
        place = {word: number for number, word in enumerate(words)}
        table = np.array([*(place.get(word, -2) for word in self._words), -2, -1], np.int32)
        planes = (np.frombuffer(self._piece(piece), np.uint8).reshape(4, -1) for piece in self._token_pieces)
        return np.concatenate([table.take(np.ascontiguousarray(x.T).view("<u4").ravel()) for x in planes])

    def text(self, sentence: int) -> tuple[str, int]:
        """The stretch of text that holds a sentence, and how many sentences come before it there.

        Stretches end at white space, so in a script without spaces one may hold many sentences.
        """
        line = self._text.line_starts.rank(sentence) - 1
        return self._line(self._text, line).decode().strip(), sentence - self._text.line_starts[line]

    def document(self, sentence: int) -> Document:
        return Document(*json.loads(self._line(self._documents, self._documents.line_starts.rank(sentence) - 1)))

    def documents(self) -> Iterator[tuple[Document, range]]:
        """Each document that has any sentence, with the numbers of its sentences."""
        table = self._documents
        pieces = range(table.first_piece, table.first_piece + len(table.block_starts))
        lines = (line for piece in pieces for line in self._piece(piece, self._with_dictionary).split(b"\n"))
        starts = [*table.line_starts, self.count]
        for line, start, stop in zip(lines, starts, starts[1:]):
            yield Document(*json.loads(line)), range(start, stop)

    def _line(self, table: Table, line: int) -> bytes:
        block = table.block_starts.rank(line) - 1
        place = line - table.block_starts[block]
        return self._piece(table.first_piece + block, self._with_dictionary).split(b"\n", place + 1)[place]

    def _bitmap(self, piece: int) -> BitMap:
        from pyroaring import BitMap

        return BitMap.deserialize(self._piece(piece))

    def _piece(self, number: int, decompressor: Any = None) -> bytes:
        start, stop = self._offsets[number : number + 2].tolist()
        self.file.seek(start)
        return (decompressor or self._plain).decompress(self.file.read(stop - start))


class SentenceFile:
    """A file that is opened for each reading, or the temporary one of a network that has not been saved."""

    def __init__(self, place: Path | IO[bytes]) -> None:
        self.place, self._lock = place, threading.RLock()
        self._known: dict[bytes, Sentences] = {}
        if not isinstance(place, Path):
            weakref.finalize(self, place.close)

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.place, Path):
            return SentenceFile, (self.place,)
        with self.opened() as file:
            return SentenceFile, (io.BytesIO(file.read()),)

    @classmethod
    def beside(cls, folder: Location) -> SentenceFile:
        return cls(sentences_path(folder))

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """The file at its start, for one thread at a time."""
        with self._lock:
            if isinstance(self.place, Path):
                with self.place.open("rb", buffering=0) as file:
                    yield file
            else:
                self.place.seek(0)
                yield self.place

    def digest(self) -> str | None:
        """That of its content; None if there is no sentences file here."""
        with suppress(OSError, struct.error), self.opened() as file:
            magic, _, digest, _ = HEADER.unpack(file.read(HEADER.size))
            return digest.decode(errors="replace") if magic == MAGIC else None
        return None

    @contextmanager
    def reading(self, digest: str) -> Iterator[Sentences]:
        """Its content, if that has the digest. Anything else is a ``StorageError``."""
        from zstandard import ZstdError

        try:
            with self.opened() as file:
                header = file.read(HEADER.size)
                magic, version, found, index_start = HEADER.unpack(header)
                if magic == MAGIC and version > VERSION:
                    raise StorageError(f"{self.place} was written by a later release of graphdsm.")
                if (magic, found) != (MAGIC, digest.encode()):
                    raise StorageError(f"{self.place} does not belong to this build of the network.")
                if header not in self._known:
                    self._known = {header: Sentences(file, index_start)}
                self._known[header].file = file
                yield self._known[header]
        except FileNotFoundError:
            raise StorageError(f"{self.place} is missing.") from None
        except OSError as error:
            raise StorageError(f"{self.place} cannot be read ({error.strerror}).") from error
        except (ZstdError, struct.error, OverflowError) as error:
            raise StorageError(f"{self.place} is truncated or was altered.") from error


def sentences_path(folder: Location) -> Path:
    return Path(f"{Path(folder).expanduser().resolve()}{SUFFIX}")


def check_replaceable(folder: Location) -> None:
    """Refuse to write a network's sentences over something else, or where they cannot be written."""
    path = sentences_path(folder)
    if path.parent.exists() and not os.access(path.parent, os.W_OK):
        raise StorageError(
            f"The network's sentences go to {path}, but {path.parent} cannot be written. "
            "Choose another place for the network, or build with --no-sentences."
        )
    if path.exists() and not (path.is_file() and SentenceFile(path).digest()):
        raise StorageError(
            f"The network's sentences go to {path}, but that is something else, so it is never replaced. "
            "Move it, choose another name for the network, or build with --no-sentences."
        )


@contextmanager
def saved_beside(folder: Location, source: SentenceFile | None, digest: str, earlier: str) -> Iterator[None]:
    """Write sentences to a draft, which takes its place beside the folder once the block has saved that.

    ``digest`` is that of the new network's sentences, and ``earlier`` that of the network which it replaces.
    """
    import shutil

    from graphdsm._runtime.outputs import replacing

    path = sentences_path(folder)
    present = SentenceFile(path).digest()
    # A file that is there already may be damaged, so one that was just made takes its place even if they are equal.
    if source and source.place != path and source.digest() == digest:
        check_replaceable(folder)
        with replacing(path, force=True) as draft:
            with source.opened() as file, draft.open("wb") as copy:
                shutil.copyfileobj(file, copy, 1 << 20)
            yield
    else:
        yield
        if present == earlier != digest:
            path.unlink()
