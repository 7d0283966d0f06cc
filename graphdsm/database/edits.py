"""What users have attached to a loaded network, and would lose with it."""

from __future__ import annotations

from collections import Counter

from graphdsm.database.connection import Database
from graphdsm.database.schema import LABELS, OUR_LABELS, Published
from graphdsm.errors import DatabaseError

_NODES = """
MATCH (n:GraphDSM {_load: $load})
RETURN [key IN keys(n) WHERE NOT key IN $keys], [label IN labels(n) WHERE NOT label IN $labels], count(*)
"""
_EDGES = """
MATCH (:GraphDSM {_load: $load})-[r]->(other:GraphDSM)
RETURN type(r) AS type, keys(r) AS keys, count(*)
"""
_BORDER = f"""
MATCH (n) WHERE NOT n:GraphDSM
CALL (n) {{ MATCH (n)-[r]-(other) WHERE n:{OUR_LABELS} OR other:GraphDSM RETURN r }}
RETURN type(r), count(DISTINCT r)
"""


def protect_additions(db: Database, network: Published, action: str) -> None:
    """Refuse an action, such as "Replacing", that would take anything of the user's with the network."""
    lost = [
        f"{what} ({count:,} {unit}{'s' * (count > 1)})" for (what, unit), count in _additions(db, network).most_common()
    ]
    if lost:
        listed = "; ".join(lost[:10]) + (f"; and {len(lost) - 10} more" if len(lost) > 10 else "")
        raise DatabaseError(
            f"{action} the network at {db.uri} would lose what has been added to it: {listed}. "
            "Save what you need, then repeat with --force (force=True in Python)."
        )


def _additions(db: Database, network: Published) -> Counter[tuple[str, str]]:
    found = Counter[tuple[str, str]]()
    ours = {"keys": network.node_keys, "labels": ["GraphDSM", *LABELS.values()]}
    for keys, labels, count in db.read(_NODES, load=network.load, **ours):
        found.update({(f"the property {key!r}", "node"): count for key in keys})
        found.update({(f"the label {label!r}", "node"): count for label in labels})
    surplus = Counter({name.upper(): -info.edges for name, info in network.manifest.layers.items()})
    foreign = Counter({row[0]: row[1] for row in db.read(_BORDER)})
    for kind, keys, count in db.read(_EDGES, load=network.load):
        if kind in surplus and {"rank", "modality"} <= set(keys):
            surplus[kind] += count
            found.update({(f"the property {key!r}", "edge"): count for key in keys if key not in network.edge_keys})
        else:
            foreign[kind] += count
    found.update({(f"the relationship {kind!r}", "edge"): count for kind, count in (foreign + +surplus).items()})
    return found
