"""The local server's own copy of Browser, changed where its defaults do not suit a network of ranked neighbours.

The jar is pinned, and a test checks that it has each piece of text that is replaced.
"""

from __future__ import annotations

import json
import shutil
import zipfile
from pathlib import Path

from graphdsm.core.bundle import digest
from graphdsm.database.server.process import Server

# Databases of version 1 do not mark their default layer.
_DEFAULT_LAYER = """
COLLECT { MATCH (l:GraphDSMLayer) RETURN toUpper(l.name) ORDER BY l.is_default, l.name <> 'fused' LIMIT 1 }[0]
"""
_NEAREST = f"""
WITH a, {_DEFAULT_LAYER} AS usual, COLLECT {{ MATCH (l:GraphDSMLayer) RETURN toUpper(l.name) }} AS layers
CALL (a, usual, layers) {{
  WITH CASE WHEN EXISTS {{ (a)-[r]->() WHERE type(r) = usual }} THEN [usual] ELSE layers END AS chosen
  MATCH path = (a)-[r]->() WHERE type(r) IN chosen
  RETURN path ORDER BY coalesce(r.rank, 0), r.weight DESC LIMIT 10
  UNION
  MATCH path = (a)-[r]-() WHERE NOT type(r) IN layers OR NOT a:GraphDSM
  RETURN path LIMIT 100
}}
RETURN path, 0 AS allNeighboursCount
"""
_CLOSEST_TIES = f"""
WITH {_DEFAULT_LAYER} AS usual, COLLECT {{ MATCH (l:GraphDSMLayer) RETURN toUpper(l.name) }} AS layers
MATCH (a)-[r]->(b) WHERE id(a) IN $existingNodeIds AND id(b) IN $newNodeIds
  AND (type(r) = usual AND r.rank <= 3 OR NOT type(r) IN layers)
RETURN r
"""

CLASSIC = {
    # A double click draws the ten nearest in the default layer, or in any if it has none, and users' own relationships.
    (
        r"WITH a, size([(a)--() | 1]) AS allNeighboursCount\nMATCH path = (a)--(o) WHERE NOT id(o) IN "
        r'[${t.join(",")}]\nRETURN path, allNeighboursCount\nORDER BY id(o)\nLIMIT ${n}'
    ): _NEAREST,
    # "Connect result nodes" draws only the closest ties, and only for a result that has no relationships.
    "this.getInternalRelationships(r,i).then(": (
        "(n&&!this.state.relationships.length?this.getInternalRelationships(r,i):Promise.resolve({relationships:[]}))"
        ".then("
    ),
    '"MATCH (a)-[r]->(b) WHERE id(a) IN $existingNodeIds AND id(b) IN $newNodeIds RETURN r;"': json.dumps(
        _CLOSEST_TIES
    ),
    # Our style is taken without being shown, and Neo4j's own welcome gives way to the guide.
    "function o(e){t(N.updateGraphStyleData(e)),i()}": (
        'function o(e){t(N.updateGraphStyleData(e)),r.endsWith("/graphdsm.grass")||i()}'
    ),
    'initCmd:":play start"': 'initCmd:""',
    # The panel of properties would hide a third of each graph.
    "nodePropertiesExpandedByDefault:!0": "nodePropertiesExpandedByDefault:!1",
    # What is typed or pasted into the guide stays text in its statements, and goes into its link to the explorer.
    "e.onkeyup=e=>{t.forEach(t=>{t.innerText=e.target.value})}": (
        "e.oninput=e=>{const word=e.target.value.trim();t.forEach(t=>{"
        't.href?t.hash="word?w="+encodeURIComponent(word):t.innerText=JSON.stringify(word).slice(1,-1)})}'
    ),
    # In a caption, {lang unless en} is "(de)" for a German word, and nothing for an English one.
    "(e,n)=>{const r=t.propertyMap[n];": (
        '(e,n)=>{const[key,usual]=n.split(" unless "),r=t.propertyMap[key];if(usual)return r&&r!==usual?"("+r+")":"";'
    ),
}
NEWER = {
    (
        "WITH a, size([(a)--() | 1]) AS allNeighboursCount\n"
        '      MATCH path = (a)--(o) WHERE NOT ${s}(o) IN [${n.join(",")}]\n'
        "      RETURN path, allNeighboursCount\n      ORDER BY ${s}(o)\n      LIMIT ${r}"
    ): _NEAREST,
    # A link fills in the editor, as it does in later releases.
    'switch(E){case"guide":': (
        'switch(E){case"edit":setTimeout(()=>pb.emit(h3.QuerySetMainEditorValue,{query:_}));break;case"guide":'
    ),
}
"""For the preview of the newer Browser, which the same jar has under /browser/preview/."""


def unpack_browser(server: Server) -> None:
    """Give a server its own copy of Browser's files, to which the style and the guide can be added."""
    version = digest([json.dumps([CLASSIC, NEWER]).encode()])
    for jar in server.jars.glob("*-neo4j-browser-*.jar"):
        done = server.site.parent / f"{jar.stem}-{version}"
        if done.exists():
            continue
        shutil.rmtree(server.site.parent, ignore_errors=True)
        with zipfile.ZipFile(jar) as archive:
            archive.extractall(server.site.parent, [name for name in archive.namelist() if name.startswith("browser/")])
        (app,) = server.site.glob("app-*.js")
        _replace(app, CLASSIC)
        patched = app.rename(app.with_name(f"graphdsm-{version}.js"))  # Or browsers would use their cached copy.
        _replace(server.site / "index.html", {app.name: patched.name})
        (newer,) = server.site.glob("preview/assets/index-*.js")
        _replace(newer, NEWER)
        done.touch()


def _replace(file: Path, replacements: dict[str, str]) -> None:
    content = file.read_bytes()
    for old, new in replacements.items():
        content = content.replace(old.encode(), new.encode())
    file.write_bytes(content)
