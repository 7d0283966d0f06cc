"""A layer for each slice of the corpus, such as a period or a party, over the same words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.slicing import SliceRule, column_values
from graphdsm.building.sources.base import Layer, Source, word_ids
from graphdsm.errors import InputError
from graphdsm.features.text.counts import numbering
from graphdsm.features.text.function_words import word_classes
from graphdsm.features.text.latent import default_dimensions, default_window, latent_vectors
from graphdsm.features.text.phrases import STOP
from graphdsm.features.text.usage import GroupedText, context_table, to_word_space
from graphdsm.neighbors.search import top_n
from graphdsm.spaces import Cosine
from graphdsm.spaces.favouring import Favouring, salience
from graphdsm.store.base import BaseNetwork
from graphdsm.store.recording import checksum
from graphdsm.store.slices import SLICES, Slices

DIMENSIONS = 128
FEWEST_USES = 5
_RESERVED = ("cooc", "context", "latent", "visual", "audio", "pretrained", "fused")


class SliceSource(Source):
    """It brings no words, and is made again whenever the text is read."""

    options = ()

    @classmethod
    def is_given(cls, request: Request) -> bool:
        return "by" in request.settings

    @classmethod
    def check(cls, request: Request) -> None:
        if cls.is_given(request):
            SliceRule.parse(request.settings["by"])

    @classmethod
    def layer_names(cls, request: Request) -> list[str]:
        """They are not known until the text is read."""
        return []

    @classmethod
    def replaced_layers(cls, requests: Sequence[Request], net: BaseNetwork) -> list[str]:
        return [layer.name for layer in net.manifest.slices]

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        by = history.settings(given).by
        if by and given.text is None and not history.has("text"):
            raise InputError("--by slices a corpus. Give it together with --text.")
        return [Request(settings={"by": by})] if by and renaming else []

    def read(self, requests: Sequence[Request]) -> None:
        assert self.build.text
        corpus, self.rule = self.build.text.corpus, SliceRule.parse(requests[0].settings["by"])
        values, metadata = column_values([x.passages for x in corpus.parts], self.rule.column, self.build.text.paths)
        starts, named, last, sentences = [], [], None, 0
        for part, own in zip(corpus.parts, values):
            passages, firsts = np.unique(part.sentence_passages(), return_index=True)
            for passage, first in zip(passages.tolist(), firsts.tolist()):
                document = part.passages.numbers[passage], part.passages.files[passage], own[passage]
                if document != last:
                    starts.append(sentences + first)
                    named.append(self.rule.slice_of(own[passage]))
                last = document
            sentences += len(part.spans())
        self.names = self.rule.in_order({name for name in named if name is not None})
        place = {name: number for number, name in enumerate(self.names)}
        self.document_starts = np.array([*starts, sentences])
        self.document_slices = np.array([place.get(name or "", -1) for name in named], np.int16)
        self.used = {"metadata": {"file": metadata.name, "sha256": checksum(metadata, "")}} if metadata else {}

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        assert self.build.text
        corpus, vocabulary = self.build.text.corpus, self.build.text.vocabulary
        words, tokens = [corpus.words[id] for id in vocabulary], int(corpus.counts.sum())
        dimensions = min(default_dimensions(tokens), DIMENSIONS)
        vectors = latent_vectors(corpus, vocabulary, default_window(tokens), dimensions, self.build.workers)
        table = context_table(vectors, corpus.counts[vocabulary], tokens).astype(np.float16)
        sums, frequencies, sizes = self._usage(table)
        layers = _layer_names(self.rule.column, self.names, taken=[*net.layers, *_RESERVED])
        arrays = (self.document_starts, self.document_slices)
        net.attach(
            SLICES, Slices(self.rule.column, self.names, layers, words, table, frequencies, sizes, *arrays).to_bundle()
        )
        self._describe(layers, sizes)

        ids, classes = word_ids(net, words), word_classes(net.nodes.names, net.manifest.lang)
        frequency = np.zeros(len(net.nodes))
        for name, layer, own, counts, size in zip(
            self.names, layers, to_word_space(sums, frequencies, vectors), frequencies, sizes
        ):
            space = Cosine(np.where(counts >= min(FEWEST_USES, self.build.text.min_count), ids, -1), own)
            frequency[ids[ids >= 0]] = counts[ids >= 0]
            ranked = Favouring(space, salience(frequency[space.ids], size), classes[space.ids])
            edges = top_n(ranked, self.build.settings.n, workers=self.build.workers, label=f"Neighbours in {layer}")
            yield Layer(layer, "text", space, trust=0, edges=edges, settings={"slice": name})

    def _usage(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """By slice: each word's summed contexts, its frequency, and the number of all tokens."""
        assert self.build.text
        corpus, vocabulary = self.build.text.corpus, self.build.text.vocabulary
        count, rows = len(self.names), numbering(corpus, vocabulary)
        slices = np.repeat(self.document_slices, np.diff(self.document_starts))
        sums, frequencies = (
            np.zeros((len(table), count, table.shape[1]), np.float32),
            np.zeros((len(table), count), np.int32),
        )
        sizes, first = np.zeros(count, np.int64), 0
        for batch in corpus.batches("Slicing"):
            sentences = int(np.count_nonzero(batch == STOP))
            text = GroupedText(rows[batch], slices[first : first + sentences], count, table)
            usage = text.usage(np.arange(len(table)))
            sums += usage.sums
            frequencies += usage.counts
            sizes += np.bincount(text.groups[(text.groups >= 0) & (batch != STOP)], minlength=count)
            first += sentences
        return sums.transpose(1, 0, 2), frequencies.T, sizes.tolist()

    def _describe(self, layers: Sequence[str], sizes: Sequence[int]) -> None:
        documents = np.bincount(self.document_slices[self.document_slices >= 0], minlength=len(layers)).tolist()
        rows = zip(self.names, layers, documents, sizes)
        self.reports["slices"] = {
            "column": self.rule.column,
            "slices": [dict(zip(("name", "layer", "documents", "tokens"), row)) for row in rows],
            "in no slice": int(np.count_nonzero(self.document_slices < 0)),
            "metadata": self.used.get("metadata", {}).get("file"),
        }
        self.methods["slices"] = (
            f"The corpus was sliced by {self.rule.column} into {', '.join(self.names)}. A word's vector in a slice is "
            "the weighted sum of its contexts' vectors there, mapped into one space (Khodak et al. 2018)."
        )


def _layer_names(column: str, names: Sequence[str], taken: Collection[str]) -> list[str]:
    """``Democratic`` gives ``democratic``, and the year ``1950-`` gives ``year_1950``."""
    layers: list[str] = []
    prefix = _plain(column) if _plain(column)[:1].isalpha() else "slice"
    for number, name in enumerate(names, 1):
        offers = [_plain(name), f"{prefix}_{_plain(name) or number}", f"{prefix}_{_plain(name)}_{number}"]
        layers.append(next(x for x in offers if x[:1].isalpha() and x not in taken and x not in layers))
    return layers


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower().replace("–", "-")).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "_", letters)[:28].strip("_")
