"""A token a line, as CWB, Sketch Engine, TreeTagger and the CoNLL tasks of 2000 to 2003 have it.

No standard orders the columns, so each is known by what it holds.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..chunks import Piece
from ..errors import InputError
from ..markup import attributes
from ..parts_of_speech import are_tags
from ..streams import suffix
from ..tables import key
from .annotated import annotated_piece
from .file import CorpusFile

if TYPE_CHECKING:
    import polars as pl

_STRUCTURE = r"^(?:<[/?!]?[A-Za-z-][^\t]*>\s*$|-DOCSTART-|# [^\t]*=[^\t]*$)"
_BETWEEN_SENTENCES = r"^(?:\s*$|-DOCSTART-|</?(?:s|sentence|seg|u|p|head|text|doc|article)[\s>])"
_BLOCK_END = re.compile(rb"\n(?:[ \t]*|</(?:s|sentence|seg|u|p|text|doc)>)\n")
_FULL_STOP = re.compile(rb"\n[.!?](?:[ \t][^\n]*)?\n")
_DOCUMENT = re.compile(r"^<(doc|text|article) ", re.MULTILINE)
_MOST_SPACES = 9
_FORM_COLUMNS = {"word", "form", "token"}
_ANNOTATION_COLUMNS = {"lemma", "pos", "upos", "tag"}
_NO_LEMMA = ["", "_", "-", "--", "<unknown>", "<UNKNOWN>", "@card@", "@ord@"]
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


class _Layout(NamedTuple):
    separator: str
    form: int
    lemma: int | None
    pos: int | None
    lemma_suffix: bool
    """Whether lemmas end in their part of speech, as in "otter-n"."""
    header: str


def matches(file: CorpusFile) -> bool:
    if (layout := _layout(file)) is None or suffix(file.stream.name) in (".csv", ".json", ".jsonl"):
        return False
    in_sentences = any(re.match(r"<s[ >]", line) for line in file.top)
    stops = sum(re.split(r"[ \t]", line)[layout.form : layout.form + 1] == ["."] for line in file.top)
    if layout.separator == " " and layout.pos is not None and not in_sentences:
        return bool(stops or "\n\n" in file.sample.strip())  # Not a list such as "vitamin A", "plan B"
    return in_sentences or layout.pos is not None or 50 * stops >= len(file.top) > 2 * stops


def read(file: CorpusFile) -> Iterator[Piece]:
    import polars as pl

    if (layout := _layout(file)) is None:
        raise InputError(f"{file.stream.name} does not have one token a line. Leave out --text-format.")
    roles = {"words": layout.form, "lemmas": layout.lemma, "parts of speech": layout.pos}
    file.how = "vertical, " + ", ".join(f"{role} in column {at + 1}" for role, at in roles.items() if at is not None)
    has_sentences = re.search(r"^<(s|sentence)[ >]|[^>\s][ \t]*\n[ \t]*\n\S", file.sample, re.MULTILINE)
    document = found[0] if (found := _DOCUMENT.search(file.sample)) else "<doc "
    text = pl.col("text")
    for _, block in file.blocks_ending_at(_BLOCK_END if has_sentences else _FULL_STOP):
        lines = _line_frame(block).with_columns(_cells(layout))
        ends = text.str.contains(_BETWEEN_SENTENCES)
        if not has_sentences:
            ends |= pl.col("form").is_in([".", "!", "?", "。"]).shift(1).fill_null(False)
        lines = lines.with_columns(sentence=ends.cum_sum())
        tokens = lines.filter(~text.str.contains(_STRUCTURE), pl.col("form") != "", text != layout.header)
        openings = lines.filter(text.str.starts_with(document)).select("row", "text").rows()
        yield annotated_piece(tokens, {row: attributes(tag) for row, tag in openings})


def _line_frame(block: bytes) -> pl.DataFrame:
    """The block's lines as ``text``, numbered from 0 as ``row``."""
    import polars as pl

    lines = pl.Series("text", [block]).cast(pl.String).str.split("\n").explode(empty_as_null=False).head(-1)
    # Files joined with `cat` keep their byte-order marks.
    return lines.str.strip_prefix("\ufeff").to_frame().with_row_index("row")


def _cells(layout: _Layout) -> list[pl.Expr]:
    import polars as pl

    def cell(place: int | None) -> pl.Expr:
        if place is None:
            return pl.lit(None, pl.String)
        value = pl.col("text").str.split(layout.separator).list.get(place, null_on_oob=True)
        return value.str.strip_chars().str.replace_many(_ENTITIES)

    lemma, pos = cell(layout.lemma), cell(layout.pos)
    if layout.lemma_suffix:
        lemma = lemma.str.replace(r"-[a-z]$", "")
    return [
        cell(layout.form).alias("form"),
        pl.when(~lemma.is_in(_NO_LEMMA)).then(lemma).alias("lemma"),
        pl.when(~pos.is_in(["", "_"])).then(pos).alias("pos"),
    ]


def _layout(file: CorpusFile) -> _Layout | None:
    """None unless nearly all lines have the same number of cells, with a single token in the first."""
    lines = [line.rstrip() for line in file.top if not (line[0] in "<-#" and re.match(_STRUCTURE, line))]
    if not lines or sum(line.count(" ") for line in lines) > _MOST_SPACES * len(lines):
        return None
    separator = "\t" if 2 * sum("\t" in line for line in lines) > len(lines) else " "
    rows = [line.split(separator) for line in lines]
    names = set(map(key, rows[0][:20]))
    header = lines[0] if names & _FORM_COLUMNS and names & _ANNOTATION_COLUMNS else ""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if 10 * count < 9 * len(rows):
        return None
    columns = list(zip(*(row for row in rows[bool(header) :] if len(row) == width)))
    if not columns or any(2 * sum(" " in cell for cell in column) > len(column) for column in columns):
        return None
    form = int(width > 1 and all(map(str.isdigit, columns[0])))
    if 3 * sum(cell[:1].isalpha() for cell in columns[form]) < len(columns[form]):
        return None
    others = range(form + 1, width)
    lemma = next((at for at in others if _are_lemmas(columns[at], columns[form])), None)
    pos = next((at for at in others if at != lemma and _are_labels(columns[at], separator, lemma)), None)
    if separator == " " and width > 1 and pos is None:
        return None
    suffixed = lemma is not None and 2 * sum(cell[-2:-1] == "-" for cell in columns[lemma]) > len(columns[lemma])
    return _Layout(separator, form, lemma, pos, suffixed, header)


def _are_lemmas(cells: Sequence[str], forms: Sequence[str]) -> bool:
    """Most lemmas start as their word does."""
    pairs = [(cell, form) for cell, form in zip(cells, forms) if form[:1].isalpha() and cell not in _NO_LEMMA]
    return 2 * sum(cell[:2].lower() == form[:2].lower() for cell, form in pairs) > max(len(pairs), len(cells) / 5)


def _are_labels(cells: Sequence[str], separator: str, lemma: int | None) -> bool:
    """Beside lemmas, any codes will do. Between spaces, a column of words must not pass for tags."""
    if separator == " ":
        return not any(map(str.islower, cells)) and (are_tags(cells) or _mark_entities(cells))
    is_coded = lemma is not None and any(cell[:1].isalpha() for cell in cells) and len(set(cells)) < 100
    return are_tags(cells) or _mark_entities(cells) or is_coded


def _mark_entities(cells: Sequence[str]) -> bool:
    return all(re.fullmatch(r"O|[BIES]-\S+", cell) for cell in cells)
