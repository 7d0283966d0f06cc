"""The graph model: what marks our nodes in a database, and the record of the network that is published there.

Every load has a random id. Its nodes carry the label ``GraphDSM`` and that id in ``_load``;
they get a public label, such as ``Word``, when the one ``GraphDSMNetwork`` node starts to name the load.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from graphdsm.core.manifest import LayerInfo, Manifest, check_layer_name
from graphdsm.core.nodes import Node, label
from graphdsm.database.connection import Database
from graphdsm.errors import DatabaseError

VERSION = 2
NODE_KEYS = ("name", "lang", "_id", "_load")
EDGE_KEYS = ("modality", "weight", "rank")
TAGGED_IN = "tagged_in"
"""A word's most typical pictures. A load adds this property for Cypher, and Python does not read it back."""
USUAL_KINDS = ("word", "image", "document")
OUR_INDEXES = "graphdsm_(node|data|layer|community|word|image|document|kind_.+|vectors|vector_.+)"
"""The names of the indexes that graphdsm makes, as a regular expression."""

_RECORD_KEYS = ("version", "load", "lineage", "manifest", "contents", "edge_keys")


def indexes(kinds: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The label and the property of each index that a network with these kinds of node has."""
    return {
        "graphdsm_node": ("GraphDSM", "name"),
        "graphdsm_data": ("GraphDSMData", "key"),
        "graphdsm_layer": ("GraphDSMLayer", "name"),
        "graphdsm_community": ("Word", "community"),
        **{f"graphdsm_{kind}": (label(kind), "name") for kind in USUAL_KINDS},
        **{f"graphdsm_kind_{label(kind)}": (label(kind), "name") for kind in kinds if kind not in USUAL_KINDS},
    }


def node_properties(node: Node, own: Mapping[str, Any], id: int, load: str) -> dict[str, Any]:
    return {**own, "name": node.name, **({"lang": node.lang} if node.lang else {}), "_id": id, "_load": load}


@dataclass(frozen=True)
class LoadedManifest(Manifest):
    """A manifest cut down to the layers that were loaded. Those that they fuse still score, but have no edges."""

    supporting: Mapping[str, LayerInfo] = field(default_factory=dict)
    carried: tuple[str, ...] = field(default=(), compare=False)
    """Where a load returns the manifest: the edits that it carried over."""

    def layer(self, name: str | None = None) -> LayerInfo:
        return self.supporting.get((name or "").lower()) or super().layer(name)

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_json().items() if key not in ("supporting", "carried")}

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

    record: Mapping[str, Any]
    """The properties of the ``GraphDSMNetwork`` node."""
    written: Mapping[str, LayerInfo] = field(default_factory=dict)
    """Layers that users have written with Cypher."""

    @property
    def load(self) -> str:
        return self.record["load"]

    @property
    def lineage(self) -> str:
        """The first load into this database. It tells a replaced network from another database at the same address."""
        return self.record.get("lineage") or self.load

    @cached_property
    def manifest(self) -> LoadedManifest:
        return LoadedManifest.loads(self.record["manifest"])

    @cached_property
    def contents(self) -> dict[str, Any]:
        """Where its bundles lie among the data pages."""
        return json.loads(self.record["contents"])

    @property
    def previous(self) -> Published | None:
        """The load that this one replaces, until all that users did to it has been taken over."""
        return Published(json.loads(self.record["previous"])) if self.record.get("previous") else None

    @property
    def vectors(self) -> list[str]:
        """The layers that have a vector index."""
        return self.record.get("vectors") or []

    @property
    def vectors_are_stale(self) -> bool:
        return bool(self.vectors) and self.record.get("vectors_load") != self.load

    def dumps(self) -> str:
        return json.dumps({key: self.record.get(key) for key in _RECORD_KEYS})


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
    return Published(dict(record), {layer["name"]: _written(layer) for layer in layers if "how" in layer})


def _written(layer: Mapping[str, Any]) -> LayerInfo:
    check_layer_name(layer["name"])
    return LayerInfo(layer["name"], layer["modality"], layer["depth"], layer["edges"], settings={"how": layer["how"]})
