"""From a corpus's spellings to its words: lemmas, phrases, and chosen parts of speech."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from graphdsm._runtime.workers import LOCAL
from graphdsm.core.lemmas import choose_lemmas
from graphdsm.errors import InputError
from graphdsm.features.text.collocations import find_phrases
from graphdsm.features.text.corpus import Corpus, Part, renumbered
from graphdsm.features.text.function_words import function_words, is_number
from graphdsm.features.text.lookup import looked_up
from graphdsm.features.text.phrases import BREAK, Phrases
from graphdsm.features.text.tokenizer import ANNOTATION, Tokenizer

CONTEXT_ONLY = "\t"
"""Ends the name of a word that is of another part of speech than those chosen. It is a context, and never a node."""

PASSAGE = 1000
SHARED_PASSAGES = 0.25
"""A guessed lemma is right if it stands in this share of the passages of 1,000 tokens that have its form."""


@dataclass(frozen=True)
class WordRules:
    lemmas: bool = True
    fixed: Collection[str] = ()
    """Forms that stay words, whatever their lemma."""
    pos: Collection[str] = ()
    """The parts of speech that may become nodes; all if empty."""
    phrase_count: int | None = None
    """How often a phrase must occur to be found; None to find none."""


def in_words(corpus: Corpus, tokenizer: Tokenizer, rules: WordRules) -> tuple[Corpus, dict[str, str]]:
    """The corpus in words, and the word of each form that is not a word itself."""
    spellings = _Spellings(corpus, tokenizer.lang)
    lemmas = spellings.lemmas() if rules.lemmas else {}
    lemmas = {form: lemma for form, lemma in lemmas.items() if form not in rules.fixed}
    names = [lemmas.get(form, form) for form in spellings.forms]
    for id, (lemma, _) in spellings.annotations.items():
        if rules.lemmas and lemma and spellings.forms[id] not in rules.fixed:
            names[id] = lemma
    chosen = spellings.of_pos(rules.pos)
    names = [name if own else name + CONTEXT_ONLY for name, own in zip(names, chosen.tolist())]

    phrases = dict(tokenizer.phrases)
    if rules.phrase_count is not None:
        found = spellings.collocations(chosen, rules.phrase_count)
        phrases = _named(found, lemmas) | phrases
    phrases = {parts: name for parts, name in _inflected(phrases, lemmas).items() if spellings.has(parts)}

    index = {name: id for id, name in enumerate(dict.fromkeys([*names, *phrases.values()]))}
    word_ids = np.array([index[name] for name in names], np.int32)
    first_phrase = len(spellings.index)
    matcher = Phrases({spellings.ids(parts): first_phrase + index[name] for parts, name in phrases.items()})

    def rewrite(text: np.ndarray) -> np.ndarray:
        words, joined = renumbered(text, word_ids), renumbered(text, spellings.form_ids)
        matcher.join(joined)
        words[joined == BREAK] = BREAK
        return np.where(joined >= first_phrase, joined - first_phrase, words)

    forms = lemmas | {" ".join(parts): name for parts, name in phrases.items()}
    capitals, uses = (np.bincount(word_ids, counts, len(index)) for counts in (corpus.capitals, corpus.counts))
    corpus = corpus.rewritten(list(index), rewrite)
    corpus = replace(corpus, capitals=corpus.counts * capitals / np.maximum(uses, 1))
    return corpus, {form: word for form, word in forms.items() if form != word and form not in index}


def _named(phrases: Collection[tuple[str, ...]], lemmas: Mapping[str, str]) -> dict[tuple[str, ...], str]:
    """A phrase's name is its words, but "ice creams" goes by "ice cream" if that is a phrase too."""
    names = {}
    for parts in phrases:
        plain = (*parts[:-1], lemmas.get(parts[-1], parts[-1]))
        names[parts] = " ".join(plain if plain in phrases else parts)
    return names


def _inflected(phrases: Mapping[tuple[str, ...], str], lemmas: Mapping[str, str]) -> dict[tuple[str, ...], str]:
    """The phrases, and each of them with every form of its last word."""
    forms = defaultdict(list)
    for form, lemma in lemmas.items():
        forms[lemma].append(form)
    inflected = {(*parts[:-1], form): name for parts, name in phrases.items() for form in forms.get(parts[-1], ())}
    return inflected | dict(phrases)


