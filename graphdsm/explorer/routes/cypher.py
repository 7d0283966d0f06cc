"""The Cypher that gives what a view shows, and a link that opens it in Neo4j Browser."""

from __future__ import annotations

import json
import shlex
from collections.abc import Sequence
from typing import Any

from graphdsm.core.nodes import label
from graphdsm.cypher import Query
from graphdsm.errors import InputError
from graphdsm.explorer.session import Answer, Question, Session
from graphdsm.store.bundles import BundleStore

_AMONG = """// Some nodes, and the edges among them
WITH $names AS names
MATCH (a:LABEL) WHERE a.name IN names AND ($lang IS NULL OR a.lang = $lang)
OPTIONAL MATCH (a)-[r:LAYERS]->(b) WHERE b.name IN names AND r.rank <= $n
RETURN a, r, b"""
_BETWEEN = """// The edges between the two, in every layer
MATCH (a:LABEL {name: $word})-[r]-(b:LABEL {name: $other}) WHERE ($lang IS NULL OR [a.lang, b.lang] = [$lang, $lang])
RETURN a, r, b, startNode(r).name AS source, type(r) AS layer, r.rank AS rank, r.weight AS weight
ORDER BY layer, source"""
_NEIGHBOURS = """// A node's nearest neighbours
MATCH (a:LABEL {name: $word})-[r:LAYERS]->(b) WHERE r.rank <= $n AND ($lang IS NULL OR a.lang = $lang)
RETURN a, r, b, b.name AS neighbour, type(r) AS layer, r.rank AS rank, r.weight AS weight
ORDER BY rank, layer"""


def cypher(session: Session, question: Question) -> Answer:
    found = statements(session, question)
    link, cure = _browser(session)
    return {"statements": [x | {"link": link and link(x["text"])} for x in found], "cure": cure}


def statements(session: Session, question: Question) -> list[Answer]:
    """For one node, its neighbours; for two, all that joins them; for a JSON list of ``nodes``, their edges."""
    net, depth = session.net, max(layer.depth for layer in session.net.layer_infos())
    layers = [layer.name for layer in session.layers(question)] or [net.manifest.default_layer]
    n = int(given) if (given := question.get("n", "")).isdecimal() and len(given) < 9 else depth
    if "nodes" in question:
        ids = [session.find({"w": key}) for key in _listed(question["nodes"])]
        return [_statement(session, _AMONG, ids, layers, n=n)]
    ids = session.one_or_two(question)
    if len(ids) == 1:
        return [_statement(session, _NEIGHBOURS, ids, layers, n=n)]
    found = [_statement(session, _BETWEEN, ids, layers)]
    if len({net.nodes.groups[id] for id in ids}) == 1 and net.nodes.kinds[ids[0]] == "word":
        found += _about_two_words(session, ids, layers[0])
    return found


def _about_two_words(session: Session, ids: Sequence[int], layer: str) -> list[Answer]:
    """The statements of Browser's guide."""
    from graphdsm.database.browser.statements import Statements

    nodes = session.net.nodes
    word, other = (nodes[id] for id in ids)
    lang = word.lang if len(nodes.languages) > 1 else None
    short = Statements(session.net.store, {"word": word.name, "other": other.name, "layer": layer, "lang": lang})
    return [{"title": short.title(name), "text": short.text(name)} for name in ("shared", "path")]


def _listed(given: str) -> list[str]:
    try:
        keys = [str(key) for key in json.loads(given)]
    except (ValueError, TypeError):
        keys = []
    if not keys:
        raise InputError("nodes must be a JSON list of words.")
    return keys


def _statement(session: Session, text: str, ids: Sequence[int], layers: Sequence[str], **values: Any) -> Answer:
    nodes = [session.net.nodes[id] for id in ids]
    kinds, langs = sorted({node.kind for node in nodes}), {node.lang for node in nodes}
    lang = nodes[0].lang or None if len(langs) == 1 and len(session.net.nodes.languages) > 1 else None
    text = text.replace(":LABEL", ":" + "|".join(map(label, kinds)))
    query = Query("", text.replace(":LAYERS", ":" + "|".join(layers).upper()))
    names = [node.name for node in nodes]
    written = query.inlined({"names": names, "word": names[0], "other": names[-1], "lang": lang, **values})
    return {"title": query.title, "text": "\n".join(x for x in written.split("\n") if not x.startswith("//"))}


def _browser(session: Session) -> tuple[Any, str | None]:
    """The function that makes links, if the local server holds this network; or else what to do."""
    from graphdsm.database.browser import link
    from graphdsm.database.data_folders import served_build
    from graphdsm.database.server.process import Server
    from graphdsm.database.store import DatabaseStore

    store, run = session.net.store, Server().running()
    port = store.db.login.local_port if isinstance(store, DatabaseStore) else None
    if run and (port == run.bolt or served_build() == store.manifest.build):
        return lambda statement: link(run, statement), None
    if not isinstance(store, BundleStore):
        return None, "Paste it into the Browser of the server that holds this network."
    start = f"graphdsm db start {shlex.quote(str(store.folder))}" if store.folder else "graphdsm.database.start(net)"
    return None, f"To open it in Neo4j Browser, first run `{start}`."
