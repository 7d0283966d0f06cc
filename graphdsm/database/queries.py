"""Run the shipped queries, with parameters that suit the loaded network."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from neo4j.graph import Entity, Path

from graphdsm.core.manifest import Manifest, check_layer_name
from graphdsm.core.nodes import Node
from graphdsm.cypher import Query, shipped_queries
from graphdsm.database.payload import common_words
from graphdsm.database.store import DatabaseStore
from graphdsm.errors import InputError
from graphdsm.store.lookup import find_words, language, require_words
from graphdsm.store.picture_links import LINKS
from graphdsm.store.protocol import Store

_WORDS = ("word", "other")
_LAYERS = ("layer", "first", "second")
_NEEDS = {"pictures": "pictures", "documents": "documents", "translations": "translation"}
"""The layer, made by ``align``, that a query names in its text."""
_OVER_VECTORS = ("cosine", "nearest")


def find_query(name: str, parameters: Mapping[str, Any] | None = None) -> Query:
    """The shipped query of that name, once the parameters have been checked against its own."""
    queries = shipped_queries()
    query = queries.get(name.removeprefix("cypher/").removesuffix(".cypher").replace("-", "_"))
    if query is None:
        raise InputError(f"There is no query {name!r}. Choose from: {', '.join(queries)}.")
    for key, value in (parameters or {}).items():
        if key not in query.examples:
            raise InputError(f"{query.name} has no parameter {key!r}. It takes: {', '.join(query.examples) or 'none'}.")
        if isinstance(query.examples[key], int) and not (isinstance(value, int) and 1 <= value < 2**31):
            raise InputError(f"{key} must be a whole number, at least 1, not {value!r}.")
    return query


def applicable(store: Store, query: Query) -> bool:
    """Whether the network has the layers that a query is about."""
    layers = store.manifest.layers
    if query.name in ("seen_not_said", "said_not_seen"):
        return {"text", "visual"} <= {info.modality for info in layers.values()}
    if query.name in _OVER_VECTORS:
        return bool(_indexed(store))
    if query.name == "pictures" and LINKS in store.manifest.attachments:
        return True
    if query.name in _NEEDS:
        return _NEEDS[query.name] in layers
    return len(layers) >= (2 if "second" in query.examples else 1)


def fitting_parameters(store: Store, query: Query, given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter: as given, with words spelled the network's way; else one that this network can answer."""
    given = {key: _layer_name(store.manifest, value) if key in _LAYERS else value for key, value in given.items()}
    values = {**query.examples, **_layers(store.manifest, query, given), **given}
    if query.name in _OVER_VECTORS and "layer" not in given:
        values["layer"] = next(iter(_indexed(store)), query.examples["layer"])
    lang = language(store, given.get("lang"))
    values["lang"] = lang if len(store.nodes.languages) > 1 else None
    for key in given.keys() & _WORDS:
        (id,) = find_words(store, [given[key]], lang)
        values[key] = store.nodes.names[id] if id >= 0 else given[key]
    if missing := [key for key in _WORDS if key in query.examples and key not in given]:
        layers = [values[key].lower() for key in _LAYERS if key in query.examples] + [_NEEDS.get(query.name, "")]
        if query.name == "pictures" and LINKS in store.manifest.attachments:
            layers = ["visual"]
        taken, examples = [values[key] for key in given.keys() & _WORDS], _words(store, layers, lang, query)
        for key in missing:
            values[key] = next((word for word in examples if word not in taken), values[key])
            taken.append(values[key])
        if query.name == "shared" and "other" in missing:
            values["other"] = _companion(store, values["layer"].lower(), values["word"], values["other"], lang)
    if "image" in query.examples and "image" not in given and len(images := store.nodes.ids("image")):
        values["image"] = store.nodes.names[images[0]]
    return {key: values[key] for key in query.examples}


