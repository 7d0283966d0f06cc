"""Short statements for one network, to learn Cypher from.

The shipped queries serve any network, so they take layers as parameters and words as they are stored. These name their
layers, have each word once, find it in any of its forms, and say so if it is unknown.
"""

from __future__ import annotations

from collections.abc import Mapping
from string import Template
from typing import Any

from graphdsm.cypher import literal, shipped_queries
from graphdsm.database.queries import applicable, fitting_parameters
from graphdsm.store.picture_links import LINKS
from graphdsm.store.protocol import Store

_ONE_WORD = "WITH $word AS typed\n$find_w\n"
_TWO_WORDS = "WITH $word AS one, $other AS two\n$find_a\n$find_b\n"
_WORD = 'coalesce(w, "Unknown word: " + typed) AS word'
_WORDS = (
    'CASE WHEN a IS NULL THEN "Unknown word: " + one\n  WHEN b IS NULL THEN "Unknown word: " + two\n'
    "  ELSE [a, b] END AS words"
)

_TEMPLATES = {
    "side_by_side": (
        "Its nearest words in two layers",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:$first|$second]->(v) WHERE r.rank <= $n\nRETURN {_WORD}, r, v",
    ),
    "slices": (
        "Its nearest words in the first slice and in the last",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:$slices]->(v) WHERE r.rank <= $n\nRETURN {_WORD}, r, v",
    ),
    "neighbors": (
        "Its nearest words",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:$layer]->(v) WHERE r.rank <= $deepest\n"
        f"RETURN {_WORD}, r, v\nORDER BY r.rank",
    ),
    "ego": (
        "Its nearest words, and the closest ties among them",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:$layer]->(v) WHERE r.rank <= $deepest\n"
        "OPTIONAL MATCH (v)-[tie:$layer]->()<-[s:$layer]-(w)\nWHERE tie.rank <= 2 AND s.rank <= $deepest\n"
        f"RETURN {_WORD}, r, v, tie",
    ),
    "difference": (
        "What is near it in one layer, but not in the other",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:$first]->(v)\n"
        f"WHERE r.rank <= $n AND NOT EXISTS {{ (w)-[s:$second]->(v) WHERE s.rank <= $n }}\nRETURN {_WORD}, r, v",
    ),
    "seen_not_said": (
        "What looks like it, but is not talked about with it",
        f'{_ONE_WORD}OPTIONAL MATCH (w)-[r {{modality: "visual"}}]->(v)\n'
        f'WHERE r.rank <= $n AND NOT (w)-[{{modality: "text"}}]->(v)\nRETURN {_WORD}, r, v',
    ),
    "tagged": (
        "The pictures that are tagged with it",
        f'{_ONE_WORD}RETURN coalesce(w.tagged_in, "No picture is tagged " + typed) AS pictures',
    ),
    "translations": (
        "The word in other languages",
        f"{_ONE_WORD}OPTIONAL MATCH (w)-[r:TRANSLATION]->(v$to) WHERE r.rank <= $n\nRETURN {_WORD}, r, v",
    ),
    "shared": (
        "The neighbours that they share",
        f"{_TWO_WORDS}OPTIONAL MATCH (a)-[r:$layer]->(v)<-[s:$layer]-(b)\n"
        f"RETURN {_WORDS}, r, s, v\nORDER BY r.rank + s.rank LIMIT 10",
    ),
    "path": (
        "A path of fewest steps between them",
        f"{_TWO_WORDS}OPTIONAL MATCH path = shortestPath((a)-[:$layer*0..10]->(b))\nRETURN {_WORDS}, path",
    ),
    "hubs": (
        "The words that are near the most others",
        "MATCH (:Word)-[r:$layer]->(v) WHERE r.rank <= $deepest\nRETURN v.name AS word, count(r) AS near\n"
        "ORDER BY near DESC LIMIT $limit",
    ),
}


class Statements:
    """Those that a network can answer. Parameters that are not given suit it, and all are about the same word."""

    def __init__(self, store: Store, given: Mapping[str, Any] | None = None) -> None:
        self._store, self._given = store, given or {}
        self.values: dict[str, Any] = {"n": 10, "limit": 20, "to": None, **self._given}
        for name in ("side_by_side", "shared") if store.manifest.layers else ():
            query = shipped_queries()[name]
            known = {key: value for key, value in self.values.items() if key in query.examples and key != "n"}
            self.values = fitting_parameters(store, query, known) | self.values

    def names(self) -> list[str]:
        return [name for name in _TEMPLATES if self._can_answer(name)]

    def title(self, name: str) -> str:
        return _TEMPLATES[name][0]

    def text(self, name: str, **words: str) -> str:
        """The statement. ``word`` and ``other`` replace those that were chosen."""
        values: dict[str, Any] = {**self.values, **words}
        manifest = self._store.manifest
        if name == "translations" and "n" not in self._given:
            values["n"] = 1
        slices = [layer.name for layer in manifest.slices]
        fields = {key: values[key].upper() for key in ("layer", "first", "second")}
        fields |= {key: values[key] for key in ("n", "limit")}
        fields |= {"find_w": self._find("w", "typed"), "find_a": self._find("a", "one")}
        fields |= {"find_b": self._find("b", "two"), "slices": "|".join(slices[:1] + slices[-1:]).upper()}
        fields["deepest"] = manifest.layer(values["layer"]).max_rank(values["n"])
        fields["to"] = f" {{lang: {_text(values['to'])}}}" if values["to"] else ""
        for key in ("word", "other"):
            fields[key] = f"toLower({_text(values[key])})" if manifest.spelling.lower else _text(values[key])
        return Template(_TEMPLATES[name][1]).substitute(fields)

    def _find(self, node: str, typed: str) -> str:
        """The clause that finds a word. Only a network with lemmas needs more than the index of names."""
        lang = [f"lang: {_text(self.values['lang'])}"] if self.values["lang"] else []
        if "forms" not in self._store.nodes.columns:
            return f"OPTIONAL MATCH ({node}:Word {{{', '.join([f'name: {typed}', *lang])}}})"
        pattern = f"({node}:Word {{{lang[0]}}})" if lang else f"({node}:Word)"
        return f"OPTIONAL MATCH {pattern}\nWHERE {node}.name = {typed} OR {typed} IN {node}.forms"

    def _can_answer(self, name: str) -> bool:
        if name == "tagged":
            return LINKS in self._store.manifest.attachments
        if name == "slices":
            return len(self._store.manifest.slices) > 1
        return applicable(self._store, shipped_queries()[name])


def _text(value: str) -> str:
    """In double quotes, so that a word with an apostrophe can be typed between them."""
    return literal(value, quote='"')
