"""The kinds of input to a build. Each says which words it knows, then adds its layers."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array

from graphdsm._runtime.paths import Location
from graphdsm._runtime.workers import Workers
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.corpus import Corpus, Tokenizer
from graphdsm.features.text.layers import TextSettings, default_min_count, text_spaces, vocabulary
from graphdsm.loaders import Pictures, read_corpus, read_tags, read_vectors
from graphdsm.spaces import Cosine, Space
from graphdsm.spaces.cosine import usable
from graphdsm.store.base import BaseNetwork
from graphdsm.store.picture_links import LINKS, VISUAL_ENCODER, links_bundle
from graphdsm.store.thumbnails import add_thumbnails

CHUNK_BYTES = 1 << 25

Texts = Location | Sequence[Location]
Tags = Location | Mapping[str, str | Sequence[str]]
Vectors = Location | tuple[Sequence[str], Any]


class Features(NamedTuple):
    layer: str
    modality: str
    space: Space
    trust: np.ndarray | float = 1.0
    """How far the default layer relies on this one, for each of the space's words; 0 leaves it out."""


def _trust(weight: float, evidence: np.ndarray, half: float) -> np.ndarray:
    """Such that two words with much evidence have this weight, and two with ``half`` have half of it."""
    return np.sqrt(weight * evidence / (evidence + half))


class Source(Protocol):
    words: list[str]
    report: dict[str, Any]

    def features(self, net: BaseNetwork, workers: Workers) -> Iterator[Features]:
        """The spaces over those of the words that became the network's nodes."""


def word_ids(net: BaseNetwork, words: Sequence[str]) -> np.ndarray:
    return net.nodes.find_words(words, net.manifest.lang)


def skipped(reasons: Mapping[str, str]) -> dict[str, Any]:
    """For a report: how many things were left out, and the first thousand with the reason."""
    return {"skipped": len(reasons), "reasons": dict(list(reasons.items())[:1000])}


class TextSource:
    def __init__(
        self,
        paths: Texts,
        tokenizer: Tokenizer,
        min_count: int | None,
        lexicon: set[str],
        settings: TextSettings,
        scratch: Path,
        workers: Workers,
    ) -> None:
        unread: dict[str, str] = {}
        texts = (chunk.text for chunk in read_corpus(paths, CHUNK_BYTES, unread))
        self.corpus = corpus = Corpus.read(texts, tokenizer, scratch, workers)
        tokens = int(corpus.counts.sum())
        if not tokens:
            raise InputError("The text has no words. Give files of running text.")
        min_count = min_count or default_min_count(tokens)
        self.vocabulary, self.settings = vocabulary(corpus, min_count, lexicon), settings
        if not len(self.vocabulary):
            raise InputError(f"No word occurs {min_count} times in the text. Lower --min-count.")
        self.words = [corpus.words[id] for id in self.vocabulary]
        distinct = int(np.count_nonzero(corpus.counts))
        self.report = {"sentences": corpus.sentences, "tokens": tokens, "distinct": distinct, "min_count": min_count}
        self.report |= {"words": len(self.words), **vars(settings), **skipped(unread)}

    def features(self, net: BaseNetwork, workers: Workers) -> Iterator[Features]:
        ids = word_ids(net, self.words)
        if not (ids >= 0).any():
            return
        counts = np.zeros(len(net.nodes))
        counts[ids[ids >= 0]] = self.corpus.counts[self.vocabulary[ids >= 0]]
        # Co-occurrence scores of rare words are mostly chance; `context` adds nothing to `latent`.
        common = 20 * default_min_count(int(self.corpus.counts.sum()))
        trust = {"cooc": _trust(0.25, counts, common), "context": 0 * counts, "latent": _trust(1, counts, 5)}
        for layer, space in text_spaces(self.corpus, self.vocabulary, ids, self.settings, workers):
            yield Features(layer, "text", space, trust[layer][space.ids])


