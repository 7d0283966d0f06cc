"""The graph model: what marks our nodes in a database, and the record of the network that is published there.

Every load has a random id. Its words, pictures and documents carry the label ``GraphDSM`` and that id in ``_load``;
they get ``Word``, ``Image`` or ``Document`` when the one ``GraphDSMNetwork`` node starts to name the load.
"""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from graphdsm.core.manifest import LayerInfo, Manifest, check_layer_name
from graphdsm.core.nodes import Nodes
from graphdsm.database.connection import Database
from graphdsm.errors import DatabaseError

VERSION = 1
LABELS = {"word": "Word", "image": "Image", "document": "Document"}
OUR_LABELS = "GraphDSM|GraphDSMData|GraphDSMLayer|GraphDSMNetwork"
NODE_KEYS = ("name", "lang", "_id", "_load")
EDGE_KEYS = ("modality", "weight", "rank")
INDEXES = {
    "graphdsm_node": ("GraphDSM", "name"),
    "graphdsm_data": ("GraphDSMData", "key"),
    "graphdsm_layer": ("GraphDSMLayer", "name"),
    "graphdsm_community": ("Word", "community"),
    **{f"graphdsm_{kind}": (label, "name") for kind, label in LABELS.items()},
}


def node_properties(nodes: Nodes, id: int, load: str) -> dict[str, Any]:
    _, name, lang = nodes[id]
    return {"name": name, **nodes.properties(id), **({"lang": lang} if lang else {}), "_id": id, "_load": load}


@dataclass(frozen=True)
class LoadedManifest(Manifest):
    """A manifest cut down to the layers that were loaded. Those that they fuse still score, but have no edges."""

    supporting: Mapping[str, LayerInfo] = field(default_factory=dict)

    def layer(self, name: str | None = None) -> LayerInfo:
        return self.supporting.get((name or "").lower()) or super().layer(name)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_json().items() if key != "supporting"}

    @classmethod
    def of(cls, manifest: Manifest, visible: Mapping[str, LayerInfo]) -> LoadedManifest:
        """``manifest.layers`` are all that have features or edges in the database; ``visible`` are those with edges."""
        supporting = {name: info for name, info in manifest.layers.items() if name not in visible}
        return replace(cls(**vars(manifest)), layers=dict(visible), supporting=supporting)

    def dumps(self) -> str:
        everything = replace(self, layers={**self.layers, **self.supporting}).to_json()
        return json.dumps({"manifest": everything, "visible": list(self.layers)})

    @classmethod
    def loads(cls, text: str) -> LoadedManifest:
        data = json.loads(text)
        manifest = Manifest.from_json(data["manifest"])
        return cls.of(manifest, {name: manifest.layers[name] for name in data["visible"]})


@dataclass(frozen=True)
class Published:
    """The network that a database holds."""

    load: str
    manifest: LoadedManifest
    """As it was loaded."""
    written: dict[str, LayerInfo]
    """Layers that users have since written with Cypher."""
    contents: dict[str, Any]
    """Where its bundles lie among the data pages."""
    node_keys: list[str]
    edge_keys: list[str]
    """The properties that came with the load. Any others are users' own."""


def published_load(db: Database) -> str | None:
    found = db.read("MATCH (network:GraphDSMNetwork) RETURN network.load")
    return found[0][0] if found else None


def published(db: Database) -> Published | None:
    """The published network, if there is one."""
    query = "MATCH (n:GraphDSMNetwork) RETURN n, COLLECT { MATCH (layer:GraphDSMLayer) RETURN layer } AS layers"
    # A commit reaches the indexes a moment after it reaches the nodes. A loader that was killed never clears the flag.
    deadline = time.monotonic() + 3
    while (found := db.read(query)) and found[0]["n"].get("settling") and time.monotonic() < deadline:
        time.sleep(0.02)
    if not found:
        return None
    record, layers = found[0]
    if record["version"] > VERSION:
        raise DatabaseError(
            f"The network at {db.uri} has format version {record['version']}; this release reads {VERSION}. "
            "Upgrade graphdsm."
        )
    written = {layer["name"]: _written(layer) for layer in layers if "how" in layer}
    manifest, contents = LoadedManifest.loads(record["manifest"]), json.loads(record["contents"])
    return Published(record["load"], manifest, written, contents, record["node_keys"], record["edge_keys"])


def _written(layer: Mapping[str, Any]) -> LayerInfo:
    check_layer_name(layer["name"])
    return LayerInfo(layer["name"], layer["modality"], layer["depth"], layer["edges"], settings={"how": layer["how"]})
