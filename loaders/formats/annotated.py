"""What CoNLL-U and vertical files share: a token a line, made into sentences."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..chunks import Piece
from .file import documents_piece

if TYPE_CHECKING:
    import polars as pl


def annotated_piece(
    tokens: pl.DataFrame, documents: Mapping[int, Mapping[str, str]], written: pl.DataFrame | None = None
) -> Piece:
    """A piece with a sentence a line.

    ``tokens`` has the columns row, sentence, form, lemma and pos. ``documents`` gives the attributes of those that
    start in the block, by their row. ``written`` has the columns sentence and written, where the text is known.
    """
    import polars as pl

    tokens = tokens.with_columns(line=pl.col("sentence").rle_id().cast(pl.UInt32))
    sentences = tokens.select("row", "sentence").filter(tokens["line"].diff().fill_null(1) > 0)
    texts = pl.Series([None] * len(sentences), dtype=pl.String)
    if written is not None:
        texts = sentences.join(written, "sentence", how="left", maintain_order="left")["written"]
    if texts.has_nulls():
        forms = tokens.group_by("line", maintain_order=True).agg("form")["form"]
        texts = texts.fill_null(forms.list.join(" ").str.replace_all(r" ([.,;:!?])( |$)", "$1$2"))
    offsets = np.concatenate([[0], np.cumsum(texts.str.len_bytes().to_numpy() + 1, dtype=np.int64)])
    starts = offsets[np.searchsorted(sentences["row"].to_numpy(), list(documents))].tolist()
    text = (texts + "\n").str.join("").item().encode()
    piece = documents_piece(text, starts, list(documents.values()))
    return piece._replace(tokens=tokens.select("line", "form", "lemma", "pos"))
