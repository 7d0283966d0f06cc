"""Choose and quote a corpus's sentences."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from graphdsm.analysis.evidence.marking import Mark, Marker, closest, trimmed
from graphdsm.errors import StorageError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.bundles import BundleStore
from graphdsm.store.sentences import SentenceFile, Sentences

if TYPE_CHECKING:
    from pyroaring import BitMap

CANDIDATES = 6
"""How many sentences are read for each that is chosen."""
IDEAL_LENGTH = 110
_CLUTTER = re.compile(r"[\d,;:()\[\]{}<>|/\\=*_#@、，]")
_WHOLE = re.compile(r"""[.!?。！？।؟]["'”’“»«」』]*$""")


class Sentence(TypedDict):
    text: str
    source: str
    """Its file, and its document's name or row there."""
    columns: dict[str, str]
    """The document's other columns."""
    marks: list[list[int]]
    """For each place of a word: its first character, the one after its last, and 0 or 1 for which word it is."""


def sentence_file(net: BaseNetwork) -> SentenceFile | None:
    """Where the network's sentences should be. A database has none, but the folder that was loaded into it may."""
    if not net.manifest.sentences:
        return None
    if isinstance(net.store, BundleStore):
        return net.store.sentences
    from graphdsm.database.data_folders import served_folder

    folder = served_folder()
    return _beside(folder) if folder and _beside(folder).digest() == net.manifest.sentences else None


@lru_cache(4)
def _beside(folder: Path) -> SentenceFile:
    return SentenceFile.beside(folder)


@contextmanager
def quoting(net: BaseNetwork) -> Iterator[Quoter]:
    """The network's sentences. If they cannot be had, a ``StorageError`` says why, and how to make them again."""
    file = sentence_file(net)
    if not file and net.manifest.sentences:
        raise StorageError("Sentences are not in the database, but beside the network's folder. Give that folder.")
    if any(given.option == "text" and given.path for step in net.manifest.recipe.steps for given in step.inputs):
        cure = "To make the sentences file from the corpus, run `graphdsm add NET --sentences`."
    else:
        cure = "To make the sentences file, build the network again from its text."
    if not file:
        raise StorageError(f"The network was built without sentences. {cure}")
    try:
        with file.reading(net.manifest.sentences) as sentences:
            yield Quoter(net, sentences)
    except StorageError as error:
        raise StorageError(f"{error} {cure}") from error


class Quoter:
    """A network's sentences, by node id."""

    def __init__(self, net: BaseNetwork, sentences: Sentences, among: BitMap | None = None) -> None:
        self.net, self.sentences, self._among = net, sentences, among
        self._having: dict[int, BitMap] = {}

    def within(self, ranges: Iterable[tuple[int, int]]) -> Quoter:
        """A quoter of only those sentences whose numbers are in the ranges."""
        from pyroaring import BitMap

        among = BitMap()
        for start, stop in ranges:
            among.add_range(start, stop)
        return Quoter(self.net, self.sentences, among)

    def knows(self, id: int) -> bool:
        node = self.net.nodes[id]
        return (node.kind, node.lang) == ("word", self.net.manifest.lang) and node.name in self.sentences

    def having(self, id: int, *others: int) -> BitMap:
        """The numbers of the sentences that have all the words."""
        if id not in self._having:
            found = self.sentences.having(self.net.nodes.names[id] if self.knows(id) else "")
            self._having[id] = found if self._among is None else found & self._among
        return self._having[id] & self.having(*others) if others else self._having[id]

    def concordance(self, id: int, n: int) -> list[Sentence]:
        """n of a word's sentences at even steps through the corpus, so that they are a fair sample."""
        markers = self._markers([id])
        return [self._quote(number, *self._read(number, markers)) for number in spread(self.having(id), n)]

    def telling(self, ids: Sequence[int], n: int) -> list[Sentence]:
        """The n sentences that show the words together most plainly, from as many documents as can be."""
        markers = self._markers(ids)
        read = {number: self._read(number, markers) for number in spread(self.having(*ids), CANDIDATES * (n + 1))}
        best_first = sorted(read, key=lambda number: -plainness(*read[number], len(ids)))
        quotes = [self._quote(number, *read[number]) for number in best_first[: 2 * n]]
        return _varied(quotes)[:n]

    def in_company(self, id: int, company: Sequence[int], rivals: Sequence[int]) -> Sentence | None:
        """A plain sentence that has the word, with several of ``company`` and few of ``rivals``."""
        votes: Counter[int] = Counter()
        for other in company:
            votes.update(spread(self.having(id, other), 2000))
        if not votes:
            return None
        against = [self.having(id, other) for other in rivals]
        # Beyond three, more such words make a sentence a list and no clearer.
        support = {x: min(count, 3) - sum(x in found for found in against) for x, count in votes.most_common(100)}
        markers = self._markers([id])
        read = {number: self._read(number, markers) for number in sorted(support, key=lambda x: -support[x])[:24]}
        best = max(read, key=lambda number: support[number] + 2 * plainness(*read[number], 1))
        return self._quote(best, *read[best])

    def _markers(self, ids: Sequence[int]) -> list[Marker]:
        nodes, any_case = self.net.nodes, self.net.manifest.spelling.lower
        return [Marker([nodes.names[id], *nodes.properties(id).get("forms", ())], any_case) for id in ids]

    def _read(self, number: int, markers: Sequence[Marker]) -> tuple[str, list[Mark]]:
        return trimmed(*self.sentences.text(number), markers)

    def _quote(self, number: int, text: str, found: list[Mark]) -> Sentence:
        file, name, columns = self.sentences.document(number)
        source = f"{file}, {name}" if name else file
        return {"text": text, "source": source, "columns": columns, "marks": [list(mark) for mark in found]}


def spread(numbers: BitMap, n: int) -> list[int]:
    """Up to n of the numbers, at even steps."""
    total = len(numbers)
    return list(numbers) if total <= n else [numbers[(2 * step + 1) * total // (2 * n)] for step in range(n)]


def plainness(text: str, found: Sequence[Mark], words: int) -> float:
    """Higher for a whole sentence of moderate length, with little clutter, in which the words stand close."""
    start, stop = closest(found)
    unmarked = words - len({mark[2] for mark in found})
    whole = bool(_WHOLE.search(text)) and not text[0].islower()
    length = abs(math.log(max(len(text), 1) / IDEAL_LENGTH))
    clutter = len(_CLUTTER.findall(text)) / max(len(text), 1)
    return whole - length - 10 * clutter - min(stop - start, 200) / 100 - 3 * unmarked


def _varied(quotes: Sequence[Sentence]) -> list[Sentence]:
    """The same quotes, with each source's second after every source's first, and repeated texts last."""
    sources: Counter[str] = Counter()
    texts: Counter[str] = Counter()
    turns = []
    for quote in quotes:
        turns.append((texts[quote["text"]], sources[quote["source"]]))
        texts[quote["text"]] += 1
        sources[quote["source"]] += 1
    return [quotes[place] for place in sorted(range(len(quotes)), key=turns.__getitem__)]