def run(store: DatabaseStore, query: Query, given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The rows of a query, without the nodes and relationships that it returns for Browser to draw."""

    def attempt() -> list[Any]:
        values = fitting_parameters(store, query, given)
        _check(store, query, values)
        return (store.db.write if query.writes else store.db.read)(query.text, **values)

    records = store.consistent(attempt)
    if query.writes and not records:
        raise InputError("Nothing was written: the name is in use as a relationship type, or the two layers are one.")
    drawn = {key for record in records for key, value in record.items() if _drawn(value)}
    rows = [{key: value for key, value in record.items() if key not in drawn} for record in records]
    if any(row.get("cut_short") for row in rows):
        warnings.warn("The stored depth cut this list short. `graphdsm fuse` makes the whole layer.", stacklevel=3)
        return [row for row in rows if row["word"] is not None]
    return rows


def _indexed(store: Store) -> list[str]:
    return store.vectors if isinstance(store, DatabaseStore) else []


def _drawn(value: Any) -> bool:
    return isinstance(value, Entity | Path) or (isinstance(value, list) and all(map(_drawn, value[:1])))


def _check(store: DatabaseStore, query: Query, values: Mapping[str, Any]) -> None:
    """Cypher would answer a mistake with an empty table."""
    if query.name in _OVER_VECTORS and (layer := values["layer"].lower()) not in store.vectors:
        raise InputError(f"Cypher does not have the vectors of {layer!r}. Add them with `graphdsm db vectors {layer}`.")
    if not applicable(store, query):
        raise InputError(
            f"{query.name} needs layers that this network lacks. It has: {', '.join(store.manifest.layers)}."
        )
    for key in () if query.name in _OVER_VECTORS else values.keys() & _LAYERS:
        store.edges(store.manifest.layer(values[key]).name, np.empty(0, int))
    ids = require_words(store, [values[key] for key in _WORDS if key in values], values.get("lang"))
    for layer in (values["first"], values["second"]) if query.name == "compare" else ():
        if not len(store.edges(layer, ids, 1)):
            raise InputError(f"{values['word']!r} is too rare in {layer} to have neighbours there.")
    if query.name == "community" and not any("community" in own for own in store.properties(ids).values()):
        raise InputError(f"{values['word']!r} has no community yet. Write them with `graphdsm communities`.")
    if values.get("to"):
        language(store, values["to"])
    if "image" in values and store.nodes.find([Node("image", values["image"])])[0] < 0:
        raise InputError(f"There is no picture {values['image']!r}. `graphdsm cypher pictures word=...` names some.")
    if query.writes:
        check_layer_name(values["name"])
        if values["name"] in store.manifest.layers:
            raise InputError(f"There is already a layer {values['name']!r}. Choose another with name=NAME.")


def _layer_name(manifest: Manifest, given: str) -> str:
    """A slice may be named by its value, such as 1990."""
    with suppress(InputError):
        return manifest.layer(str(given)).name
    return given


def _layers(manifest: Manifest, query: Query, given: Mapping[str, Any]) -> dict[str, str]:
    """The default layer; and as a pair, the first slice and the last, a text layer and a visual one, or any two."""
    slices = [x.name for x in manifest.slices if x.name not in (given.get("first"), given.get("second"))]
    if query.name == "compare" and slices:
        return {"first": slices[0], "second": slices[-1]}

    def best(modality: str, taken: Collection[Any]) -> str:
        free = [info for info in manifest.layers.values() if info.name not in taken] or manifest.layers.values()
        order = sorted(free, key=lambda info: (info.modality != modality, bool(info.parts), info.name != "latent"))
        return order[0].name if order else ""

    first = given.get("first") or best("text", [given.get("second")])
    return {"layer": manifest.default_layer, "first": first, "second": best("visual", [first])}


def _companion(store: Store, layer: str, word: str, preferred: str, lang: str) -> str:
    """The preferred word if it shares neighbours with this one, and otherwise the neighbour that shares most."""
    first, second = find_words(store, [word, preferred], lang).tolist()
    if first < 0 or layer not in store.manifest.layers:
        return preferred
    near = store.edges(layer, np.array([first]), 20).target
    theirs = store.edges(layer, np.unique([*near, max(second, 0)]), 20)
    sharing = theirs.source[np.isin(theirs.target, near) & (theirs.source != first)]
    if second in sharing or not len(sharing):
        return preferred
    return store.nodes.names[np.bincount(sharing).argmax()]


def _words(store: Store, layers: list[str], lang: str, query: Query) -> Iterator[str]:
    """Words that have neighbours in all the layers: the query's own examples, then common, but not the commonest."""
    nodes = store.nodes

    def linked(ids: np.ndarray) -> list[str]:
        for layer in set(layers) & store.manifest.layers.keys():
            ids = ids[np.isin(ids, store.edges(layer, np.unique(ids), 1).source)]
        return [nodes.names[id] for id in ids]

    examples = find_words(store, [query.examples[key] for key in _WORDS if key in query.examples], lang)
    yield from linked(examples[examples >= 0])
    ids = common_words(nodes, lang)
    for batch in np.split(ids, 10 * 2 ** np.arange(len(ids).bit_length())):
        yield from sorted(linked(batch), key=lambda word: len(word) < 4)
    yield from (nodes.names[id] for id in ids)
