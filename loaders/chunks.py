"""A corpus as every format gives it: chunks of text, with the documents that they hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from .tables import key

if TYPE_CHECKING:
    import polars as pl


class Passage(NamedTuple):
    """A document, or its part in one chunk. A document that goes on in the next chunk repeats its ``number``.

    Attributes:
        start: The byte offset in ``Chunk.text``, which is always the start of a line.
        number: Counts documents through the whole corpus, from 0.
        file: The file's name, relative to the folder or archive that was given.
        name: The document's own title or id, or else its row number, or else "".
        columns: Its other columns or attributes.
    """

    start: int
    number: int
    file: str
    name: str
    columns: Mapping[str, str]


@dataclass
class Passages(Sequence[Passage]):
    """A chunk's passages, held as one list for each field of ``Passage``. A column that a passage lacks has None."""

    starts: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    columns: dict[str, list[str | None]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        columns = {name: value for name, values in self.columns.items() if (value := values[index]) is not None}
        return Passage(self.starts[index], self.numbers[index], self.files[index], self.names[index], columns)

    def column(self, name: str) -> list[str | None]:
        """Each passage's value in a column.

        Args:
            name: The column's name. Letter case, spaces and punctuation do not count.

        Returns:
            One value a passage, or None where it has no such column.

        Examples:
            >>> Passages([0], [0], ["speeches.csv"], ["1"], {"Year": ["1790"]}).column("year")
            ['1790']
        """
        matching = [values for own, values in self.columns.items() if key(own) == key(name)]
        if len(matching) < 2:
            return matching[0] if matching else [None] * len(self)
        return [next((value for value in row if value is not None), None) for row in zip(*matching)]


class Chunk(NamedTuple):
    """Some megabytes of a corpus.

    Attributes:
        text: Valid UTF-8 in whole lines. A line's end always ends a sentence.
        passages: The documents in the text, in order. The first starts at 0.
        tokens: Only for annotated corpora, whose ``text`` has one sentence a line. It has a row for each token,
            punctuation included: ``line`` (from 0 in this chunk), ``form``, and ``lemma`` and ``pos``, which are null
            where the corpus has none. Annotated and plain text never share a chunk.
    """

    text: bytes
    passages: Passages
    tokens: pl.DataFrame | None = None


class Piece(NamedTuple):
    """What a format's reader gives at a time: lines of text, and the documents that start in them.

    Text before the first of ``starts`` goes on with the file's last document.
    """

    text: bytes
    starts: Sequence[int] = ()
    names: Sequence[str] = ()
    columns: Mapping[str, Sequence[str | None]] = {}
    tokens: pl.DataFrame | None = None


class Chunker:
    """Gathers the pieces of files into chunks of about ``size`` bytes, and numbers their documents."""

    def __init__(self, size: int, first_number: int = 0) -> None:
        self._size = size
        self._documents = first_number
        self._clear()

    def add_file(self, file: str, pieces: Iterator[Piece]) -> Iterator[Chunk]:
        current: Passage | None = None
        for piece in pieces:
            if not piece.text and not piece.starts:
                continue
            if self._texts and (piece.tokens is None) == bool(self._tokens):
                yield from self.flush()
            if not piece.starts or piece.starts[0]:
                if current is None:
                    self._add_documents(file, Piece(b"", [0], [""]))
                elif not self._passages:
                    self._documents -= 1
                    columns = {name: [value] for name, value in current.columns.items()}
                    self._add_documents(file, Piece(b"", [0], [current.name], columns))
            self._add_documents(file, piece)
            self._add_text(piece)
            current = self._passages[-1]
            if self._bytes >= 0.75 * self._size:
                yield from self.flush()

    def flush(self) -> Iterator[Chunk]:
        text, passages, tokens = b"".join(self._texts), self._passages, None
        if self._tokens:
            import polars as pl

            tokens = pl.concat(self._tokens)
        self._clear()
        if text:
            yield Chunk(text, passages, tokens)

    def _clear(self) -> None:
        self._texts: list[bytes] = []
        self._tokens: list[pl.DataFrame] = []
        self._passages = Passages()
        self._bytes = self._lines = 0

    def _add_documents(self, file: str, piece: Piece) -> None:
        passages, before, count = self._passages, len(self._passages), len(piece.starts)
        passages.starts += [self._bytes + start for start in piece.starts]
        passages.numbers += range(self._documents, self._documents + count)
        passages.files += [file] * count
        passages.names += piece.names
        for name in piece.columns:
            if name not in passages.columns:
                passages.columns[name] = [None] * before
        for name, values in passages.columns.items():
            values += piece.columns.get(name, [None] * count)
        self._documents += count

    def _add_text(self, piece: Piece) -> None:
        if piece.tokens is not None:
            self._tokens.append(piece.tokens.with_columns(piece.tokens["line"] + self._lines))
            self._lines += piece.text.count(b"\n")
        self._texts.append(piece.text)
        self._bytes += len(piece.text)
