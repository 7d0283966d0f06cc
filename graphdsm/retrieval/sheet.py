"""Search results as one self-contained HTML page of thumbnails."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from html import escape

from graphdsm._runtime.paths import Location
from graphdsm.errors import InputError
from graphdsm.loaders import PictureFiles, Pictures, decode_picture
from graphdsm.retrieval.index import Hit
from graphdsm.store.base import BaseNetwork, reads
from graphdsm.store.thumbnails import read_thumbnails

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
.sheet img { display: block; width: 150px; height: 150px; object-fit: contain; background: #f2f2f2; margin-bottom: 4px }
.sheet small { display: block; color: #666 }
</style>
"""
_EXCERPT = 200


@reads
def contact_sheet(
    net: BaseNetwork, results: Mapping[str, Sequence[Hit]], among: Location | None = None, pictured: bool = False
) -> str:
    """A page with a row of hits for each query. Give ``among`` as to ``search``; ``pictured`` queries are files."""
    names = sorted({hit.image or hit.name for hits in results.values() for hit in hits})
    thumbnails = read_thumbnails(net, names) if among is None else {}
    with suppress(InputError):  # Rows of the user's own features have no pictures to show.
        if among is not None:
            with Pictures(among) as pictures:
                thumbnails = {name: _thumbnail(pictures.read(name), name) for name in names}
    sections = []
    for query, hits in results.items():
        shown = None
        if pictured:
            with suppress(InputError):
                shown = _thumbnail(PictureFiles().read(query), query)
        cards = "".join(_card(rank, hit, thumbnails.get(hit.image or hit.name)) for rank, hit in enumerate(hits, 1))
        body = f"<ol>{cards}</ol>" if hits else "<p>No word of this query is known.</p>"
        sections.append(
            f'<section class="sheet"><h2 dir="auto">{_picture(shown)}{escape(query)}</h2>{body}</section>\n'
        )
    return _HEAD + "".join(sections)


def _thumbnail(data: bytes, name: str) -> bytes:
    from graphdsm.features.pictures.scanning import thumbnail

    return thumbnail(decode_picture(data, name, 512)[0])


def _card(rank: int, hit: Hit, thumbnail: bytes | None) -> str:
    text = hit.text or ""
    excerpt = f'<div dir="auto">{escape(text[:_EXCERPT])}{"…" * (len(text) > _EXCERPT)}</div>'
    return f"<li>{_picture(thumbnail)}<b>{rank}.</b> {hit.score:.3f}{excerpt}<small>{escape(hit.name)}</small></li>"


def _picture(jpeg: bytes | None) -> str:
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">' if jpeg else ""
