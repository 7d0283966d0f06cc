"""Match one build with the next: whether it is the same network, and where each edit belongs in it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from graphdsm.core.bundle import digest
from graphdsm.core.nodes import Node, Nodes
from graphdsm.database.edits.baseline import Baseline, Edge, Ledger, Properties
from graphdsm.database.edits.findings import Edits
from graphdsm.database.payload import Payload
from graphdsm.database.schema import NODE_KEYS

SHARE_OF_SMALLER = 2 / 3
SHARE_OF_LARGER = 1 / 5
"""Two builds are of one network if the words that they share are this much of each vocabulary."""


def same_network(old: Payload, new: Payload) -> bool:
    before, after = old.manifest, new.manifest
    if before.build == after.build or (before.identity and before.identity == after.identity):
        return True
    return same_vocabulary(old.nodes, new.nodes)


def same_vocabulary(old: Nodes, new: Nodes) -> bool:
    """Only the kinds and languages that both have are compared, and only words if they have any."""
    groups = set(old.groups) & set(new.groups)
    groups = {group for group in groups if group.startswith("word:")} or groups
    before, after = ({x[id] for id, group in enumerate(x.groups) if group in groups} for x in (old, new))
    lemma_of = lemmas(new)
    matches = [match for node in before if (match := node if node in after else lemma_of.get(node))]
    if not matches:
        return False
    shares = (len(matches) / len(before), len(set(matches)) / len(after))
    return max(shares) >= SHARE_OF_SMALLER and min(shares) >= SHARE_OF_LARGER


def lemmas(nodes: Nodes) -> dict[Node, Node]:
    """The word that stands for each form."""
    return {Node("word", form, lang): nodes[id] for lang in nodes.languages for form, id in nodes.forms(lang).items()}


@dataclass(frozen=True)
class Plan:
    """Edits in terms of the new build."""

    result: Baseline
    """The new load, with the ledger that it will have."""
    places: Mapping[Node, Node]
    """What becomes of each old node. The new load need not have it."""
    changes: Mapping[Node | Edge, Properties]


def make_plan(edits: Edits, new: Baseline, retired: bool = False) -> Plan:
    """Place the edits in a new load, adding to what its ledger has. A ``retired`` load has lost its public labels."""
    old, earlier, built = edits.baseline, new.ledger, new.payload.ids
    ends = (node for edge in edits.deleted_edges for node in (edge.source, edge.target))
    lemma_of = _successors({*edits.elements, *edits.deleted_nodes, *ends}, new.payload)

    # Deleting "dogs" deletes "dog" only if the old network has nothing else that "dog" stands for.
    surviving = {lemma_of.get(node, node) for node in edits.elements}
    deleted_lemmas = {lemma_of[node] for node in edits.deleted_nodes if node in lemma_of} - surviving
    deleted_nodes = earlier.deleted_nodes | edits.deleted_nodes | deleted_lemmas
    lemma_of = {form: lemma for form, lemma in lemma_of.items() if lemma not in deleted_nodes}
    places = {node: lemma_of.get(node, node) for node in edits.elements}

    def placed(subject: Any) -> Any:
        if isinstance(subject, Node):
            return lemma_of.get(subject, subject)
        return Edge(subject.layer, placed(subject.source), placed(subject.target))

    kept_nodes = dict(earlier.kept_nodes)
    for node in sorted(_attached(edits)):
        if places[node] not in built and node not in deleted_nodes:
            kept_nodes.setdefault(node, old.own_properties(node))

    changes: dict[Node | Edge, Properties] = {}
    kept_edges = dict(earlier.kept_edges)
    for subject in sorted(edits.changes, key=lambda subject: (placed(subject) != subject, str(subject))):
        place = placed(subject)
        _merge(changes.setdefault(place, {}), edits.changes[subject], subject)
        if isinstance(subject, Edge) and new.edge_properties(place) is None:
            kept_edges.setdefault(place, _outranked(subject, edits, new.payload))

    # An edge that a user added stands in for the build's own, unless it was added beside that.
    added = {edge for link in edits.links if (edge := link.edge) and old.edge_properties(edge) is None}
    replaced = {edge for edge in map(placed, added) if new.edge_properties(edge)}
    deleted_edges = earlier.deleted_edges | ({*map(placed, edits.deleted_edges), *replaced} - changes.keys())

    unlabelled = earlier.unlabelled if retired else {node for node in edits.unlabelled() if places[node] == node}
    digests = {subject: {key: digest_of(x) for key, x in found.items()} for subject, found in changes.items()}
    ledger = Ledger(kept_nodes, kept_edges, deleted_nodes, deleted_edges, unlabelled, digests)
    return Plan(replace(new, ledger=ledger), places, changes)


def digest_of(value: Any) -> str:
    return digest([repr(value).encode()])


def _successors(old: set[Node], new: Payload) -> dict[Node, Node]:
    """For old words that the new build lacks, the word that it has instead: their lemma, or their new spelling."""
    lemma_of, found = lemmas(new.nodes), {}
    for word in (node for node in old if node.kind == "word" and node not in new.ids):
        respelled = word._replace(name=new.manifest.spelling(word.name, word.lang))
        if successor := lemma_of.get(word) or (respelled if respelled in new.ids else lemma_of.get(respelled)):
            found[word] = successor
    return found


def _attached(edits: Edits) -> set[Node]:
    """The nodes that an edit depends on."""
    nodes = {node for node in edits.labels if edits.own_labels(node)}
    for subject in edits.changes:
        nodes.update([subject] if isinstance(subject, Node) else [subject.source, subject.target])
    return nodes | {end for link in edits.links for end in (link.start, link.end) if isinstance(end, Node)}


def _merge(merged: Properties, changes: Properties, origin: Node | Edge) -> None:
    """Where forms that are now one word disagree, the first keeps the property, and the others are noted beside it."""
    name = origin.name if isinstance(origin, Node) else f"{origin.source.name} -> {origin.target.name}"
    for key, value in changes.items():
        if digest_of(merged.setdefault(key, value)) != digest_of(value) and value is not None and key not in NODE_KEYS:
            merged[f"{key}_of_forms"] = [*(merged.get(f"{key}_of_forms") or []), f"{name}: {value}"]


def _outranked(edge: Edge, edits: Edits, new: Payload) -> Properties:
    """An edited edge that the new build lacks. It stands behind the build's own, or where a user's weight puts it."""
    loaded = dict(edits.baseline.edge_properties(edge) or {})
    if "weight" in edits.changes[edge]:
        loaded.pop("rank", None)
    elif "rank" in loaded and edge.layer in new.edges:
        loaded["rank"] = max(loaded["rank"], new.manifest.layers[edge.layer].max_rank(None) + 1)
    return loaded
