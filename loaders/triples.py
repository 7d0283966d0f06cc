"""Knowledge bases: ConceptNet's assertions, or plain triples."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from .streams import PathLike, open_stream
from .tables import Record, language_code, number, records

_HEADS = ("head", "subject", "start", "source")
_RELATIONS = ("relation", "predicate", "rel")
_TAILS = ("tail", "object", "end", "target")
_CONCEPT = re.compile(r"/c/([^/]+)/([^/]+)")
_WEIGHT = re.compile(r'"weight": *([-+.\deE]+)')


class Triple(NamedTuple):
    """One fact. The languages are None where the file does not give them."""

    head: str
    relation: str
    tail: str
    head_lang: str | None = None
    tail_lang: str | None = None
    weight: float = 1.0


def read_triples(path: PathLike, lang: str | None = None) -> Iterator[Triple]:
    """Read the facts of a knowledge base, one at a time.

    Args:
        path: ConceptNet's assertions, or a table of head, relation and tail.
        lang: If given, facts in any other language are left out.

    Returns:
        The facts. ``/c/en/ice_cream/n`` becomes "ice cream" in ``en``. Links to web pages are left out.

    Raises:
        InputError: The file cannot be read, or a row lacks a head or a tail.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("facts.csv").write_text("head,relation,tail\\ndog,IsA,pet\\n")
        >>> [fact[:3] for fact in read_triples("facts.csv")]
        [('dog', 'IsA', 'pet')]
    """
    lang = language_code(lang or "")
    base = lang.partition("-")[0]
    with open_stream(path) as stream:
        having = f"\t/c/{base}" if lang and stream.peek(3) == b"/a/" else ""
        for triple in map(_triple, records(stream, _is_header, having=having)):
            wanted = not lang or {triple.head_lang, triple.tail_lang} <= {None, lang, base}
            if wanted and triple.relation != "ExternalURL":
                yield triple


def _triple(record: Record) -> Triple:
    record.check_width()
    head, relation, tail, weight = _fields(record)
    if not head or not tail:
        raise record.error("expected a head, a relation and a tail. Mend or remove the row.")
    if (value := number(weight or "1")) is None or not math.isfinite(value):
        raise record.error(f"the weight {weight[:40]!r} is not a number. Mend or remove the row.")
    lang = language_code(record.text("lang")) or None
    (head, head_lang), (tail, tail_lang) = _concept(head, lang), _concept(tail, lang)
    return Triple(head, relation.removeprefix("/r/"), tail, head_lang, tail_lang, value)


def _is_header(names: list[str]) -> bool:
    return sum(not set(names).isdisjoint(role) for role in (_HEADS, _RELATIONS, _TAILS)) > 1


def _fields(record: Record) -> tuple[str, str, str, str]:
    if record.cells:
        return record.text(*_HEADS), record.text(*_RELATIONS), record.text(*_TAILS), record.text("weight")
    cells = record.loose + [""] * 5
    if cells[0].startswith("/a/"):
        weight = _WEIGHT.search(cells[4])
        return cells[2], cells[1], cells[3], weight[1] if weight else ""
    if cells[0].startswith("/r/"):
        return cells[1], cells[0], cells[2], cells[3]
    return cells[0], cells[1], cells[2], cells[3]


def _concept(term: str, lang: str | None) -> tuple[str, str | None]:
    if found := _CONCEPT.match(term):
        term, lang = found[2], found[1]
    return term.replace("_", " "), lang
