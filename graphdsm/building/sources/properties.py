"""Word norms such as concreteness, as properties of the nodes. They bring no words and no layer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from graphdsm.building.history import History
from graphdsm.building.request import Request
from graphdsm.building.sources.base import Layer, Source
from graphdsm.errors import InputError
from graphdsm.loaders import Table
from graphdsm.store.base import BaseNetwork
from graphdsm.store.given_tables import as_table, property_name
from graphdsm.store.lookup import find_words

PROPERTIES = "properties"
_OURS = ("name", "lang", "kind", "id", "label", "frequency", "forms")


class PropertySource(Source):
    """The tables stay with the network, so that the words of later sources get their values too."""

    options = ("properties",)

    @classmethod
    def check(cls, request: Request) -> None:
        """The table is checked when it is read."""

    @classmethod
    def layer_names(cls, request: Request) -> list[str]:
        return []

    @classmethod
    def to_read(cls, given: Request, history: History, renaming: bool) -> list[Request]:
        return [given] if cls.is_given(given) or PROPERTIES in history.net.manifest.attachments else []

    def read(self, requests: Sequence[Request]) -> None:
        earlier, given = self.build.earlier, requests[0]
        stored = PROPERTIES in earlier.manifest.attachments
        self.values: dict[str, dict[str, Any]] = dict(earlier.store.attachment(PROPERTIES)["values"]) if stored else {}
        if given.properties is not None:
            self.values |= _by_property(as_table(given.properties, given.encoding))

    def layers(self, net: BaseNetwork) -> Iterator[Layer]:
        properties = {id: net.nodes.properties(id) for id in net.nodes.ids("word", net.manifest.lang).tolist()}
        covered = {}
        for name, values in self.values.items():
            own = _by_node(net, values)
            covered[name] = len(own)
            for id, node in properties.items():
                node[name] = own.get(id)
        if not any(covered.values()):
            raise InputError("No word of the properties is in the network. The words must be the table's first column.")
        nodes = {net.nodes[id]: own for id, own in properties.items()}
        net.add_nodes(nodes, removing=nodes)
        net.attach(PROPERTIES, {"values": self.values})
        self.reports["words with properties"] = covered
        yield from ()


def _by_node(net: BaseNetwork, values: dict[str, Any]) -> dict[int, Any]:
    """A word's own row counts before those of its forms."""
    found: dict[int, Any] = {}
    for word, id in zip(values, find_words(net.store, list(values)).tolist()):
        if id >= 0 and (id not in found or word.lower() == net.nodes.names[id].lower()):
            found[id] = values[word]
    return found


def _by_property(table: Table) -> dict[str, dict[str, Any]]:
    """Each column's value for each word. The words are under ``word``, or in the first column of words."""
    places = range(len(table.columns))
    if (word_place := table.find("word")) is None:
        word_place = next((place for place in places if table.numbers(place) is None), None)
    if word_place is None or len(places) < 2:
        raise InputError("A table of properties needs a column of words, and one or more of values.")
    table = table.without_total(word_place)
    found: dict[str, dict[str, Any]] = {}
    for place, column in enumerate(table.columns):
        if place != word_place:
            own = table.numbers(place)
            name = property_name(column)
            while name in _OURS or name in found:
                name += "_norm"
            values = zip(table.rows, table.texts(place) if own is None else _whole_if_all_are(own))
            found[name] = {row[word_place]: value for row, value in values if value is not None}
    return found


def _whole_if_all_are(numbers: list[float | None]) -> list[Any]:
    whole = all(x is None or (x.is_integer() and abs(x) < 2**53) for x in numbers)
    return [int(x) if whole and x is not None else x for x in numbers]
