"""What lies behind a word or an edge."""

from __future__ import annotations

from graphdsm.analysis import senses as sense_finding
from graphdsm.analysis.evidence import why as evidence
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.store.lookup import require_words

SHOWN = 6
WORDS_A_SENSE = 10


def why(session: Session, question: Question, quote: bool = True) -> Answer:
    ids = session.one_or_two(question)
    n = 5 * SHOWN if question.get("more") else SHOWN
    found = evidence.why(session.net, [session.key(id) for id in ids], None, n, None, "plainest" if quote else "none")
    return {**found, "nodes": session.nodes(ids), "quoted": quote}


def senses(session: Session, question: Question) -> Answer:
    """Among the stored neighbours only, since deeper ones would mean reading a whole layer's features."""
    net, id = session.net, session.find(question)
    layer = next((layer.name for layer in session.layers(question) if layer != net.manifest.layer()), None)
    n = net.manifest.layer(layer).depth
    found = sense_finding.senses(net, session.key(id), layer, n, select=None, resolution=0.5, runs=3, seed=0, lang=None)
    groups = [
        {
            "share": sense.share,
            "nodes": session.nodes(require_words(net.store, sense.words[:WORDS_A_SENSE]).tolist()),
            "sentence": sense.sentence,
        }
        for sense in found
    ]
    return {"node": session.nodes([id])[0], "senses": groups}
