"""Running text, which gives the layers ``cooc``, ``context`` and ``latent``."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from graphdsm._runtime.garbage import no_collection
from graphdsm.building.request import Request
from graphdsm.building.sentences import write_sentences
from graphdsm.building.slicing import FOLDER, with_folders
from graphdsm.building.sources.base import Layer, ReadText, Source, skipped, trust_by_evidence, word_ids
from graphdsm.building.sources.given_text import TextInMemory, frame_as_file
from graphdsm.core.lemmas import dictionary
from graphdsm.core.rows import is_frame
from graphdsm.errors import InputError
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.layers import TextSettings, default_min_count, text_spaces, vocabulary
from graphdsm.features.text.words import CONTEXT_ONLY, WordRules, in_words
from graphdsm.loaders import Chunk, Portion, Portions, ReadingLog, ReadingOptions
from graphdsm.store.base import BaseNetwork
from graphdsm.store.changes import in_memory

CHUNK_BYTES = 1 << 25
PROPER_NAMES = "proper_names"
CAPITALISED_NOUNS = ("de", "lb")
NAMED_FILES = 1000


class TextSource(Source):
    options = ("text",)
    own_layers = ("cooc", "context", "latent")

    @classmethod
    def check(cls, request: Request) -> None:
        settings = ("min_count", "pos", "window", "weighting", "latent_window", "dimensions")
        names = [name for name in settings if name in request.settings]
        names += request.given(("column", "text_format", "lines"))
        given = [f"--{name.replace('_', '-')}" for name in names]
        if given and request.text is None:
            warnings.warn(f"Without --text, {' and '.join(given)} can have no effect.", stacklevel=2)
        elif unused := [option for option in given if option in ("--window", "--weighting")]:
            warnings.warn(
                f"{' and '.join(unused)} can change only the layer `context`, which is no part of the default layer. "
                "Ask for it with --layer context, or set the default layer's reach with --latent-window.",
                stacklevel=2,
            )

    def read(self, requests: Sequence[Request]) -> None:
        build, settings = self.build, self.build.settings
        self._corpora: list[Portions] = []
        self.log = ReadingLog()
        chunks = (chunk for request in requests for chunk in self._chunks(request))
        keep = {"keep_repeats": settings.paper, "keep_text": settings.sentences}
        corpus = Corpus.read(chunks, build.tokenizer, build.scratch, build.workers, **keep)
        for portions in self._corpora:
            self.log.add(portions.checked_log())
        tokens = int(corpus.counts.sum())
        if not tokens:
            raise InputError("The text has no words. Give files of running text.")
        self.min_count = settings.min_count or default_min_count(tokens)
        self.settings = TextSettings.of(
            tokens, settings.window, settings.weighting, settings.latent_window, settings.dimensions
        )
        self.finds_phrases = not settings.paper if build.lists.find_phrases is None else build.lists.find_phrases

        # More text never drops a word, nor a phrase.
        earlier = self._earlier_words()
        tokenizer = build.tokenizer.with_phrases([word for word in earlier if " " in word])
        phrase_count = self.min_count if self.finds_phrases else None
        rules = WordRules(build.names.lemmas, build.names.words, settings.pos, phrase_count)
        with no_collection():
            self.corpus, forms = in_words(corpus, tokenizer, rules)
        kept = [*earlier, *(() if settings.min_count else build.lists.listed)]
        self.vocabulary = vocabulary(self.corpus, self.min_count, {forms.get(word, word) for word in kept})
        if not len(self.vocabulary):
            raise InputError(f"No word occurs {self.min_count} times in the text. Lower --min-count.")
        self.contexts = [self.corpus.words[id] for id in self.vocabulary]
        self.words = [word for word in self.contexts if not word.endswith(CONTEXT_ONLY)]
        self.vocabularies = [set(self.words)]
        build.names.learn(self.words, forms)
        paths = [path for request in requests if isinstance(request.text, list) for path in request.text]
        build.text = ReadText(self.corpus, self.vocabulary, self.min_count, paths)
        self._describe(tokens, annotated=any(CONTEXT_ONLY in word for word in corpus.words))

    def _chunks(self, request: Request) -> Iterable[Chunk | Portion]:
        if isinstance(request.text, TextInMemory):
            return request.text.chunks()
        paths = [frame_as_file(request.text, self.build.scratch)] if is_frame(request.text) else request.text
        if self.build.settings.by != FOLDER:
            return self._portions(paths, request)
        portions = ((path, portion) for path in paths for portion in self._portions([path], request))
        return (with_folders(chunk, path) for path, portion in portions for chunk in portion.chunks())

    def _portions(self, paths: Sequence[Path], request: Request) -> Portions:
        options = ReadingOptions.of(
            CHUNK_BYTES, request.column or (), request.encoding, request.text_format, request.lines
        )
        self._corpora.append(Portions(paths, options))
        return self._corpora[-1]

    def _earlier_words(self) -> list[str]:
        net = self.build.earlier
        return [net.nodes.names[id] for id in net.store.tables("cooc")[0].tolist()] if "cooc" in net.layers else []

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        ids = word_ids(net, self.contexts)
        if not (ids >= 0).any():
            return
        if self.build.settings.sentences:
            self._keep_sentences(net)
        capitalised = 2 * self.corpus.capitals[self.vocabulary] > self.corpus.counts[self.vocabulary]
        named = capitalised & (ids >= 0) & (net.manifest.lang.partition("-")[0] not in CAPITALISED_NOUNS)
        net.attach(PROPER_NAMES, {"words": list(compress(self.contexts, named.tolist()))})
        counts = np.zeros(len(net.nodes))
        counts[ids[ids >= 0]] = self.corpus.counts[self.vocabulary[ids >= 0]]
        # Co-occurrence scores of rare words are mostly chance; `context` adds nothing to `latent`.
        common = 20 * default_min_count(int(self.corpus.counts.sum()))
        trust = {
            "cooc": trust_by_evidence(0.25, counts, common),
            "context": np.zeros_like(counts),
            "latent": trust_by_evidence(1, counts, 5),
        }
        for layer, space in text_spaces(self.corpus, self.vocabulary, ids, self.settings, self.build.workers):
            yield Layer(layer, "text", space, trust[layer][space.ids])

    def _keep_sentences(self, net: BaseNetwork) -> None:
        """The index has the frequent words, which a later source may make nodes, and the rare ones that are nodes."""
        indexed = np.union1d(self.vocabulary, np.flatnonzero(word_ids(net, self.corpus.words) >= 0))
        file, digest = write_sentences(self.corpus, indexed, self.build.scratch.parent)
        net.store = replace(in_memory(net.store), sentences=file)
        net.revise(sentences=digest)

    def _describe(self, tokens: int, annotated: bool) -> None:
        corpus, names, settings = self.corpus, self.build.names, self.settings
        lemmas = None
        if names.lemmas:
            lemmas = "the corpus" if annotated else "simplemma" if dictionary(names.lang) else None
        phrases = sum(" " in word for word in self.words)
        self.used = {
            "min_count": self.min_count,
            "lemmas": lemmas,
            "find_phrases": self.finds_phrases,
            **vars(settings),
        }
        self.reports["text"] = {
            "sentences": corpus.sentences,
            "repeats": corpus.repeats,
            "tokens": tokens,
            "distinct": int(np.count_nonzero(corpus.counts)),
            "words": len(self.words),
            "phrases": phrases,
            "pos": list(self.build.settings.pos),
            **self.used,
            "formats": _by_format(self.log.formats),
            **skipped({_without_folder(path): why for path, why in self.log.skipped.items()}),
        }
        repeats = f", after {corpus.repeats:,} repeats of long sentences were removed" if corpus.repeats else ""
        units = f"lemmas (from {lemmas})" if lemmas else "word forms"
        pos = f" tagged {', '.join(tags)}" if (tags := self.build.settings.pos) else ""
        self.methods["text"] = (
            f"The corpus ({names.lang}) had {tokens:,} tokens in {corpus.sentences:,} sentences{repeats}. "
            f"Of its {units}{pos}, {len(self.words):,} were kept, with a minimum frequency of {self.min_count}; "
            f"{phrases:,} of them are phrases. The layer cooc scores two words by the sentences that they share "
            f"(Gracia et al. 2006); context, by the cosine of their {settings.weighting} context vectors, with a "
            f"window of {settings.window}; and latent, by the cosine of their positive PMI vectors, with a window of "
            f"{settings.latent_window}, reduced to at most {settings.dimensions} dimensions."
        )


def _by_format(formats: dict[str, str]) -> list[dict[str, Any]]:
    """For the report: each way of reading, with the number of files and the names of the first thousand."""
    files = defaultdict(list)
    for path, how in formats.items():
        files[how].append(_without_folder(path))
    return [{"how": how, "count": len(names), "files": names[:NAMED_FILES]} for how, names in files.items()]


def _without_folder(path: str) -> str:
    """A report goes wherever the network does, and tells nothing of the machine."""
    return Path(path).name if Path(path).is_absolute() else path
