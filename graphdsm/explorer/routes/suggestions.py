"""The words that begin with what has been typed."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left, bisect_right
from difflib import get_close_matches

import numpy as np

from graphdsm.core.nodes import Nodes
from graphdsm.explorer.session import Answer, Question, Session

MOST = 8


class Prefixes:
    """Every spelling of every word, without case or accents, in order."""

    def __init__(self, nodes: Nodes) -> None:
        forms = nodes.columns.get("forms") or [None] * len(nodes)
        ids = nodes.ids("word").tolist()
        entries = [(folded(nodes.names[id]), False, id) for id in ids]
        entries = sorted(entries + [(folded(form), True, id) for id in ids for form in forms[id] or ()])
        self.spellings = [spelling for spelling, _, _ in entries]
        self.is_form = np.array([is_form for _, is_form, _ in entries], bool)
        self.ids = np.array([id for _, _, id in entries], np.int32)
        self.frequencies = nodes.frequencies(self.ids)

    def complete(self, typed: str) -> list[int]:
        """The words that are spelled so, then the commonest that begin so, and then those with a form that does."""
        (start, stop), exact = self._range(typed), bisect_right(self.spellings, typed)
        is_longer = np.arange(start, stop) >= exact
        order = np.lexsort((-self.frequencies[start:stop], self.is_form[start:stop], is_longer))
        return list(dict.fromkeys(self.ids[start + order[: 10 * MOST]].tolist()))[:MOST]

    def correct(self, typed: str) -> list[int]:
        """The words that are spelled nearly so, and have the same first letter."""
        start, stop = self._range(typed[:1])
        alike = [spelling for spelling in self.spellings[start:stop] if abs(len(spelling) - len(typed)) < 3]
        close = get_close_matches(typed, alike, MOST, cutoff=0.7)
        return list(dict.fromkeys(int(self.ids[bisect_left(self.spellings, spelling)]) for spelling in close))

    def _range(self, prefix: str) -> tuple[int, int]:
        return bisect_left(self.spellings, prefix), bisect_left(self.spellings, prefix + "\U0010ffff")


def suggestions(session: Session, question: Question) -> Answer:
    nodes, typed = session.net.nodes, folded(question.get("q", "").strip())[:100]
    prefixes = session.kept("prefixes", lambda: Prefixes(nodes))
    ids = prefixes.complete(typed) or prefixes.correct(typed)
    frequencies = nodes.frequencies(np.array(ids, int)).tolist()
    return {"nodes": [node | {"frequency": count} for node, count in zip(session.nodes(ids), frequencies)]}


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFD", text.casefold()) if not "\u0300" <= c <= "\u036f")