class PictureSource:
    """Reads the tags at once, and only later the pictures that a word of the network tags."""

    def __init__(self, pictures: Pictures, tags: Tags, tokenizer: Tokenizer, model: str, paper: bool) -> None:
        from graphdsm.features.pictures import picture_encoder

        self.pictures, self.encoder = pictures, picture_encoder(model, paper)
        table = read_tags(tags, tokenizer.lang) if isinstance(tags, str | os.PathLike) else tags
        texts = ["\n".join([text] if isinstance(text, str) else text) for text in table.values()]
        self.tagged: dict[str, set[str]] = {}
        self.missing: dict[str, str] = {}
        for name, words in zip(table, tokenizer.lists(texts)):
            if (member := pictures.find(name)) is None:
                self.missing[name] = "it is in the tags but not among the pictures"
            else:
                self.tagged.setdefault(member, set()).update(words)
        if not self.tagged:
            example = f" The tags name {next(iter(table))!r}." if table else ""
            raise InputError(f"None of the tagged pictures is among the pictures given.{example} Check the names.")
        self.words = sorted(set().union(*self.tagged.values()))
        self.report: dict[str, Any] = {"found": len(pictures.names), "encoder": model, "words": len(self.words)}

    def features(self, net: BaseNetwork, workers: Workers) -> Iterator[Features]:
        ids = word_ids(net, self.words)
        words = [word for word, id in zip(self.words, ids) if id >= 0]
        row = {word: i for i, word in enumerate(words)}
        names = sorted(name for name, tags in self.tagged.items() if not row.keys().isdisjoint(tags))
        if not names:
            raise InputError("No word of the network tags a picture. Check the tags, the lexicon and the stop words.")
        found = self.encoder.fit_transform(self.pictures, names, workers)
        pairs = [(row[word], i) for i, name in enumerate(found.names) for word in self.tagged[name] if word in row]
        rows, columns = np.array(sorted(pairs), np.int32).T
        links = csr_array((np.ones(len(pairs), np.float32), (rows, columns)), shape=(len(words), len(found.names)))
        vectors = self.encoder.word_vectors(found.vectors, links)
        lang = net.manifest.lang
        net.attach(LINKS, links_bundle(words, lang, found.names, _typicality(links, found.vectors)))
        net.attach(VISUAL_ENCODER, self.encoder.to_bundle())
        add_thumbnails(net, dict(zip(found.names, found.thumbnails)))
        self.report |= {"read": len(found.names), "untagged": len(self.pictures.names) - len(names)}
        self.report |= {"featureless": len(found.featureless), **skipped(found.skipped | self.missing)}
        space, counts = Cosine(ids[ids >= 0], vectors), np.zeros(len(net.nodes))
        counts[ids[ids >= 0]] = np.diff(links.indptr)
        yield Features("visual", "visual", space, _trust(0.85, counts[space.ids], 3))


def _typicality(links: Any, vectors: np.ndarray) -> Any:
    """Links that weigh more where the picture is like the word's other pictures and has few other tags."""
    from graphdsm.models.base import unit

    units = unit(vectors - vectors.mean(axis=0))
    weighted = csr_array(links / np.sqrt(links.sum(axis=0)), dtype=np.float32)
    for word in range(links.shape[0]):
        entries = slice(*weighted.indptr[word : word + 2])
        if len(own := units[weighted.indices[entries]]):
            centre = own.mean(axis=0)
            weighted.data[entries] *= 1.01 + own @ centre / max(np.linalg.norm(centre), 1e-12)
    return weighted


class VectorSource:
    """Where several spellings become one word, the vector of the plain spelling is kept, or else the first."""

    def __init__(self, layer: str, modality: str, given: Vectors, spelling: Spelling, lang: str) -> None:
        self.layer, self.modality = layer, modality
        names, self.matrix, reasons = read_vectors(given) if isinstance(given, str | os.PathLike) else _arrays(given)
        rows: dict[str, int] = {}
        for row in np.flatnonzero(usable(self.matrix)).tolist():
            word, lost = spelling(names[row], lang), row
            if rows.setdefault(word, row) != row:
                if names[row] == word != names[rows[word]]:
                    rows[word], lost = row, rows[word]
                alike = f"it is the same word as {names[rows[word]]!r}; --keep-case tells letter cases apart"
                reasons[names[lost]] = "it is repeated" if names[lost] == names[rows[word]] else alike
        self.words, self.rows = list(rows), np.array(list(rows.values()), np.int64)
        self.report = {"words": len(rows), "dimensions": self.matrix.shape[1], **skipped(reasons)}

    def features(self, net: BaseNetwork, workers: Workers) -> Iterator[Features]:
        ids = np.full(len(self.matrix), -1, np.int32)
        ids[self.rows] = word_ids(net, self.words)
        space = Cosine(ids, self.matrix)
        del self.matrix
        yield Features(self.layer, self.modality, space)


def _arrays(given: Any) -> tuple[list[str], np.ndarray, dict[str, str]]:
    try:
        words, matrix = given
        words, matrix = [str(word) for word in words], np.asarray(matrix)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Give vectors as a file's path, or as a pair of words and a dense array of numbers."
        ) from error
    if matrix.ndim != 2 or len(matrix) != len(words):
        raise InputError(f"There are {len(words)} words but the array has shape {matrix.shape}. Give one row a word.")
    return words, matrix, {words[row]: "the vector is zero or not finite" for row in np.flatnonzero(~usable(matrix))}


class EncoderSource:
    """A pretrained text encoder's vector for each word of the network. It brings no words of its own."""

    def __init__(self, model: str) -> None:
        from graphdsm.features.text.pretrained import TextEncoder

        self.encoder = TextEncoder.of(model)
        self.encoder.transform(["a"])  # A wrong kind of model or a missing extra shows now, before the long work.
        self.words: list[str] = []
        self.report = {"model": model, "recipe": self.encoder.recipe, "prefix": self.encoder.prefix}

    def features(self, net: BaseNetwork, workers: Workers) -> Iterator[Features]:
        yield Features("pretrained", "text", Cosine(net.nodes.ids(), self.encoder.transform(net.nodes.names)))