class _Spellings:
    """A corpus as read. In an annotated one, several of its words may have one form."""

    def __init__(self, corpus: Corpus, lang: str) -> None:
        self.corpus, self.lang = corpus, lang
        self.forms = list(corpus.words)
        self.annotations: dict[int, tuple[str, str]] = {}
        for id, word in enumerate(corpus.words):
            if ANNOTATION in word:
                self.forms[id], lemma, pos = word.split(ANNOTATION)
                self.annotations[id] = lemma, pos
        self.index = {form: id for id, form in enumerate(dict.fromkeys(self.forms))}
        self.form_ids = np.array([self.index[form] for form in self.forms], np.int32)

    def has(self, forms: Sequence[str]) -> bool:
        return all(form in self.index for form in forms)

    def ids(self, forms: Sequence[str]) -> tuple[int, ...]:
        return tuple(self.index[form] for form in forms)

    @cached_property
    def counts(self) -> np.ndarray:
        return self._by_form(self.corpus.counts)

    def _by_form(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.form_ids, values, len(self.index)).astype(np.int64)

    def lemmas(self) -> dict[str, str]:
        """Each form's commonest lemma in the annotation, or else the dictionary's."""
        votes: Counter[tuple[str, str]] = Counter()
        for id, (lemma, _) in self.annotations.items():
            if lemma:
                votes[self.forms[id], lemma] += int(self.corpus.counts[id])
        annotated = {form: lemma for (form, lemma), _ in reversed(votes.most_common())}
        plain = {form: count for form, count in zip(self.index, self.counts.tolist()) if form not in annotated}
        if not plain:
            return annotated
        mostly_capital = 2 * self._by_form(self.corpus.capitals) > self.counts
        capitalised = {form for form, capital in zip(self.index, mostly_capital.tolist()) if capital}
        known = set(annotated.values())
        return choose_lemmas(plain, self.lang, known=known, capitalised=capitalised, confirm=self._confirm) | annotated

    def _confirm(self, guesses: Sequence[tuple[str, str]]) -> list[bool]:
        """Whether each form tends to stand near its guessed lemma, as the forms of a rare word do."""
        pairs = pl.DataFrame(np.array(list(map(self._ids_or_none, guesses)), np.int32), ["form", "lemma"], orient="row")
        wanted = np.zeros(len(self.index) + 3, bool)
        wanted[pairs.to_numpy()] = True

        def count(part: Part) -> list[np.ndarray]:
            text = renumbered(part.ids(), self.form_ids)
            places = np.flatnonzero(looked_up(wanted, text))
            seen = pl.DataFrame({"form": text[places], "passage": places // PASSAGE}).unique()
            asked = seen.join(pairs, on="form")
            met = asked.join(seen.rename({"form": "lemma"}), on=["lemma", "passage"])
            return [np.bincount(rows["form"].to_numpy(), minlength=len(self.index)) for rows in (asked, met)]

        passages, shared = LOCAL.sums(count, self.corpus.parts, 2)
        forms = pairs["form"].to_numpy()
        return (shared[forms] >= np.maximum(SHARED_PASSAGES * passages[forms], 1)).tolist()

    def _ids_or_none(self, forms: Sequence[str]) -> list[int]:
        """An annotated lemma that never occurs as a form gets an id that the text lacks."""
        return [self.index.get(form, len(self.index)) for form in forms]

    def of_pos(self, tags: Collection[str]) -> np.ndarray:
        """Which of the corpus's words have one of the parts of speech."""
        if not tags:
            return np.ones(len(self.forms), bool)
        found = {pos.upper() for _, pos in self.annotations.values() if pos}
        if not found:
            raise InputError("--pos needs a corpus that gives parts of speech, such as CoNLL-U or a vertical file.")
        wanted = {tag.upper() for tag in tags}
        if wanted.isdisjoint(found):
            raise InputError(f"No word is tagged {', '.join(tags)}. The corpus has: {', '.join(sorted(found))}.")
        chosen = np.zeros(len(self.forms), bool)
        chosen[[id for id, (_, pos) in self.annotations.items() if pos.upper() in wanted]] = True
        return chosen

    def collocations(self, chosen: np.ndarray, min_count: int) -> set[tuple[str, ...]]:
        """The phrases among content words of the chosen parts of speech."""
        forms, grammar = list(self.index), function_words(self.lang)
        content = (self._by_form(chosen) > 0) & (self.counts >= min_count)
        for id in np.flatnonzero(content).tolist():
            content[id] = forms[id].lower() not in grammar and not is_number(forms[id])
        found = find_phrases(self.corpus, self.form_ids, self.counts, content, min_count)
        return {tuple(forms[id] for id in phrase) for phrase in found}
