"""Which words become nodes, and what each node says of its word."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from graphdsm.building.request import BuildSettings, Request, Words
from graphdsm.core.nodes import Node
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.features.text.function_words import function_words
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.loaders import language_code, read_words
from graphdsm.store.base import BaseNetwork
from graphdsm.store.word_names import WordNames

LISTS = "word_lists"
RARE_WORDS = "rare_words"
FEW_SHARED = 0.05
"""A source has almost nothing to do with the others if it shares less than this of the smaller vocabulary."""
PHRASE_RULES = ("auto", "none")


@dataclass(frozen=True)
class WordLists:
    """The user's lists as written. They stay with the network, for the sources that are added later."""

    lexicon: list[str] | None = None
    stopwords: Sequence[str] = ()
    phrases: Sequence[str] = ()
    find_phrases: bool | None = None

    @classmethod
    def of(cls, net: BaseNetwork, given: Request) -> WordLists:
        earlier = cls(**net.store.attachment(LISTS)["lists"]) if LISTS in net.manifest.attachments else cls()
        if net.layers and (given.lexicon is not None or given.stopwords is not None):
            raise InputError("--lexicon and --stopwords hold for the whole network. Give them to `graphdsm build`.")
        if given.phrases is not None and not is_phrase_rule(given.phrases) and net.layers and given.text is None:
            raise InputError("--phrases changes how the text is read. Give it together with --text.")
        rule = is_phrase_rule(given.phrases)
        stopwords = (
            _stop_list(given.stopwords) if is_language(given.stopwords) else _read(given.stopwords, given.encoding)
        )
        return cls(
            earlier.lexicon if given.lexicon is None else _read(given.lexicon, given.encoding),
            [*earlier.stopwords, *stopwords],
            [*earlier.phrases, *([] if rule else _read(given.phrases, given.encoding))],
            given.phrases == "auto" if rule else earlier.find_phrases,
        )

    def spelled(self, spelling: Spelling, lang: str) -> WordLists:
        def spell(words: Iterable[str]) -> list[str]:
            return sorted({spelling(" ".join(word.split()), lang) for word in words})

        lexicon = None if self.lexicon is None else spell(self.lexicon)
        return WordLists(lexicon, spell(self.stopwords), spell(self.phrases), self.find_phrases)

    def as_in_text(self, tokenizer: Tokenizer) -> WordLists:
        """The lists as the tokeniser spells them. A stop word is also stopped as written, as vectors may have it."""
        lexicon = None if self.lexicon is None else tokenizer.as_in_text(self.lexicon)
        stopwords = sorted({*self.stopwords, *tokenizer.as_in_text(self.stopwords)})
        return WordLists(lexicon, stopwords, tokenizer.as_in_text(self.phrases), self.find_phrases)

    @property
    def listed(self) -> list[str]:
        """The entries that are to be found in the text, however rare."""
        return [*(self.lexicon or ()), *self.phrases]

    def keep(self, net: BaseNetwork) -> None:
        if self.lexicon is not None or self.stopwords or self.phrases or self.find_phrases is not None:
            net.attach(LISTS, {"lists": vars(self)})


def is_phrase_rule(given: Any) -> bool:
    return isinstance(given, str) and given in PHRASE_RULES


def is_language(given: Any) -> bool:
    """Whether ``stopwords`` is a code such as "de" or "pt-br", and not a file."""
    return isinstance(given, str) and len(language_code(given).split("-")[0]) == 2 and not Path(given).exists()


def _stop_list(code: Any) -> list[str]:
    if words := function_words(language_code(code)):
        return sorted(words)
    raise InputError(f"There is no file {code}, and no list of stop words for a language of that code. Give a file.")


def _read(given: Words | None, encoding: str | None) -> list[str]:
    if given is None:
        return []
    return (
        read_words(given, encoding or "utf-8")
        if isinstance(given, str | os.PathLike)
        else [str(word) for word in given]
    )


