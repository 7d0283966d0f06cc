"""Two slices of the corpus, or two layers: the words that differ most, and one word on both sides."""

from __future__ import annotations

from graphdsm.analysis.comparing.ranking import ranked_changes
from graphdsm.analysis.comparing.word import word_change
from graphdsm.core.manifest import LayerInfo
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import require_words, sole_language

LISTED = 60
NEIGHBOURS = 10


def sides(net: BaseNetwork) -> list[Answer]:
    """What can be compared: the slices, or else each modality's last layer of words."""
    layers = [x for x in net.layer_infos() if sole_language([x]) == net.manifest.lang and not x.parts]
    slices = [layer for layer in layers if layer.slice]
    chosen = slices or {layer.modality: layer for layer in layers}.values()
    return [{"layer": layer.name, "name": layer.title} for layer in chosen]


def changes(session: Session, question: Question) -> Answer:
    a, b = _asked(session, question)
    found = session.kept(("changes", a.name, b.name), lambda: ranked_changes(session.net, a, b, seed=0))
    nodes = _nodes(session, [row.word for row in found[:LISTED]])
    return {
        "rows": [row._asdict() | {"node": node} for row, node in zip(found, nodes)],
        "count": len(found),
        "significant": None if not found or found[0].significant is None else sum(bool(x.significant) for x in found),
    }


def change(session: Session, question: Question) -> Answer:
    id = session.find(question)
    found = word_change(session.net, *_asked(session, question), id, NEIGHBOURS)
    lists = {"lost": found["lost"], "kept": found["kept"], "gained": found["gained"]}
    return {**found, "node": session.nodes([id])[0]} | {fate: _nodes(session, words) for fate, words in lists.items()}


def _asked(session: Session, question: Question) -> tuple[LayerInfo, LayerInfo]:
    return session.net.manifest.sides([question.get("a", ""), question.get("b", "")])


def _nodes(session: Session, words: list[str]) -> list[Answer]:
    return session.nodes(require_words(session.net.store, words).tolist())
