"""CoNLL-U, CoNLL-U Plus, and the CoNLL-X and CoNLL-2009 files before them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..chunks import Piece
from ..errors import InputError
from ..streams import suffix
from .annotated import annotated_piece
from .file import BLANK_LINE, CorpusFile

if TYPE_CHECKING:
    import polars as pl

_TOKEN = re.compile(r"\d+([-.]\d+)?\t[^\t]{1,80}(\t[^\t]*){4,}")
_DECLARED = re.compile(r"# *global\.columns *= *(.*)")
_COMMENT = re.compile(r"# *(?:newdoc +|meta::)?([^=]*?) *= *(.*?)\s*")
_ABOUT_SENTENCE = re.compile(r"sent_id|text(_\w+)?|translit|s_type|newpar.*|global\..*")
_TEXT = r"^# *text *= *"
_STANDARD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS"]


def matches(file: CorpusFile) -> bool:
    if "\t" not in file.sample:
        return False
    if file.top and _DECLARED.match(file.top[0]):
        return True
    rows = [line for line in file.top if not line.startswith("#")]
    if not any(_TOKEN.fullmatch(row) for row in rows[:3]):
        return False
    if suffix(file.stream.name) == ".conllu":
        return True
    tokens = sum(bool(_TOKEN.fullmatch(row)) and "\t_" in row for row in rows)
    return 10 * tokens >= 8 * len(rows)


def read(file: CorpusFile) -> Iterator[Piece]:
    """The tokens are the syntactic words: French "du" is "de" and "le". Empty nodes are left out."""
    import polars as pl

    file.how = "CoNLL-U, with its sentences, lemmas and parts of speech"
    declared = _DECLARED.match("".join(file.top[:1]))
    columns = declared[1].upper().split() if declared else _STANDARD
    if not {"ID", "FORM"} <= set(columns) or len(set(columns)) < len(columns):
        raise InputError(f"{file.stream.name}, line 1: global.columns needs ID and FORM, and no name twice. Mend it.")

    def annotation(name: str) -> pl.Expr:
        if name not in columns:
            return pl.lit(None, pl.String)
        return pl.when(~pl.col(name).is_in(["_", ""])).then(name)

    for first_line, block in file.blocks_ending_at(BLANK_LINE):
        lines = _parsed(block, columns)
        if len(wrong := lines["malformed"].arg_true()):
            raise InputError(
                f"{file.stream.name}, line {first_line + wrong[0]}: expected a token's number and its columns, "
                "between tabs. Mend the line, or give --text-format if this is not CoNLL-U."
            )
        comments = lines.select("row", "sentence", "text").filter(lines["comment"])
        written = comments.filter(pl.col("text").str.contains(_TEXT))
        written = written.select("sentence", written=pl.col("text").str.replace(_TEXT, ""))
        written = written.filter(pl.col("written") != "")
        pos = annotation("UPOS").fill_null(annotation("XPOS"))
        tokens = lines.select("row", "sentence", form="FORM", lemma=annotation("LEMMA"), pos=pos).filter(lines["word"])
        yield annotated_piece(tokens, _documents(comments), written.unique("sentence", keep="last"))


def _parsed(block: bytes, columns: list[str]) -> pl.DataFrame:
    """Each line's columns, its kind and the number of its sentence."""
    import polars as pl

    header = "\t".join(columns).encode() + b"\n"
    lines = pl.read_csv(header + block, separator="\t", quote_char=None, infer_schema=False, truncate_ragged_lines=True)
    # The first cell is also a comment's text. Files joined with `cat` keep their byte-order marks.
    lines = lines.with_columns(text=pl.first().fill_null("").str.strip_chars(" \ufeff")).with_row_index("row")
    text = pl.col("text")
    number = text if columns[0] == "ID" else pl.col("ID")
    lines = lines.with_columns(comment=text.str.starts_with("#"), blank=text == "")
    lines = lines.with_columns(word=number.cast(pl.UInt32, strict=False).is_not_null())
    is_token = (pl.col("word") | number.str.contains(r"^\d+[-.]\d+$")) & pl.col("FORM").is_not_null()
    # A sentence also ends where the next begins, in files that have lost their empty lines.
    restarts = pl.col("word").shift(1) & (pl.col("comment") | (number == "1") | number.str.starts_with("1-"))
    return lines.with_columns(
        malformed=~(is_token.fill_null(False) | pl.col("comment") | pl.col("blank")),
        sentence=(pl.col("blank") | restarts.fill_null(False)).cum_sum(),
    )


def _documents(comments: pl.DataFrame) -> dict[int, dict[str, str]]:
    """The id and the other attributes that the comments around each ``# newdoc`` give."""
    import polars as pl

    opening = comments.filter(pl.col("text").str.contains(r"^# *newdoc\b"))["sentence"]
    nearby = comments.filter(pl.col("sentence").is_in(opening.implode()))
    by_sentence = nearby.group_by("sentence", maintain_order=True).agg(pl.first("row"), "text")
    documents = {}
    for _, row, texts in by_sentence.rows():
        pairs = (found.groups() for text in texts if (found := _COMMENT.fullmatch(text[:1000])))
        documents[row] = {
            name.removeprefix("newdoc_"): value for name, value in pairs if not _ABOUT_SENTENCE.fullmatch(name)
        }
    return documents