def warn_if_unrelated(known: Sequence[set[str]]) -> None:
    """Sources in different languages or spellings would be fused without ever meeting."""
    known = [words for words in known if words]
    for place, words in enumerate(known if len(known) > 1 else ()):
        others = set().union(*known[:place], *known[place + 1 :])
        shared = len(words & others)
        if shared < FEW_SHARED * min(len(words), len(others)):
            own, their = (", ".join(map(repr, _examples(group))) for group in (words - others, others - words))
            warnings.warn(
                f"The sources share almost no words: only {shared:,}, so their layers hardly meet. One has words such "
                f"as {own}, and the others {their}. Check that they are of one language, and check --lang.",
                stacklevel=2,
            )
            return


def _examples(words: set[str]) -> list[str]:
    return sorted(words)[len(words) // 4 :: len(words) // 4 + 1]


def choose_words(
    known: Sequence[set[str]], lists: WordLists, names: WordNames, settings: BuildSettings, any_case: bool
) -> tuple[set[str], dict[str, Any]]:
    """The words for nodes, from those that each source knows, and a report."""
    every = set().union(*known)
    listed, stopped = (_as_known(words, every, names, any_case) for words in (lists.lexicon or (), lists.stopwords))
    words = set.intersection(*known) if settings.paper and known else every
    if lists.lexicon is not None:
        # A text encoder knows every word.
        words = listed if settings.text_encoder and not settings.paper else words & listed
        words |= every & {names[phrase] for phrase in lists.phrases}
    words = words - stopped
    absent = sorted(listed - words - stopped)
    return words, {"stopped": len(every & stopped), "absent": len(absent), "absent_examples": absent[:20]}


def _as_known(entries: Iterable[str], known: set[str], names: WordNames, any_case: bool) -> set[str]:
    """The entries' words. With ``any_case``, an unknown one stands for all that differ from it only in case."""
    given = set(names.meet(dict.fromkeys(entries, 1), learn=False))
    if not any_case:
        return given
    unknown = {word.lower() for word in given - known}
    found = {word for word in known if word.lower() in unknown}
    replaced = {word.lower() for word in found}
    return {word for word in given if word in known or word.lower() not in replaced} | found


def set_words(net: BaseNetwork, words: Collection[str], names: WordNames, counts: Mapping[str, int] | None) -> None:
    """Give each word a node with its frequency and forms. ``counts`` are the corpus's, if it was read."""
    lang, forms = net.manifest.lang, names.forms_by_word()
    ordered = sorted(words)
    ids = net.nodes.find_words(ordered, lang).tolist()
    frequencies = _rare_counts(net, ordered) if counts is None else [counts.get(word, 0) for word in ordered]
    nodes = {}
    for word, id, frequency in zip(ordered, ids, frequencies):
        properties = net.nodes.properties(id) if id >= 0 else {}
        if "frequency" not in properties or (counts is not None and frequency):
            properties["frequency"] = frequency
        nodes[Node("word", word, lang)] = properties | {"forms": forms.get(word)}
    net.add_nodes(nodes, removing=nodes)
    if counts is not None:
        _keep_rare_counts(net, {word: count for word, count in counts.items() if count and word not in words})


def _keep_rare_counts(net: BaseNetwork, counts: Mapping[str, int]) -> None:
    """A later source may bring one of these words. They are kept as hashes, since rare words give a text away."""
    hashes = _hashes(counts)
    order = np.argsort(hashes)
    net.attach(RARE_WORDS, {"hashes": hashes[order], "counts": np.array(list(counts.values()), np.uint32)[order]})


def _rare_counts(net: BaseNetwork, words: Sequence[str]) -> list[int]:
    rare = net.store.attachment(RARE_WORDS) if RARE_WORDS in net.manifest.attachments else {"hashes": ()}
    if not len(rare["hashes"]):
        return [0] * len(words)
    hashes = _hashes(words)
    places = np.searchsorted(rare["hashes"], hashes).clip(max=len(rare["hashes"]) - 1)
    return np.where(rare["hashes"][places] == hashes, rare["counts"][places], 0).tolist()


def _hashes(words: Iterable[str]) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(word.encode(errors="replace")) for word in words], np.uint64)
