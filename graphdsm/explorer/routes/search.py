"""The pictures that fit a text, in an aligned network."""

from __future__ import annotations

import threading
import warnings

from graphdsm.core.nodes import Node
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.retrieval.index import Index

HITS = 24
_CATCHING = threading.Lock()
"""Warnings are the whole process's, so one thread at a time may catch them."""


def search(session: Session, question: Question) -> Answer:
    net, lang = session.net, question.get("lang") or session.net.manifest.lang
    index = session.kept("index", lambda: Index(net))
    with _CATCHING, warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        vectors = index.encode_texts([question.get("q", "")], lang)
    (hits,) = index.pictures().nearest(vectors, HITS)
    nodes = session.nodes(net.nodes.find(Node("image", hit.name) for hit in hits).tolist())
    captions = [next(iter(index.captions(hit.name, lang)), "") for hit in hits]
    return {
        "hits": [node | {"score": hit.score, "caption": text} for node, hit, text in zip(nodes, hits, captions)],
        "notes": [str(warning.message) for warning in caught or () if warning.category is UserWarning],
    }
