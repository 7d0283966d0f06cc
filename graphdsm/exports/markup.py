"""GraphML and GEXF, as Gephi and networkx read them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import polars as pl

from graphdsm.core.nodes import with_plain_values
from graphdsm.exports.selection import Selection
from graphdsm.palette import group_colour, layer_colours
from graphdsm.store.lookup import sole_language

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ENTITIES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_TYPES = {bool: "boolean", int: "long", float: "double"}
_EDGE_TYPES = {"layer": "string", "modality": "string", "rank": "long", "distance": "double"}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def legal(text: str) -> str:
    """The text with a visible symbol, such as ␌, for each character that XML 1.0 cannot hold."""
    return _FORBIDDEN.sub(lambda found: chr(0x2400 + ord(found[0])) if found[0] < " " else "\ufffd", text)


def distinct(texts: list[str]) -> list[str]:
    """Legal forms of distinct texts. One that would equal another gains a prime; a legal text never changes."""
    taken, forms = set(texts), []
    for text in texts:
        if (form := legal(text)) != text:
            while form in taken:
                form += "′"
            taken.add(form)
        forms.append(form)
    return forms


def write_graphml(selection: Selection, path: Path) -> None:
    table = _NodeTable.of(selection, {})
    keys = [("label", "node", "label", "string"), *((f"n{i}", "node", *x) for i, x in enumerate(table.columns))]
    keys += [(name, "edge", name, kind) for name, kind in (_EDGE_TYPES | {"weight": "double"}).items()]
    keys += [(name, "graph", name, "string") for name in _about(selection)]
    head = [
        _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        *('<key id="{}" for="{}" attr.name="{}" attr.type="{}"/>\n'.format(*key) for key in keys),
        '<graph edgedefault="directed">\n',
        *(f'<data key="{name}">{_text(value)}</data>\n' for name, value in _about(selection).items()),
    ]
    nodes = (
        f'<node id="{id}"><data key="label">{label}</data>'
        + "".join(f'<data key="n{i}">{value}</data>' for i, value in values)
        + "</node>\n"
        for id, label, values in table.rows
    )
    data = "".join(f'<data key="{name}">{{{name}}}</data>' for name in [*_EDGE_TYPES, "weight"])
    # Gephi merges the edges between two nodes unless their labels differ.
    edge = '<edge id="e{id}" source="{source}" target="{target}" label="{layer}">' + data + "</edge>"
    _write(path, head, nodes, _edges(selection, table, edge), ["</graph>\n</graphml>\n"])


def write_gexf(selection: Selection, path: Path) -> None:
    """Nodes come placed and coloured by community, so that Gephi opens on a readable picture."""
    from graphdsm.exports.arrangement import arrange

    places = arrange(selection)
    table = _NodeTable.of(selection, {id: {"community": place.community} for id, place in places.items()})
    attribute = '<attribute id="{}" title="{}" type="{}"/>\n'
    head = [
        _DECLARATION + '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n',
        '<meta><creator>graphdsm</creator></meta>\n<graph mode="static" defaultedgetype="directed">\n',
        '<attributes class="node">\n',
        *(attribute.format(f"n{i}", *column) for i, column in enumerate(table.columns)),
        '</attributes>\n<attributes class="edge">\n',
        *(attribute.format(name, name, kind) for name, kind in _EDGE_TYPES.items()),
        "</attributes>\n<nodes>\n",
    ]
    nodes = (
        f'<node id="{id}" label="{label}"><attvalues>'
        + "".join(f'<attvalue for="n{i}" value="{value}"/>' for i, value in values)
        + f"</attvalues><viz:color {_channels(group_colour(place.community))}/>"
        + f'<viz:position x="{place.x:.1f}" y="{place.y:.1f}" z="0"/></node>\n'
        for (id, label, values), place in zip(table.rows, places.values())
    )
    # Gephi merges the edges between two nodes unless their kinds differ.
    edge = '<edge id="e{id}" source="{source}" target="{target}" weight="{weight}" kind="{layer}"><attvalues>'
    edge += "".join(f'<attvalue for="{name}" value="{{{name}}}"/>' for name in _EDGE_TYPES)
    edge += "</attvalues><viz:color {colour}/></edge>"
    edges = _edges(selection, table, edge)
    _write(path, head, nodes, ["</nodes>\n<edges>\n"], edges, ["</edges>\n</graph>\n</gexf>\n"])


@dataclass(frozen=True)
class _NodeTable:
    """Nodes as escaped text."""

    ids: list[str]
    """Of all the network's nodes."""
    columns: list[tuple[str, str]]
    """Each attribute's name and type."""
    rows: Iterator[tuple[str, str, list[tuple[int, str]]]]
    """Each chosen node's id, label, and values by column."""

    @classmethod
    def of(cls, selection: Selection, added: Mapping[int, dict[str, Any]]) -> _NodeTable:
        """A node's own properties win over those that are ``added``."""
        nodes, records = selection.net.nodes, {}
        types: dict[str, set[str]] = {}
        for id, properties in selection.properties.items():
            identity = {key: value for key, value in nodes[id]._asdict().items() if value}
            records[id] = added.get(id, {}) | with_plain_values(properties) | identity
            for key, value in records[id].items():
                types.setdefault(key, set()).add(_TYPES.get(type(value), "string"))
        titles = distinct([f"node {key}" if key.lower() in ("id", "label") else key for key in types])
        columns = [(_text(title), _common_type(found)) for title, found in zip(titles, types.values())]
        ids, places = [_text(key) for key in distinct(selection.keys)], {key: i for i, key in enumerate(types)}
        rows = (
            (ids[id], _text(nodes.names[id]), [(places[key], _text(value)) for key, value in record.items()])
            for id, record in records.items()
        )
        return cls(ids, columns, rows)


def _common_type(types: set[str]) -> str:
    return min(types) if len(types) == 1 or types == {"double", "long"} else "string"


def _text(value: Any) -> str:
    return escape(
        legal(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)), _ENTITIES
    )


def _channels(colour: str) -> str:
    return 'r="{}" g="{}" b="{}"'.format(*bytes.fromhex(colour[1:]))


def _about(selection: Selection) -> dict[str, str]:
    """What ``to_neo4j`` needs to recognise a graph that was read back."""
    about = {"build": selection.net.manifest.build, "layers": " ".join(layer.name for layer in selection.layers)}
    return about | ({"lang": lang} if (lang := sole_language(selection.layers)) else {})


def _edges(selection: Selection, table: _NodeTable, template: str) -> Iterator[str]:
    """Blocks of lines, each the template with an edge's columns in its braces."""
    pieces = re.split("[{}]", template + "\n")
    line = pl.concat_str(pl.col(piece) if place % 2 else pl.lit(piece) for place, piece in enumerate(pieces))
    colours, count = layer_colours(selection.net.layers), 0
    for frame in selection.frames(table.ids):
        if len(frame):
            colour = _channels(colours[frame["layer"][0]])
            frame = frame.with_columns(modality=pl.lit(_text(frame["modality"][0])), colour=pl.lit(colour))
            yield frame.with_row_index("id", count).select(line.str.join()).item()
            count += len(frame)


def _write(path: Path, *parts: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for part in parts:
            file.writelines(part)
