"""Neo4j Browser: its style, the guide, favourites, and links that open it on a query."""

from __future__ import annotations

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from graphdsm._runtime.outputs import replacing
from graphdsm.cypher import shipped_queries
from graphdsm.database.browser.guide import guide
from graphdsm.database.browser.statements import Statements
from graphdsm.database.browser.style import style
from graphdsm.database.queries import applicable, find_query, fitting_parameters
from graphdsm.database.server.process import Run, Server
from graphdsm.store.protocol import Store

STYLE = "graphdsm.grass"
FAVORITES = "graphdsm-favorites.zip"
USUAL_EXPLORER = "http://127.0.0.1:7475/"


def write_browser_files(store: Store, folder: Path, force: bool) -> list[Path]:
    """The style and the favourites, to be dropped into the Browser of any server."""
    statements = {
        query.name: query.inlined(fitting_parameters(store, query, {}))
        for query in shipped_queries().values()
        if applicable(store, query)
    }
    short = Statements(store)
    statements |= {name: f"// {short.title(name)}\n{short.text(name)}" for name in short.names()}
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / STYLE, force) as sheet, replacing(folder / FAVORITES, force) as favorites:
        sheet.write_text(style(store, patched=False), encoding="utf-8")
        with zipfile.ZipFile(favorites, "w") as archive:
            for name, statement in statements.items():
                archive.writestr(f"graphdsm/{name}.cypher", statement)
    return [folder / STYLE, folder / FAVORITES]


def install_style_and_guide(server: Server, store: Store, explorer: str = USUAL_EXPLORER) -> None:
    """Make the local Browser's style and guide those of a network. The guide links to the ``explorer``."""
    if server.site.is_dir():
        (server.site / STYLE).write_text(style(store, patched=True), encoding="utf-8")
        (server.site / "guide.html").write_bytes(guide(store, explorer).encode("ascii", "xmlcharrefreplace"))


def first_statement(store: Store, name: str | None, parameters: Mapping[str, Any]) -> str:
    """A shipped query, in the guide's short form if it has one. By default, a word's neighbours."""
    if name is None:
        modalities = {info.modality for info in store.manifest.layers.values()}
        name = "side_by_side" if {"text", "visual"} <= modalities else "neighbors"
    query = find_query(name, parameters)
    values = fitting_parameters(store, query, parameters)
    short = Statements(store, values)
    return short.text(query.name) if query.name in short.names() else query.inlined(values)


def link(run: Run, statement: str) -> str:
    """Opens Browser with the login form and the editor filled in. It never holds the password."""
    statement = "\n".join(line for line in statement.splitlines() if not line.startswith("//"))
    # Every Browser knows connectURL. The first releases of the newer one do not know its synonym, dbms.
    fields = {"connectURL": run.uri.replace("://", "://neo4j@"), "db": "neo4j", "cmd": "edit", "arg": statement}
    return f"{run.browser}?{urlencode(fields, quote_via=quote)}"
