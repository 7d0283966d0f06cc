"""How the words of a new source meet a network's nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress

from graphdsm.core.lemmas import choose_lemmas
from graphdsm.core.nodes import Node, Nodes
from graphdsm.store.base import BaseNetwork


class WordNames:
    """The words of one language that are known so far, and the forms that they stand for."""

    def __init__(self, lang: str, lemmas: bool) -> None:
        self.lang, self.lemmas = lang, lemmas
        self.words: set[str] = set()
        self.word_of: dict[str, str] = {}

    @classmethod
    def of(cls, nodes: Nodes, lang: str, lemmas: bool) -> WordNames:
        names = cls(lang, lemmas)
        words = {nodes.names[id] for id in nodes.ids("word", lang).tolist()}
        names.learn(words, {form: nodes.names[id] for form, id in nodes.forms(lang).items()})
        return names

    def __getitem__(self, form: str) -> str:
        return self.word_of.get(form, form)

    def learn(self, words: Iterable[str], forms: Mapping[str, str]) -> None:
        """Take in some words, and those of the forms that belong to one and are not known yet."""
        self.words.update(words)
        for form, word in forms.items():
            if word in self.words and form not in self.words:
                self.word_of.setdefault(form, word)

    def meet(self, counts: Mapping[str, int], learn: bool = True) -> list[str]:
        """The word for each of a source's counted forms: a known word if there is one, or else a new one."""
        new = {form: count for form, count in counts.items() if form not in self.words and form not in self.word_of}
        lemmas = choose_lemmas(new, self.lang, known=self.words) if self.lemmas and new else {}
        if learn:
            self.learn(new.keys() - lemmas.keys(), lemmas)
        return [lemmas.get(form) or self[form] for form in counts]

    def forms_by_word(self) -> dict[str, list[str]]:
        forms = defaultdict(list)
        for form in sorted(self.word_of):
            forms[self.word_of[form]].append(form)
        return forms


def own_words(net: BaseNetwork, counts: Mapping[Node, int]) -> dict[Node, Node]:
    """The node for each counted word of any language, as the network spells it.

    In the network's own language, forms meet its lemmas. Where letter case is kept, a form that is no node meets its
    lower case, if that is one.
    """
    lang, spelling = net.manifest.lang, net.manifest.spelling
    spelled = {word: spelling(word.name, word.lang) if spelling.unify else word.name for word in counts}
    if not spelling.lower:
        written = net.nodes.find(word._replace(name=x) for word, x in spelled.items())
        lowered = net.nodes.find(word._replace(name=x.lower()) for word, x in spelled.items())
        spelled |= {word: spelled[word].lower() for word in compress(spelled, (written < 0) & (lowered >= 0))}
    own = {spelled[word]: count for word, count in counts.items() if word.lang == lang and net.manifest.lemmas}
    names = dict(zip(own, WordNames.of(net.nodes, lang, lemmas=True).meet(own)))
    return {word: word._replace(name=names.get(x, x) if word.lang == lang else x) for word, x in spelled.items()}
