"""Neo4j Browser: its style, the guide, favourites, and links that open it on a query."""

from __future__ import annotations

import html
import shutil
import zipfile
from pathlib import Path
from urllib.parse import quote, urlencode

from graphdsm._runtime.outputs import replacing
from graphdsm.core.manifest import Manifest
from graphdsm.cypher import shipped_queries
from graphdsm.database.queries import applicable, fitting_parameters
from graphdsm.database.schema import USUAL_KINDS, label
from graphdsm.database.server.process import Run, Server
from graphdsm.palette import NODE_COLOURS, layer_colours
from graphdsm.store.protocol import Store

STYLE = "graphdsm.grass"
FAVORITES = "graphdsm-favorites.zip"

_GUIDE = {
    "Neighbours": ("side_by_side", "neighbors", "ego"),
    "Two layers": ("intersection", "union", "seen_not_said"),
    "Two words": ("pair", "shared", "path"),
    "Pictures and languages": ("translations", "pictures", "documents"),
    "The whole network": ("layers", "hubs", "agreement"),
}


def style(manifest: Manifest) -> str:
    """A GraSS style sheet: names as captions, and a colour-blind-safe colour for each layer."""
    rules = [
        "node { diameter: 50px; color: #A5ABB6; border-color: #9AA1AC; border-width: 2px; "
        "text-color-internal: #FFFFFF; font-size: 10px; }",
        "relationship { color: #A5ABB6; shaft-width: 1px; font-size: 8px; padding: 3px; "
        "text-color-external: #000000; text-color-internal: #FFFFFF; caption: '<type>'; }",
    ]
    for name, kind in {"GraphDSM": "word", **{label(kind): kind for kind in USUAL_KINDS}}.items():
        fill, border = NODE_COLOURS[kind]
        rules.append(
            f"node.{name} {{ caption: '{{name}}'; diameter: 65px; color: {fill}; border-color: {border}; "
            "text-color-internal: #1A1A1A; font-size: 12px; }"
        )
    for name, colour in layer_colours(manifest.layers).items():
        rules.append(f"relationship.{name.upper()} {{ color: {colour}; shaft-width: 2px; }}")
    return "\n".join(rules) + "\n"


def guide(store: Store) -> str:
    """Slides of queries that run with a click, on this network's own words and layers."""
    slides = []
    for heading, names in _GUIDE.items():
        queries = [query for name in names if applicable(store, query := shipped_queries()[name])]
        items = "".join(
            f"<h5>{html.escape(query.title)}</h5>"
            '<pre class="code runnable standalone-example" style="max-height: 5em; overflow: auto; font-size: 11px">'
            f"{html.escape(query.inlined(fitting_parameters(store, query, {})).partition(chr(10))[2])}</pre>"
            for query in queries
        )
        if queries:
            slides.append(
                f'<slide class="row-fluid"><div class="col-sm-3"><h3>{heading}</h3><p>Press a query\'s play button to '
                "run it, or click its text to edit the word.</p><p><code>graphdsm cypher</code> lists them all.</p>"
                f'</div><div class="col-sm-9">{items}</div></slide>'
            )
    return f'<article class="guide"><carousel class="deck container-fluid">{"".join(slides)}</carousel></article>'


def write_browser_files(store: Store, folder: Path, force: bool) -> list[Path]:
    """The style and the favourites, to be dropped into the Browser of any server."""
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / STYLE, force) as sheet, replacing(folder / FAVORITES, force) as favorites:
        sheet.write_text(style(store.manifest))
        with zipfile.ZipFile(favorites, "w") as archive:
            for query in shipped_queries().values():
                if applicable(store, query):
                    archive.writestr(
                        f"graphdsm/{query.name}.cypher", query.inlined(fitting_parameters(store, query, {}))
                    )
    return [folder / STYLE, folder / FAVORITES]


def unpack_browser(server: Server) -> None:
    """Give a server its own copy of Browser's files, to which the style and the guide can be added."""
    for jar in server.jars.glob("*-neo4j-browser-*.jar"):
        done = server.site.parent / jar.stem
        if not done.exists():
            shutil.rmtree(server.site.parent, ignore_errors=True)
            with zipfile.ZipFile(jar) as archive:
                archive.extractall(server.site.parent, [n for n in archive.namelist() if n.startswith("browser/")])
            done.touch()


def install_style_and_guide(server: Server, store: Store) -> None:
    """Make the local Browser's style and guide those of a network."""
    if server.site.is_dir():
        (server.site / STYLE).write_text(style(store.manifest))
        (server.site / "guide.html").write_bytes(guide(store).encode("ascii", "xmlcharrefreplace"))


def first_query(manifest: Manifest) -> str:
    return "side_by_side" if {"text", "visual"} <= {x.modality for x in manifest.layers.values()} else "neighbors"


def link(run: Run, statement: str) -> str:
    """Opens Browser with the login form and the editor filled in. It never holds the password."""
    statement = "\n".join(line for line in statement.splitlines() if not line.startswith("//"))
    fields = {"dbms": run.uri.replace("://", "://neo4j@"), "db": "neo4j", "cmd": "edit", "arg": statement}
    return f"{run.browser}?{urlencode(fields, quote_via=quote)}"
