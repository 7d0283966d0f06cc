"""The table of a network's nodes. Strings at the surface, integer ids inside."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from graphdsm.core.bundle import Bundle
from graphdsm.core.near_spellings import NearSpellings

CONTENT, FUNCTION_WORD, SYMBOL = range(3)
"""The classes of word. A symbol is a bare number or a single letter."""


class Node(NamedTuple):
    """A node's identity. ``kind`` is any name, such as word, image or document. A picture has no language."""

    kind: str
    name: str
    lang: str = ""


@dataclass(frozen=True)
class Nodes:
    """Nodes sorted by kind, name and language. An id is a position, so ties broken by id are in code-point order."""

    kinds: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    langs: list[str] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=dict)
    """Properties such as frequency or text, with None where a node has none."""

    @classmethod
    def of(cls, nodes: Mapping[Node, Mapping[str, Any]]) -> Nodes:
        """The table of the given nodes and their properties."""
        order = sorted(nodes)
        keys = sorted({key for properties in nodes.values() for key, value in properties.items() if value is not None})
        columns = {key: [nodes[node].get(key) for node in order] for key in keys}
        return cls([n.kind for n in order], [n.name for n in order], [n.lang for n in order], columns)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Nodes:
        return cls(**bundle["table"])

    def to_bundle(self) -> Bundle:
        return {"table": {"kinds": self.kinds, "names": self.names, "langs": self.langs, "columns": self.columns}}

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, id: int) -> Node:
        return Node(self.kinds[id], self.names[id], self.langs[id])

    def __repr__(self) -> str:
        return f"<{len(self)} nodes>"

    def properties(self, id: int) -> dict[str, Any]:
        return {key: column[id] for key, column in self.columns.items() if column[id] is not None}

    def frequencies(self, ids: np.ndarray) -> np.ndarray:
        """Each node's count in the corpus; 0 where it has none."""
        column = self.columns.get("frequency") or [None] * len(self)
        return np.array([column[id] if isinstance(column[id], int | float) else 0 for id in ids.tolist()], float)

    def find(self, nodes: Iterable[Node]) -> np.ndarray:
        """The id of each node, or -1 where there is none."""
        wanted = list(nodes)
        if len(wanted) * 50 > len(self):
            index = self._index
            return np.array([index.get(node, -1) for node in wanted], np.int32)
        places = [bisect_left(range(len(self)), node, key=self.__getitem__) for node in wanted]
        return np.array([i if i < len(self) and self[i] == node else -1 for i, node in zip(places, wanted)], np.int32)

    def find_words(self, names: Sequence[str], lang: str) -> np.ndarray:
        """``find`` for words of one language, which is quicker for many."""
        if len(names) * 50 <= len(self):
            return self.find(Node("word", name, lang) for name in names)
        if lang not in self._words:
            self._words[lang] = {self.names[id]: id for id in self.ids("word", lang).tolist()}
        return np.fromiter(map(self._words[lang].get, names, repeat(-1)), np.int32, len(names))

    def forms(self, lang: str) -> dict[str, int]:
        """The node of each spelling that a word of the language lists under ``forms``."""
        if lang not in self._forms:
            listed = enumerate(zip(self.langs, self.columns.get("forms", ())))
            self._forms[lang] = {form: id for id, (own, forms) in listed if own == lang for form in forms or ()}
        return self._forms[lang]

    def in_lower_case(self, lang: str) -> dict[str, int]:
        """The node of each word and form of the language, in lower case. Small letters sort last, so they win."""
        if lang not in self._in_lower_case:
            forms = {form.lower(): id for form, id in self.forms(lang).items()}
            self._in_lower_case[lang] = forms | {self.names[id].lower(): id for id in self.ids("word", lang).tolist()}
        return self._in_lower_case[lang]

    def spellings(self, lang: str) -> NearSpellings:
        """The names of the language's nodes, to be searched for a misspelt one."""
        if lang not in self._spellings:
            self._spellings[lang] = NearSpellings([name for name, own in zip(self.names, self.langs) if own == lang])
        return self._spellings[lang]

    def ids(self, kind: str | None = None, lang: str | None = None) -> np.ndarray:
        """The ids of all nodes of a kind and language."""
        pairs = enumerate(zip(self.kinds, self.langs))
        return np.array([i for i, (k, ln) in pairs if kind in (None, k) and lang in (None, ln)], np.int32)

    @cached_property
    def languages(self) -> list[str]:
        return sorted(set(self.langs) - {""})

    @cached_property
    def groups(self) -> list[str]:
        """Each node's kind and language, as ``word:en``."""
        return list(map("{}:{}".format, self.kinds, self.langs))

    @cached_property
    def keys(self) -> list[str]:
        """Each node's name in networkx: the word itself if all nodes are words of one language.

        Otherwise ``word:LANG:NAME``, ``image:NAME`` and ``document:NAME``, with the language if documents share a name.
        """
        if set(self.kinds) <= {"word"} and len(set(self.langs)) <= 1:
            return self.names
        shared = Counter(zip(self.kinds, self.names))
        return [
            f"{kind}:{lang}:{name}" if kind == "word" or shared[kind, name] > 1 else f"{kind}:{name}"
            for kind, name, lang in zip(self.kinds, self.names, self.langs)
        ]

    @cached_property
    def by_key(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self))))

    @cached_property
    def _words(self) -> dict[str, dict[str, int]]:
        return {}

    @cached_property
    def _forms(self) -> dict[str, dict[str, int]]:
        return {}

    @cached_property
    def _in_lower_case(self) -> dict[str, dict[str, int]]:
        return {}

    @cached_property
    def _spellings(self) -> dict[str, NearSpellings]:
        return {}

    @cached_property
    def _index(self) -> dict[tuple[str, str, str], int]:
        return dict(zip(zip(self.kinds, self.names, self.langs), range(len(self))))


def label(kind: str) -> str:
    """A kind of node's label in Neo4j: ``Word`` for word, and ``SoundClip`` for sound_clip."""
    return "".join(part.capitalize() for part in re.split(r"[\W_]+", kind))


def with_plain_values(properties: dict[str, Any]) -> dict[str, Any]:
    """networkx writes no list to GraphML or GEXF, so a word's forms are one string."""
    forms = properties.get("forms")
    return properties | {"forms": ", ".join(forms)} if isinstance(forms, list) else properties
