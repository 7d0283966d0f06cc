"""Which word a form belongs to. simplemma's dictionary proposes, and the words at hand confirm."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice

from graphdsm.core.headwords import HEADWORDS

OWN_INFLECTIONS = 0.1
"""A form whose own inflections are this frequent beside it is a word itself: "painting", because of "paintings"."""
RAREST_LEMMA = 0.02
"""A lemma that is rarer than this beside its form is a slip or a name, and not what people call the word."""
REGULAR = 0.01
"""An ending is regular if this share of the dictionary's forms have it."""
SHORTEST_STEM = 3
_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
_SAMPLE = 20_000

Confirm = Callable[[Sequence[tuple[str, str]]], Sequence[bool]]
"""Says, of pairs of a form and a guess at its lemma, which a corpus bears out."""


@cache
def dictionary(lang: str) -> Dictionary | None:
    """The language's dictionary, if there is one."""
    from simplemma.strategies import DefaultDictionaryFactory

    code = lang.partition("-")[0]
    try:
        return Dictionary(DefaultDictionaryFactory().get_dictionary(_CODES.get(code, code)), HEADWORDS.get(code, ()))
    except ValueError:
        return None


class Dictionary:
    def __init__(self, entries: Mapping[str, str], headwords: Container[str]) -> None:
        self._entries, self._headwords = entries, headwords

    def lemma(self, form: str, capital: bool = False) -> str | None:
        """What the dictionary says of a form, in the form's letter case; None if it lacks the form.

        ``capital`` says that the form is usually written with one, which tells German "Reise" from "reise".
        """
        if form in self._headwords:
            return form
        if not form.islower():
            return self._entries.get(form)
        usual, other = (form.capitalize(), form) if capital else (form, form.capitalize())
        lemma = self._entries.get(usual) or self._entries.get(other)
        if not lemma and "oe" in form:  # Networks spell out the ligature, and the French dictionary does not.
            lemma = self._entries.get(form.replace("oe", "œ"))
        return lemma and lemma.lower().replace("œ", "oe")

    def guesses(self, form: str) -> list[str]:
        """What the form's lemma would be if its ending were regular, the commonest ending first."""
        if not form.endswith(self._endings):
            return []
        stems = ((form.removesuffix(ending), instead) for ending, instead in self._rules if form.endswith(ending))
        return [stem + instead for stem, instead in stems if len(stem) >= SHORTEST_STEM]

    @cached_property
    def _rules(self) -> list[tuple[str, str]]:
        """The regular endings, each with what the lemma has in its place."""
        rules: Counter[tuple[str, str]] = Counter()
        for form in islice(self._entries, 0, None, len(self._entries) // _SAMPLE + 1):
            lemma = self._entries[form]
            stem = _shared_length(form, lemma)
            if SHORTEST_STEM <= stem < len(form):
                rules[form[stem:], lemma[stem:]] += 1
        least = REGULAR * rules.total()
        return [rule for rule, count in rules.most_common() if count >= least]

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple({ending for ending, _ in self._rules})


def _shared_length(a: str, b: str) -> int:
    return next((place for place, (x, y) in enumerate(zip(a, b)) if x != y), min(len(a), len(b)))


def choose_lemmas(
    counts: Mapping[str, int],
    lang: str,
    *,
    known: Container[str] = (),
    capitalised: Container[str] = (),
    confirm: Confirm | None = None,
) -> dict[str, str]:
    """The lemma of each of the counted forms that is not a word itself.

    No lemma is invented: each is among the forms or the ``known`` words. A form that the dictionary lacks may take
    its lemma from a regular ending, but only if ``confirm`` bears that out.
    """
    if (entries := dictionary(lang)) is None:
        return {}

    def is_used(lemma: str, form: str) -> bool:
        return lemma in known or (lemma in counts and counts[lemma] >= RAREST_LEMMA * counts[form])

    lemmas, guesses = {}, []
    for form in counts:
        lemma = entries.lemma(form, form in capitalised)
        if lemma is None:
            found = [x for x in entries.guesses(form) if is_used(x, form)] if confirm and form.isalpha() else []
            guesses += [(form, guess) for guess in found[:1]]
        elif lemma != form and len(form) > 1:
            # The dictionary has obsolete lemmas, such as "growe" for "growing". Older German has ß for ss.
            proposed = [
                lemma,
                lemma.replace("ss", "ß"),
                *(guess for guess in entries.guesses(form) if lemma.startswith(guess)),
            ]
            if used := [x for x in proposed if is_used(x, form)]:
                lemmas[form] = used[0]
    if confirm and guesses:
        lemmas |= {form: guess for (form, guess), sure in zip(guesses, confirm(guesses)) if sure}
    return _one_step(lemmas, counts)


def _one_step(lemmas: Mapping[str, str], counts: Mapping[str, int]) -> dict[str, str]:
    """Settle forms that are both an inflection and a lemma: they are words if their inflections are frequent."""
    inflected: Counter[str] = Counter()
    for form, lemma in lemmas.items():
        inflected[lemma] += counts[form]
    forms = {form: lemma for form, lemma in lemmas.items() if inflected[form] < OWN_INFLECTIONS * max(counts[form], 1)}
    return {form: lemma for form, lemma in forms.items() if lemma not in forms}
