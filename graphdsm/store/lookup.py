"""From the words that a user types to node ids."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from graphdsm.core.manifest import LayerInfo
from graphdsm.core.nodes import Node, Nodes
from graphdsm.errors import InputError, UnknownWordError
from graphdsm.loaders import language_code
from graphdsm.store.protocol import Store


def match_language(asked: str, known: Collection[str]) -> str | None:
    """The known code that a user means, whatever its letter case and with - or _."""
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
    """The id of each word, spelled as the network spells; -1 if unknown. Keys such as ``image:a.jpg`` work too."""
    lang, spell, nodes = language(store, lang), store.manifest.spelling, store.nodes
    if not set(map(type, words)) <= {str} and (odd := [word for word in words if not isinstance(word, str)]):
        raise InputError(f"A word must be a string, not {odd[0]!r}.")
    ids = nodes.find_words(words, lang)
    if missing := np.flatnonzero(ids < 0).tolist():
        ids[missing] = nodes.find_words([spell(words[i], lang) for i in missing], lang)
    if missing := np.flatnonzero(ids < 0).tolist():
        ids[missing] = [nodes.by_key.get(words[i], -1) for i in missing]
        tidy = {i: spell(" ".join(words[i].split()), lang) for i in missing if ids[i] < 0}
        ids[list(tidy)] = nodes.find_words(list(tidy.values()), lang)
        if spell.form and not spell.lower and (ids < 0).any():
            # A network that keeps case still answers to another case; small letters sort last, so they win.
            folded = {nodes.names[id].lower(): id for id in nodes.ids("word", lang).tolist()}
            ids[list(tidy)] = [ids[i] if ids[i] >= 0 else folded.get(word.lower(), -1) for i, word in tidy.items()]
    return ids


def require_words(store: Store, words: Sequence[str], lang: str | None = None) -> np.ndarray:
    """As ``find_words``, but an unknown word is an error with suggestions."""
    ids = find_words(store, words, lang)
    if (ids < 0).any():
        raise _unknown(store, words[int(np.argmin(ids))], language(store, lang))
    return ids


def _unknown(store: Store, word: str, lang: str) -> UnknownWordError:
    from difflib import get_close_matches

    nodes, spelled = store.nodes, store.manifest.spelling(word, lang)
    others = [other for other in nodes.languages if nodes.find([Node("word", spelled, other)])[0] >= 0]
    if others:
        return UnknownWordError(f"{word!r} is not a word of {lang!r} in this network. Try --lang {others[0]}.")
    names = [name for name, own in zip(nodes.names, nodes.langs) if own == lang and abs(len(name) - len(spelled)) < 3]
    close = ", ".join(map(repr, get_close_matches(spelled, names, 5)))
    cure = f"Did you mean {close}?" if close else "To keep a rare word, build with --lexicon or a lower --min-count."
    return UnknownWordError(f"{word!r} is not in the network. {cure}")
