"""From the words that a user types to node ids."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Sequence

import numpy as np

from graphdsm.core.lemmas import dictionary
from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import Node, Nodes
from graphdsm.errors import InputError, UnknownWordError
from graphdsm.store.protocol import Store


def match_language(asked: str, known: Collection[str]) -> str | None:
    """The known code that a user means, whatever its letter case and with - or _."""
    from graphdsm.loaders import language_code

    return asked if asked in known else next((x for x in known if language_code(x) == language_code(asked)), None)


def language(store: Store, lang: str | None) -> str:
    """The language asked for, checked, or the network's own."""
    if lang is None or lang == store.manifest.lang:
        return store.manifest.lang
    if known := match_language(lang, store.nodes.languages):
        return known
    raise InputError(f"This network has no language {lang!r}. It has: {', '.join(store.nodes.languages) or 'none'}.")


def sole_language(layers: Sequence[LayerInfo]) -> str | None:
    """The language, if the layers concern only its words."""
    groups = {group for layer in layers for group in layer.among or ["", "all"]}
    kind, _, lang = groups.pop().partition(":") if len(groups) == 1 else ("", "", "")
    return lang if kind == "word" else None


def node_groups(nodes: Nodes, layers: Sequence[LayerInfo]) -> set[str]:
    """The groups of nodes, such as ``word:en``, that the layers concern."""
    return {group for layer in layers for group in layer.among or nodes.groups}


def node_keys(nodes: Nodes, layers: Sequence[LayerInfo]) -> list[str]:
    """What to call each node in a view of some layers: words of one language go by their own names."""
    return nodes.keys if sole_language(layers) is None else nodes.names


def find_words(store: Store, words: Sequence[str], lang: str | None = None) -> np.ndarray:
    """The id of each word, in any of its forms; -1 if unknown. Keys such as ``image:a.jpg`` work too."""
    lang = language(store, lang)
    if not set(map(type, words)) <= {str} and (odd := [word for word in words if not isinstance(word, str)]):
        raise InputError(f"A word must be a string, not {odd[0]!r}.")
    ids = store.nodes.find_words(words, lang)
    for find in (_as_spelled, _as_key, _in_another_case, _without_punctuation, _by_dictionary):
        if missing := np.flatnonzero(ids < 0).tolist():
            ids[missing] = find(store, [words[place] for place in missing], lang)
    return ids


def _spelled(store: Store, words: Sequence[str], lang: str) -> list[str]:
    return [store.manifest.spelling(" ".join(word.split()), lang) for word in words]


def _as_spelled(store: Store, words: Sequence[str], lang: str) -> list[int]:
    spelled = _spelled(store, words, lang)
    ids = store.nodes.find_words(spelled, lang).tolist()
    return [id if id >= 0 else store.nodes.forms(lang).get(word, -1) for word, id in zip(spelled, ids)]


def _as_key(store: Store, words: Sequence[str], lang: str) -> list[int]:
    return [store.nodes.by_key.get(word, -1) if ":" in word else -1 for word in words]


def _in_another_case(store: Store, words: Sequence[str], lang: str) -> list[int]:
    """A network that keeps case still answers to another one."""
    spelling, nodes = store.manifest.spelling, store.nodes
    if spelling.lower or not spelling.form:
        return [-1] * len(words)
    return [nodes.in_lower_case(lang).get(word.lower(), -1) for word in _spelled(store, words, lang)]


def _without_punctuation(store: Store, words: Sequence[str], lang: str) -> list[int]:
    """As the tokeniser reads "l'", "Dr." and "McDonald's"; and "ice-cream" for "ice cream"."""
    if not store.manifest.spelling.unify:
        return [-1] * len(words)
    bare = [word.strip("'.") for word in _spelled(store, words, lang)]
    bare = [word.removesuffix("'s") for word in bare] if lang.partition("-")[0] == "en" else bare
    return _as_spelled(store, [word.replace("-", " ") if word.strip("-") == word else word for word in bare], lang)


def _by_dictionary(store: Store, words: Sequence[str], lang: str) -> np.ndarray:
    """Forms that no source had, such as "guitars" where the text has only "guitar". A phrase inflects at its end."""
    entries = dictionary(lang) if store.manifest.lemmas and lang == store.manifest.lang else None
    if entries is None:
        return np.full(len(words), -1)
    lemmas = []
    for word, spelled in zip(words, _spelled(store, words, lang)):
        start, space, last = spelled.rpartition(" ")
        lemmas.append(start + space + (entries.lemma(last, capital=word[:1].isupper()) or last))
    return store.nodes.find_words(lemmas, lang)


def require_words(store: Store, words: Sequence[str], lang: str | None = None) -> np.ndarray:
    """As ``find_words``, but an unknown word is an error with suggestions."""
    ids = find_words(store, words, lang)
    if (ids < 0).any():
        raise _unknown(store, words[int(np.argmin(ids))], language(store, lang))
    return ids


def _unknown(store: Store, word: str, lang: str) -> UnknownWordError:
    nodes, spelled = store.nodes, store.manifest.spelling(word, lang)
    others = [other for other in nodes.languages if nodes.find([Node("word", spelled, other)])[0] >= 0]
    if others:
        return UnknownWordError(f"{word!r} is not a word of {lang!r} in this network. Try --lang {others[0]}.")
    close = ", ".join(map(repr, nodes.spellings(lang).closest(spelled, 5)))
    cure = f"Did you mean {close}?" if close else "To keep a rare word, build with --lexicon or a lower --min-count."
    return UnknownWordError(f"{word!r} is not in the network. {cure}")


def warn_of_unknown(words: Sequence[str], ids: np.ndarray) -> None:
    if unknown := [word for word, id in zip(words, ids.tolist()) if id < 0]:
        more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
        warnings.warn(f"The network lacks {', '.join(map(repr, unknown[:10]))}{more}.", stacklevel=3)
