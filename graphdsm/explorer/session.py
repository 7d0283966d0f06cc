"""A network as the explorer's routes see it."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from graphdsm.analysis.adjacency import names
from graphdsm.core.edges import Edges
from graphdsm.core.manifest import LayerInfo
from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import find_words, require_words
from graphdsm.store.picture_links import word_pictures

T = TypeVar("T")
Question = Mapping[str, str]
"""A request's parameters. ``w`` and ``with`` are nodes, ``lang`` is theirs, and ``layers`` are joined by commas."""
Answer = dict[str, Any]


class Session:
    """Nodes go by their keys: a word of the network's language is its own, and others are like ``word:de:hund``."""

    def __init__(self, net: BaseNetwork) -> None:
        self.net, self._build = net, net.manifest.build
        self._kept: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = defaultdict(threading.Lock)

    def kept(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something that is slow to make, and holds until the network changes."""
        if self._build != self.net.manifest.build:
            self._build, self._kept = self.net.manifest.build, {}
        with self._locks[name]:
            kept = self._kept
            if name not in kept:
                kept[name] = make()
            return kept[name]

    def find(self, question: Question, parameter: str = "w") -> int:
        """The node that a parameter names. With no language given, a word may be of any."""
        word, lang, store = question.get(parameter, ""), question.get("lang") or None, self.net.store
        if not word:
            raise InputError("Type a word in the search box.")
        for tried in [lang] if lang else [None, *self.net.nodes.languages]:
            if (id := int(find_words(store, [word], tried)[0])) >= 0:
                return id
        return int(require_words(store, [word], lang)[0])

    def one_or_two(self, question: Question) -> list[int]:
        """The node ``w``, and the node ``with`` if that is given."""
        return [self.find(question), *([self.find(question, "with")] if question.get("with") else [])]

    def key(self, id: int) -> str:
        return names(self.net, [id])[0]

    def layers(self, question: Question) -> list[LayerInfo]:
        """Those that were asked for, if any."""
        return self.net.layer_infos([name for name in question.get("layers", "").split(",") if name])

    def nodes(self, ids: Iterable[int]) -> list[Answer]:
        """What the front end shows of each node: its ``label``, its ``lang`` if foreign, and its ``picture``."""
        table, lang, ids = self.net.nodes, self.net.manifest.lang, list(ids)
        own = {id: table.names[id] for id in ids if (table.kinds[id], table.langs[id]) == ("word", lang)}
        typical, found = word_pictures(self.net, list(own.values())), []
        for id, key in zip(ids, names(self.net, ids)):
            kind, name, own_lang = table[id]
            label = str(table.properties(id).get("text", name)) if kind == "document" else name
            picture = name if kind == "image" else typical[name][0] if id in own and name in typical else None
            foreign = "" if own_lang == lang else own_lang
            found.append({"key": key, "label": label, "kind": kind, "lang": foreign, "picture": picture})
        return found

    def graph(self, ids: Iterable[int], edges: Iterable[tuple[str, Edges]]) -> Answer:
        """The nodes, and the layers' edges among them as rows of source, target, layer, weight and rank.

        An edge's ends are places in the list of nodes.
        """
        place, rows = {id: number for number, id in enumerate(dict.fromkeys(ids))}, []
        for layer, block in edges:
            block = block[np.isin(block.target, list(place)) & np.isin(block.source, list(place))]
            for source, target, weight, rank in zip(*(column.tolist() for column in block.columns)):
                rows.append([place[source], place[target], layer, float(f"{weight:.4g}"), rank])
        return {"nodes": self.nodes(place), "edges": rows}
