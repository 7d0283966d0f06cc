"""Export a network in the format that a file's name gives."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from graphdsm._runtime.outputs import replacing
from graphdsm._runtime.paths import Location
from graphdsm.errors import InputError
from graphdsm.exports.markup import write_gexf, write_graphml
from graphdsm.exports.page import view
from graphdsm.exports.selection import Selection
from graphdsm.exports.tables import write_parquet, write_tsv
from graphdsm.exports.vectors import SUFFIXES, write_word2vec
from graphdsm.store.base import BaseNetwork, Names

_WRITERS = {".graphml": write_graphml, ".gexf": write_gexf, ".tsv": write_tsv, ".parquet": write_parquet}
_FIGURES = (".svg", ".pdf", ".png")


class Exported(NamedTuple):
    path: str
    nodes: int
    edges: int


def export(
    net: BaseNetwork,
    path: Location,
    layers: Names,
    n: int | None,
    *,
    words: Names,
    radius: int,
    lang: str | None,
    compare: Sequence[str] | None,
    sentences: bool,
    force: bool,
) -> Exported:
    """``Network.export`` documents the arguments."""
    suffix = Path(path).suffix.lower()
    if suffix not in (known := [*_WRITERS, ".html", *_FIGURES, *SUFFIXES]):
        raise InputError(f"The name {os.fspath(path)!r} gives no format. End it with one of {', '.join(known)}.")
    if sentences and suffix != ".html":
        raise InputError("Only an .html page can hold sentences. Leave out --sentences.")
    if compare and suffix not in _FIGURES:
        raise InputError("A comparison is exported as a figure: .svg, .pdf or .png. For its table, see compare --csv.")

    def write(draft: Path) -> tuple[int, int]:
        if suffix in _FIGURES:
            from graphdsm.exports.figures import write_figure

            chosen = Selection.of(net, layers or net.manifest.default_layer, n, words, radius, lang)
            return write_figure(chosen, compare, draft, suffix[1:])
        if suffix in SUFFIXES:
            layer, *others = net.layer_infos(layers or net.manifest.default_layer)
            if others or words or n:
                raise InputError(f"A {suffix} file holds one whole layer. Give one --layer, and no -n or --word.")
            return write_word2vec(net, layer.name, draft, suffix == ".bin"), 0
        if suffix == ".html":
            page = view(net, words, layers, n, radius=radius, lang=lang, sentences=sentences)
            draft.write_text(page.html, encoding="utf-8")
            return page.nodes, page.edges
        selection = Selection.of(net, layers, n, words, radius, lang)
        _WRITERS[suffix](selection, draft)
        return len(selection.properties), selection.edges

    # Only the draft is written again if a database is replaced meanwhile, so this is not decorated with ``reads``.
    with replacing(path, force) as draft:
        return Exported(os.fspath(path), *net.store.consistent(lambda: write(draft)))
