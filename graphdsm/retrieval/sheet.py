"""Search results as one self-contained HTML page of thumbnails."""

from __future__ import annotations

import base64
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape
from typing import TYPE_CHECKING

from graphdsm.errors import InputError
from graphdsm.loaders import PictureFiles, Pictures, decode_picture
from graphdsm.retrieval.index import Hit
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.thumbnails import read_thumbnails

if TYPE_CHECKING:
    from graphdsm.retrieval.pairs import Images

# A picture is shrunk to fit its frame but never enlarged, which would blur it.
_HEAD = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>graphdsm search</title>
<style>
.sheet { font: 14px system-ui, sans-serif; margin: 0 16px 28px }
.sheet h2 { font-size: 17px; overflow-wrap: anywhere }
.sheet ol { display: flex; flex-wrap: wrap; gap: 14px; list-style: none; padding: 0 }
.sheet li { width: 150px; overflow-wrap: anywhere }
.sheet .frame { display: flex; align-items: flex-end; min-height: 96px; margin-bottom: 4px }
.sheet img { max-width: 150px; max-height: 150px; outline: 1px solid #ddd }
.sheet small { display: block; color: #666 }
</style>
"""
_EXCERPT = 200
_SHARP_SIDE = 300
"""Twice the frame, for dense screens."""
_SHARP_QUALITY = 85


@reads
def contact_sheet(
    net: BaseNetwork, results: Mapping[str, Sequence[Hit]], among: Images | None = None, pictured: bool = False
) -> str:
    """A web page with a row of hits for each query. It holds its pictures, and runs no script.

    Args:
        net: The network that was searched. It has the thumbnails of its own pictures.
        results: The hits of each query, from ``search``.
        among: The new pictures that were searched, as given to ``search``.
        pictured: Whether the queries are picture files, to be shown beside their names.

    Returns:
        The page as HTML. A hit whose picture cannot be read, or is a row of features, is shown without one.

    Raises:
        StorageError: The network's thumbnails are damaged.

    Examples:
        >>> net = graphdsm.align(*graphdsm.demo.toy_documents())
        >>> page = contact_sheet(net, {"dog": net.search("dog", n=3)})
        >>> page.count("<small>dog-")
        3
    """
    names = sorted({hit.image or hit.name for hits in results.values() for hit in hits})
    thumbnails = read_thumbnails(net, names) if among is None else _new_thumbnails(among, names)
    sections = []
    for query, hits in results.items():
        shown = _thumbnail(PictureFiles(), query) if pictured else None
        cards = "".join(_card(rank, hit, thumbnails.get(hit.image or hit.name)) for rank, hit in enumerate(hits, 1))
        body = f"<ol>{cards}</ol>" if hits else "<p>This query has no known word that carries meaning.</p>"
        sections.append(f'<section class="sheet"><h2 dir="auto">{_frame(shown)}{escape(query)}</h2>{body}</section>\n')
    return _HEAD + "".join(sections)


def _new_thumbnails(among: Images, names: Sequence[str]) -> Mapping[str, bytes | None]:
    """None for the user's own features, in memory or in a file, which have no pictures to show."""
    if isinstance(among, str | os.PathLike):
        with suppress(InputError), Pictures(among) as pictures:
            return {name: _thumbnail(pictures, name) for name in names}
    return {}


def _thumbnail(pictures: Pictures | PictureFiles, name: str) -> bytes | None:
    from graphdsm.features.pictures.scanning import thumbnail

    try:
        frames = decode_picture(pictures.read(name), name, 2 * _SHARP_SIDE)
    except InputError:
        return None
    return thumbnail(frames[len(frames) // 2], _SHARP_SIDE, _SHARP_QUALITY)


def _card(rank: int, hit: Hit, thumbnail: bytes | None) -> str:
    text = hit.text or ""
    if len(text) > _EXCERPT:
        text = text[:_EXCERPT] + "…"
    excerpt = f'<div dir="auto">{escape(text)}</div>'
    return f"<li>{_frame(thumbnail)}<b>{rank}.</b> {hit.score:.3f}{excerpt}<small>{escape(hit.name)}</small></li>"


def _frame(jpeg: bytes | None) -> str:
    if not jpeg:
        return ""
    return f'<span class="frame"><img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"></span>'
