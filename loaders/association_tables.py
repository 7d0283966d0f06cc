"""Tables of associations: a row for each pair, for each participant's answers, or for each word of a recited list."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from .tables import Record, number

_CUES = ("cue", "cueword", "stimulus", "stim", "prime", "source", "from", "word1", "node1", "word")
_RESPONSES = ("response", "responseword", "associate", "association", "answer", "target", "to", "word2", "node2")
# "FSG" and "#P" are USF's forward strength and count. Beside a column of responses, SWOW's "R1" is a count.
_SHARES = ("strength", "r123strength", "r1strength", "forwardstrength", "fsg", "weight", "share", "proportion")
_STRENGTHS = (*_SHARES, "probability", "count", "frequency", "freq", "r123", "r1", "p", "n", "value", "score")
_NUMBERED_RESPONSE = re.compile(r"(r|response|resp|asso|association|answer)\d+")
_NO_RESPONSE = {"NA", "No more responses", "Unknown word", "#Missing", "#Unknown"}
_ITEMS = ("item", "entry", "word", "response")
_LISTS = ("id", "subject", "subjectid", "subj", "participant", "participantid", "sid", "listnum", "list", "listid")
_POSITIONS = ("itemnum", "position", "order")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SAMPLE = 200
_CURE = "Name the columns cue, response and, if there is one, strength."


class Association(NamedTuple):
    """A cue, a word that it called to mind, and how strongly."""

    cue: str
    response: str
    strength: float


def is_header(names: Sequence[str]) -> bool:
    """Whether these are the columns of norms or of fluency lists. "word, answer, 3" is a pair, and no header."""
    if any(number(name) is not None for name in names[1:3]):
        return False
    return _is_norms(names) or bool(_first(_ITEMS, names) and _first(_LISTS, names))


def table_associations(records: Iterable[Record]) -> Iterator[Association]:
    """The rows' associations. An answer with no strength of its own counts 1."""
    records = iter(records)
    top = list(islice(records, _SAMPLE))
    if not top:
        return iter(())
    rows, names = chain(top, records), list(top[0].cells)
    if _is_norms(names):
        return _norms(rows, top)
    if is_header(names):
        return _fluency(rows, names)
    if names:
        raise top[0].error(f"it is unclear what {', '.join(map(repr, names[:5]))} hold. {_CURE}")
    return _unnamed(rows, top)


def association(row: Record, cue: str, response: str, cell: str, among_counts: bool = False) -> Association:
    """The association, if its strength is a sound number."""
    if among_counts and _THOUSANDS.fullmatch(cell):
        raise row.error(f"among whole numbers, {cell!r} may mean thousands or a fraction. Write it without the mark.")
    strength = number(cell)
    if strength is None or not math.isfinite(strength) or strength < 0:
        raise row.error(f"the strength {cell[:40]!r} is not a number of 0 or more. Mend or remove it.")
    return Association(cue, response, strength)


def _are_counts(cells: list[str]) -> bool:
    others = [cell for cell in cells if cell and not _THOUSANDS.fullmatch(cell)]
    return len(others) > 1 and all(map(str.isdigit, others))


def _first(wanted: Sequence[str], names: Sequence[str]) -> str:
    return next((name for name in wanted if name in names), "")


def _response_columns(names: Sequence[str]) -> list[str]:
    single = _first(_RESPONSES, names)
    return [single] if single else list(filter(_NUMBERED_RESPONSE.fullmatch, names))


def _is_norms(names: Sequence[str]) -> bool:
    return bool(_first(_CUES, names) and _response_columns(names))


def _norms(rows: Iterable[Record], top: list[Record]) -> Iterator[Association]:
    names = list(top[0].cells)
    cue, responses = _first(_CUES, names), _response_columns(names)
    strength = _strength_column(top, [name for name in names if name not in (cue, *responses)], responses)
    among_counts = bool(strength) and _are_counts([row.text(strength) for row in top])
    for row in rows:
        row.check_width()
        for column in responses:
            response = row.text(column)
            if response and strength:
                yield association(row, row.text(cue), response, row.text(strength), among_counts)
            elif response and response not in _NO_RESPONSE:
                yield Association(row.text(cue), response, 1.0)


def _strength_column(top: list[Record], others: list[str], responses: list[str]) -> str:
    """One with a known name, or else the third of three, if it has numbers and does not number people or answers."""
    if len(responses) > 1:
        return ""
    last = list(top[0].cells)[-1]
    is_third = others == [last] and last not in (*_LISTS, *_POSITIONS, "rt")
    if is_third and all(number(row.text(last)) is not None for row in top):
        return last
    return _first(_STRENGTHS, others)


def _fluency(rows: Iterable[Record], names: list[str]) -> Iterator[Association]:
    item, position = _first(_ITEMS, names), _first(_POSITIONS, names)
    identity = [name for name in names if name in (*_LISTS, "category", "group", "session")]
    lists: dict[tuple[str, ...], list[tuple[float, str]]] = {}
    for row in rows:
        row.check_width()
        entry = number(row.text(position)) or 0, row.text(item)
        lists.setdefault(tuple(map(row.text, identity)), []).append(entry)
    for entries in lists.values():
        yield from _successions([word for _, word in sorted(entries, key=lambda entry: entry[0])])


def _successions(words: Iterable[str]) -> Iterator[Association]:
    """In a recited list, each word is the cue for the next."""
    return (Association(cue, response, 1.0) for cue, response in pairwise(filter(None, words)))


def _unnamed(rows: Iterator[Record], top: list[Record]) -> Iterator[Association]:
    """With no known header: pairs, pairs with a strength, or a recited list a row."""
    sample = [row.loose for row in top if not _is_comment(row)]
    rows = (row for row in rows if not _is_comment(row))
    widths = {len(cells) for cells in sample}
    if _mostly_numbers(sample, 1) and not _mostly_numbers(sample, 0):
        raise top[-1].error(f"expected a cue and a response, but the second cell is a number. {_CURE}")
    if _mostly_numbers(sample, 2):
        strengths = [cells[2] if len(cells) > 2 else "" for cells in sample]
        if re.sub("[ _]", "", strengths[0]).isalpha() and number(strengths[0]) is None:
            next(rows)  # A header in other words than ours.
        among_counts = _are_counts([cell for cell in strengths if number(cell) is not None])
        for row in rows:
            if len(row.loose) < 3:
                raise row.error("expected a cue, a response and a strength. Mend or remove the row.")
            yield association(row, row.loose[0], row.loose[1], row.loose[2], among_counts)
    elif widths in ({3}, {4}) and len(sample) > 1:
        raise top[0].error(f"it is unclear what the columns hold. {_CURE}")
    else:
        yield from chain.from_iterable(_successions(row.loose) for row in rows)


def _is_comment(row: Record) -> bool:
    return bool(re.match(r"[#%]+(\s|$)", row.loose[0])) if row.loose else True


def _mostly_numbers(sample: list[list[str]], column: int) -> bool:
    numbers = sum(len(cells) > column and number(cells[column]) is not None for cells in sample)
    return numbers > 0 and 2 * numbers >= len(sample)
