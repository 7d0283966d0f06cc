"""Choose a format by a file's name, and put the file in place whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from graphdsm.errors import InputError, StorageError
from graphdsm.exports.markup import write_gexf, write_graphml
from graphdsm.exports.page import view
from graphdsm.exports.selection import Names, Selection
from graphdsm.exports.tables import write_parquet, write_tsv
from graphdsm.exports.vectors import SUFFIXES, write_word2vec
from graphdsm.network import Location, Network

_WRITERS = {".graphml": write_graphml, ".gexf": write_gexf, ".tsv": write_tsv, ".parquet": write_parquet}


class Exported(NamedTuple):
    path: str
    nodes: int
    edges: int


def export(
    net: Network,
    path: Location,
    layers: Names = None,
    n: int | None = None,
    *,
    words: Names = None,
    radius: int = 1,
    lang: str | None = None,
    force: bool = False,
) -> Exported:
    """Write what ``graph`` would give for the same arguments to a .graphml, .gexf, .tsv or .parquet file.

    An .html file gets the page of ``view``, and a .vec or .bin file one layer's vectors in word2vec's text or binary
    format. An existing file is replaced only with ``force``.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (known := [*_WRITERS, ".html", *SUFFIXES]):
        raise InputError(f"The name {os.fspath(path)!r} gives no format. End it with one of {', '.join(known)}.")

    def write(draft: Path) -> tuple[int, int]:
        if suffix in SUFFIXES:
            layer, *others = net.layer_infos(layers) if layers else [net.manifest.layer()]
            if others or words or n:
                raise InputError(f"A {suffix} file holds one whole layer. Give one --layer, and no -n or --word.")
            return write_word2vec(net, layer.name, draft, suffix == ".bin"), 0
        if suffix == ".html":
            page = view(net, words, layers, n, radius=radius, lang=lang)
            draft.write_text(page.html, encoding="utf-8")
            return page.nodes, page.edges
        selection = Selection.of(net, layers, n, words, radius, lang)
        _WRITERS[suffix](selection, draft)
        return len(selection.properties), selection.edges

    # Only the draft is written again if a database is replaced meanwhile, so this is not decorated with ``reads``.
    with _replacing(Path(path).expanduser(), force) as draft:
        return Exported(os.fspath(path), *net.store.consistent(lambda: write(draft)))


@contextmanager
def _replacing(path: Path, force: bool) -> Iterator[Path]:
    """Yield a file in an empty folder, which takes the path's place when the block ends well."""
    target = path.resolve()
    _check_free(path, force)
    try:
        with TemporaryDirectory(prefix=".graphdsm-export-", dir=target.parent) as folder:
            draft = Path(folder, "draft")
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            _check_free(path, force)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}. Choose another place.") from error


def _check_free(path: Path, force: bool) -> None:
    if path.exists() and not path.is_file():
        raise StorageError(f"{path} exists and is not a file, so it is never replaced. Choose another name.")
    if path.exists() and not force:
        raise StorageError(f"{path} already exists. Replace it with --force (force=True in Python).")
