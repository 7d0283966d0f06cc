"""What tagged pictures and tagged sounds have in common: collections of files, and the words that tag each file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from graphdsm._runtime.paths import Location, is_path
from graphdsm.building.request import Request
from graphdsm.building.sources.base import Source, skipped, word_ids
from graphdsm.core.recipe import flag
from graphdsm.core.rows import is_frame, rows_of
from graphdsm.errors import InputError
from graphdsm.loaders import Pictures, Sounds, read_tags
from graphdsm.store.base import BaseNetwork

LOOK_BYTES = 512


class TaggedSource(Source):
    """Reads the tags at once, and only later the files that a word of the network tags.

    Its two ``options`` give the files and their tags.
    """

    collection: ClassVar[type[Pictures | Sounds]]

    @classmethod
    def check(cls, request: Request) -> None:
        if len(request.given(cls.options)) == 1:
            both = " and ".join(map(flag, cls.options))
            raise InputError(f"{cls.collection.noun.capitalize()}s need both {both}.")

    def read(self, requests: Sequence[Request]) -> None:
        names = self.build.names
        self.files = _Collections()
        self.missing: dict[str, str] = {}
        tagged: dict[str, set[str]] = {}
        self.untagged: set[str] = set()
        for request in requests:
            location, tags = (getattr(request, option) for option in self.options)
            place = self._open(location)
            if tags is None:
                self.untagged.update(self.files.names_in(place))
                continue
            for name, forms in self._tagged(place, self._tag_table(tags, request.encoding)):
                tagged.setdefault(name, set()).update(forms)
        counts = Counter(form for forms in tagged.values() for form in sorted(forms))
        self.words = sorted(set(names.meet(counts)))
        self.vocabularies = [set(self.words)] if self.words or not self.untagged else []
        self.tagged = {name: {names[form] for form in forms} for name, forms in tagged.items()}

    def _tagged(self, place: Path, table: Mapping[str, str | Sequence[str]]) -> list[tuple[str, list[str]]]:
        """Each of one collection's tagged files, with the forms in its tags."""
        build, noun = self.build, self.collection.noun
        texts = ["\n".join([text] if isinstance(text, str) else text) for text in table.values()]
        phrases = sorted(x for x in (*build.names.words, *build.names.word_of) if " " in x)
        found = []
        for name, forms in zip(table, build.tokenizer.with_phrases(phrases).lists(texts)):
            if (member := self.files.find(place, name)) is None:
                self.missing[name] = f"it is in the tags but not among the {noun}s"
            else:
                found.append((member, forms))
        if not found:
            example = f" The tags name {next(iter(table))!r}." if table else ""
            raise InputError(f"None of the tagged {noun}s is among the {noun}s given.{example} Check the names.")
        return found

    def _open(self, location: Location) -> Path:
        """Open a collection, unless an earlier call has, and give the place by which ``files`` knows it."""
        place = Path(location).expanduser().resolve()
        if place not in self.files.opened:
            files = self.collection(location)
            self.build.stack.callback(files.close)
            self.files.add(place, files)
        return place

    def _tag_table(self, given: Any, encoding: str | None) -> Mapping[str, str | Sequence[str]]:
        """Each file's tags, from a file, a dict, or rows or a frame of a name and its tags."""
        if is_path(given):
            lang, suffixes = self.build.tokenizer.lang, self.collection.suffixes
            return read_tags(given, lang, encoding=encoding or "utf-8", suffixes=suffixes)
        if isinstance(given, Mapping):
            return given
        table: dict[str, list[str]] = {}
        if is_frame(given) and len(given.columns) != 2:
            noun = self.collection.noun
            raise InputError(f"A frame of tags needs two columns: the {noun}'s name, then its tags or caption.")
        for name, tags in rows_of(given):
            table.setdefault(str(name), []).extend([] if tags is None else [tags] if isinstance(tags, str) else tags)
        return table

    def in_network(self, net: BaseNetwork) -> tuple[list[str], list[str]]:
        """The tags that became nodes, and the names of the files that have any of them or are yet to be tagged."""
        words = [word for word, id in zip(self.words, word_ids(net, self.words)) if id >= 0]
        kept = set(words)
        if names := self.untagged | {name for name, tags in self.tagged.items() if not kept.isdisjoint(tags)}:
            return words, sorted(names)
        raise InputError(
            f"No word of the network tags a {self.collection.noun}. Check the tags, the lexicon and the stop words."
        )

    def links(self, words: Sequence[str], names: Sequence[str]) -> csr_array:
        """Words x files, with 1 where the word tags the file."""
        row = {word: i for i, word in enumerate(words)}
        pairs = [(row[word], i) for i, name in enumerate(names) for word in self.tagged[name] if word in row]
        rows, columns = np.array(sorted(pairs), np.int32).T
        return csr_array((np.ones(len(pairs), np.float32), (rows, columns)), shape=(len(words), len(names)))

    def report(self, encoder: str, read: int, unread: dict[str, str]) -> dict[str, Any]:
        counts = {"words": len(self.words), "read": read, "untagged": len(self.files) - read - len(unread)}
        return {"found": len(self.files), "encoder": encoder, **counts, **skipped(unread | self.missing)}


class _Collections:
    """The files of several folders or archives as one. A name that is taken gets its collection's number."""

    def __init__(self) -> None:
        self.opened: dict[Path, Pictures | Sounds] = {}
        self._names: dict[tuple[Path, str], str] = {}
        self._members: dict[str, tuple[Pictures | Sounds, str]] = {}

    def __len__(self) -> int:
        return len(self._members)

    def add(self, place: Path, files: Pictures | Sounds) -> None:
        self.opened[place] = files
        for member in files.names:
            name = member
            while name in self._members:
                name = f"{len(self.opened)}/{name}"
            self._names[place, member], self._members[name] = name, (files, member)

    def names_in(self, place: Path) -> list[str]:
        return [self._names[place, member] for member in self.opened[place].names]

    def find(self, place: Path, tagged: str) -> str | None:
        member = self.opened[place].find(tagged)
        return member and self._names[place, member]

    def read(self, name: str) -> bytes:
        files, member = self._members[name]
        return files.read(member)


def file_counts(ids: np.ndarray, links: csr_array, among: np.ndarray) -> np.ndarray:
    """How many files each of the nodes ``among`` tags. ``ids`` are those of the links' rows."""
    counts = np.zeros(ids.max() + 1)
    counts[ids] = np.diff(links.indptr)
    return counts[among]


def compact(vectors: np.ndarray) -> np.ndarray:
    """Vectors with nearly the same angles and relative lengths, in at most 512 bytes each."""
    if vectors.shape[1] > LOOK_BYTES:
        from sklearn.utils.extmath import randomized_svd

        vectors = (
            vectors @ randomized_svd(vectors[:: 1 + len(vectors) // 4000], LOOK_BYTES, n_iter=1, random_state=0)[2].T
        )
    return np.round(vectors * (127 / max(np.abs(vectors).max(), 1e-12))).astype(np.int8)


def typicality(links: Any, vectors: np.ndarray) -> Any:
    """Links that weigh more where the file is like the word's other files and has few other tags."""
    from graphdsm.models.base import unit

    units = unit(vectors - vectors.mean(axis=0))
    weighted = csr_array(links / np.sqrt(links.sum(axis=0)), dtype=np.float32)
    for word in range(links.shape[0]):
        entries = slice(*weighted.indptr[word : word + 2])
        if len(own := units[weighted.indices[entries]]):
            centre = own.mean(axis=0)
            weighted.data[entries] *= 1.01 + own @ centre / max(np.linalg.norm(centre), 1e-12)
    return weighted
