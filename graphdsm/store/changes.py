"""Changes to a network. Each returns a new store and shares what it leaves alone."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from graphdsm.core.bundle import Bundle, digest, encode
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo, Manifest, check_layer_name
from graphdsm.core.nodes import Node, Nodes
from graphdsm.errors import InputError
from graphdsm.store.bundles import BundleStore, edges_bundle
from graphdsm.store.protocol import Store

if TYPE_CHECKING:
    from graphdsm.spaces import Space


def in_memory(store: Store) -> BundleStore:
    """The store itself if it holds bundles; else a copy of all that it holds."""
    if isinstance(store, BundleStore):
        return store
    return store.consistent(lambda: _copied(store))


def _copied(store: Store) -> BundleStore:
    manifest, bundles, layers = store.manifest, {"nodes": store.nodes.to_bundle()}, {}
    infos = list(manifest.layers.values())
    for info in infos:
        # A database may hold the features of a fusion's parts without their edges.
        edges = store.edges(info.name) if info.name in manifest.layers else Edges.concatenate([])
        layers[info.name] = replace(info, edges=len(edges))
        bundles[f"edges.{info.name}"] = edges_bundle(edges, len(store.nodes))
        if info.space:
            ids, tables = store.tables(info.name)
            bundles[f"features.{info.name}"] = {"ids": ids, **tables}
            infos += [part for part in map(manifest.layer, info.parts) if part not in infos]
    bundles |= {f"attachment.{name}": store.attachment(name) for name in manifest.attachments}
    return BundleStore(replace(Manifest.from_json(manifest.to_json()), layers=layers), bundles)


def with_nodes(
    store: BundleStore, added: Mapping[Node, Mapping[str, Any]], removed: Iterable[Node] = ()
) -> BundleStore:
    """Add and remove nodes, renumbering the layers. A node that is there already keeps its properties."""
    old, gone = store.nodes, set(removed)
    table = {node: dict(properties) for node, properties in added.items()}
    for id in range(len(old)):
        if old[id] not in gone:
            table[old[id]] = table.get(old[id], {}) | old.properties(id)
    nodes = Nodes.of(table)
    new_id = nodes.find(old[id] for id in range(len(old)))
    changed = {"nodes": nodes.to_bundle()}
    for name, info in store.manifest.layers.items():
        edges = store.edges(name)
        edges = Edges(new_id[edges.source], new_id[edges.target], edges.weight, edges.rank)
        changed[f"edges.{name}"] = edges_bundle(edges, len(nodes))
        used = [edges.source, edges.target]
        if info.space:
            ids, tables = store.tables(name)
            changed[f"features.{name}"] = {"ids": new_id[ids], **tables}
            used.append(new_id[ids])
        if any(ids.min(initial=0) < 0 for ids in used):
            raise InputError(f"The layer {name!r} still uses nodes that would be removed. Build a new network instead.")
    return revised(store, changed)


def with_layer(
    store: BundleStore,
    name: str,
    modality: str,
    depth: int,
    edges: Edges,
    space: Space | None = None,
    parts: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
) -> BundleStore:
    check_new_layer(store, name)
    for ids in (edges.source, edges.target, space.ids if space else edges.source):
        if len(ids) and not 0 <= ids.min() <= ids.max() < len(store.nodes):
            raise InputError(
                f"The layer {name!r} has an id that is no node's. `nodes.find` gives -1 for an unknown word: "
                "add such words with `add_nodes` first, or leave them out."
            )
    settings = dict(space.settings if space else {}) | dict(settings or {})
    used = np.zeros(len(store.nodes), bool)
    used[edges.source] = used[edges.target] = used[space.ids if space else []] = True
    among = tuple(sorted(set(compress(store.nodes.groups, used.tolist()))))
    info = LayerInfo(name, modality, depth, len(edges), space.kind if space else None, settings, tuple(parts), among)
    bundles = {f"edges.{name}": edges_bundle(edges, len(store.nodes))}
    if space:
        bundles[f"features.{name}"] = {"ids": space.ids, **space.tables}
    layers = {**store.manifest.layers, name: info}
    return revised(store, bundles, layers=layers, default_layer=store.manifest.default_layer or name)


def without_layer(store: BundleStore, name: str) -> BundleStore:
    layers = {other: info for other, info in store.manifest.layers.items() if other != name}
    if users := [other for other, info in layers.items() if info.space and name in info.parts]:
        raise InputError(f"The layer {name!r} cannot be replaced, because {users[0]!r} takes its scores from it.")
    default = store.manifest.default_layer
    kept = {key: bundle for key, bundle in store.bundles.items() if key not in (f"edges.{name}", f"features.{name}")}
    return revised(replace(store, bundles=kept), {}, layers=layers, default_layer="" if default == name else default)


def with_attachment(store: BundleStore, name: str, bundle: Bundle) -> BundleStore:
    attachments = tuple(sorted({*store.manifest.attachments, name}))
    return revised(store, {f"attachment.{name}": bundle}, attachments=attachments)


def nodes_of(store: Store, layers: Iterable[str]) -> set[Node]:
    """The nodes that the layers use, which may go when those are replaced."""
    used = np.zeros(len(store.nodes), bool)
    for layer in layers:
        edges = store.edges(layer)
        used[edges.source] = used[edges.target] = True
        if store.manifest.layer(layer).space:
            used[store.tables(layer)[0]] = True
    return {store.nodes[id] for id in np.flatnonzero(used).tolist()}


def check_new_layer(store: Store, name: str) -> None:
    check_layer_name(name)
    if name in store.manifest.layers:
        raise InputError(f"There is already a layer {name!r}. Choose another name, or replace it with --force.")


def revised(store: BundleStore, bundles: Mapping[str, Bundle], **fields: Any) -> BundleStore:
    """Replace bundles and fields of the manifest. The new build id digests the old one and the change."""
    manifest = replace(store.manifest, **fields)
    pieces: list[Any] = [json.dumps(manifest.to_json() | {"report": None, "recipe": None}).encode()]
    for bundle in bundles.values():
        pieces += [piece for value in bundle.values() for file in encode(value)[1].values() for piece in file]
    return BundleStore(replace(manifest, build=digest(pieces)), {**store.bundles, **bundles}, store.sentences)
