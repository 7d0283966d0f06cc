"""The guide in Browser's sidebar: type a word, and every statement below it follows."""

from __future__ import annotations

from html import escape
from urllib.parse import quote

from graphdsm.core.manifest import LayerInfo
from graphdsm.cypher import literal
from graphdsm.database.browser.statements import Statements
from graphdsm.palette import layer_colours
from graphdsm.store.protocol import Store

_SECTIONS = {
    "The word": ("word", ["side_by_side", "slices", "neighbors", "ego", "seen_not_said", "tagged", "translations"]),
    "Beside the word": ("other", ["shared", "path"]),
    "The whole network": (None, ["hubs"]),
}
"""Each heading's input and statements."""
_MEANINGS = {
    "cooc": "words that occur in the same sentences",
    "context": "words that have the same words beside them",
    "latent": "words that are used alike",
    "visual": "words whose pictures look alike",
    "audio": "words whose sounds are alike",
    "pictures": "from a word to pictures that might show it",
    "documents": "from a picture to texts",
    "illustrations": "from a text to pictures",
    "translation": "from a word to other languages",
}
_PLACEHOLDERS = {"word": "\ue000", "other": "\ue001"}
"""Private characters, which pass through Cypher's and HTML's escapes."""

_INPUT = "width: 9em; margin: 6px; padding: 3px 6px; color: #1a1a1a; background: #fff"
_CODE = "white-space: pre-wrap; overflow-wrap: anywhere; font-size: 11px; color: #fff; margin: 4px 0 14px"


def guide(store: Store, explorer: str) -> str:
    """One page on this network's own words and layers, with a link to the explorer at that address."""
    statements = Statements(store)
    possible = statements.names()
    address = f"{explorer}#word?w={quote(statements.values.get('word', ''), safe='')}"
    parts = [
        "<p>Type a word, and press a statement's play button, or click its text to edit it. "
        "Double-click a word in a graph to see its nearest words.</p>"
        f'<p><a target="_blank" value-key="word" href="{address}">See the word in the explorer</a>, with its pictures '
        "and sentences. If that is not running: <code>graphdsm explore NET</code></p>"
    ]
    for heading, (key, names) in _SECTIONS.items():
        if items := [_runnable(statements, name) for name in names if name in possible]:
            parts += [f"<h4>{heading} {_input(statements, key) if key else ''}</h4>", *items]
    colours = layer_colours(store.manifest.layers)
    parts.append("<h4>The layers</h4><p>Each is a relationship type. Rank 1 is the nearest.</p>")
    parts += [_legend(info, colours[name]) for name, info in store.manifest.layers.items()]
    parts.append('<p style="margin: 14px 0"><code>graphdsm cypher</code> lists more queries.</p>')
    return f'<title>Explore the network</title><div style="padding: 0 18px">{"".join(parts)}</div>'


def _input(statements: Statements, key: str) -> str:
    """Browser copies what is typed there to each element whose ``value-key`` names it."""
    return f'<input value-for="{key}" aria-label="{key}" value="{_escaped(statements.values[key])}" style="{_INPUT}">'


def _runnable(statements: Statements, name: str) -> str:
    code = escape(statements.text(name, **_PLACEHOLDERS), quote=False)
    for key, placeholder in _PLACEHOLDERS.items():
        word = _escaped(literal(statements.values[key], quote='"')[1:-1])
        code = code.replace(placeholder, f'<span value-key="{key}" style="font-weight: bold">{word}</span>')
    return f'<b>{statements.title(name)}</b><pre class="code runnable" style="{_CODE}">{code}</pre>'


def _legend(info: LayerInfo, colour: str) -> str:
    meaning = f"a fusion of {', '.join(info.parts)}" if info.parts else _MEANINGS.get(info.name, "")
    if info.slice:
        meaning = f"words that are used alike in the slice {_escaped(info.slice)}"
    source = "" if info.modality in (info.name, "crossmodal") else f" ({_escaped(info.modality)})"
    return (
        f'<div style="border-left: 6px solid {colour}; padding-left: 8px; margin: 3px 0">'
        f"<b>{info.name.upper()}</b>{source} {meaning}</div>"
    )


def _escaped(text: str) -> str:
    """Browser deletes from a guide whatever looks like an event handler, such as `` one=two``."""
    return escape(text).replace("=", "&#61;")
