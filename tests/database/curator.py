"""A user who edits a network at random, and a naive account of what the database must then hold."""

from collections import Counter, defaultdict

import numpy as np
from neo4j.spatial import CartesianPoint
from neo4j.time import Date, Duration

import graphdsm

WORDS = [f"w{i}" for i in range(34)] + ["o'clock", "back`tick"]
VALUES = [1, 0.25, "it's", True, [1, 2], [], Date(2020, 1, 2), Duration(days=1), CartesianPoint((1, 2)), b"\0\1"]
BUILT = {"lang": "en", "frequency": 0}
WORD = "MATCH (a:Word:GraphDSM {name: $a}) "
EDGE = "MATCH (:Word {name: $a})-[r:GLOVE]->(:Word {name: $b}) "


def frozen(properties):
    """Comparable, and free of what differs from load to load or is rounded by the importer."""
    rounded = {key: round(x, 5) if isinstance(x, float) else x for key, x in properties.items() if x is not None}
    return repr(sorted((key, x) for key, x in rounded.items() if not key.startswith("_")))


class Curator:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.properties, self.labels = defaultdict(dict), defaultdict(set)
        self.deleted_words, self.deleted_edges = set(), set()
        self.changed, self.added, self.links = defaultdict(dict), {}, []
        self.products = 0

    def rebuild(self):
        """Most of the same words, with other neighbours."""
        words = self.rng.choice(WORDS, 30, replace=False).tolist()
        self.net = graphdsm.build(vectors={"glove": (words, self.rng.random((30, 3)))}, n=5)
        self.built = {
            (a, b): {key: data[key] for key in ("modality", "weight", "rank")}
            for a, b, data in self.net.graph().edges(data=True)
        }
        self.deleted_edges |= self.built.keys() & self.added.keys()
        return self.net

    def edit(self, db, times):
        kinds = [name for name in dir(self) if name.startswith("do_")]
        for _ in range(times):
            words = sorted(name for (name,) in db.read("MATCH (w:Word:GraphDSM) RETURN w.name"))
            edges = sorted(map(tuple, db.read("MATCH (a:Word)-[:GLOVE]->(b:Word) RETURN a.name, b.name")))
            getattr(self, self.pick(kinds))(db, self.pick(words), self.pick(words), self.pick(edges), edges)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def do_set_property(self, db, a, *_):
        new = {self.pick(["note", "a b", "frequency"]): self.pick([*VALUES, None])}
        db.write(WORD + "SET a += $new", a=a, new=new)
        self.properties[a] = {key: x for key, x in (self.properties[a] | new).items() if x is not None or key in BUILT}

    def do_label(self, db, a, *_):
        db.write(WORD + "SET a:$($label)", a=a, label=(label := self.pick(["Animal", "To do"])))
        self.labels[a].add(label)

    def do_link_a_product(self, db, a, *_):
        self.products += 1
        name, properties = f"p{self.products}", {"since": self.pick(VALUES)}
        outward = self.rng.random() < 0.5
        arrow = "(a)-[r:`SOLD AS`]->(p)" if outward else "(p)-[r:ABOUT]->(a)"
        db.write(
            WORD + f"CREATE (p:Product {{name: $name}}) CREATE {arrow} SET r = $set", a=a, name=name, set=properties
        )
        self.links.append((a, "SOLD AS", name, properties) if outward else (name, "ABOUT", a, properties))

    def do_link_words(self, db, a, b, *_):
        db.write(WORD + "MATCH (b:Word {name: $b}) CREATE (a)-[:IS_A]->(b)", a=a, b=b)
        self.links.append((a, "IS_A", b, {}))

    def do_add_edge(self, db, a, b, _, edges):
        if (a, b) not in edges and (a, b) not in self.deleted_edges:
            new = self.pick([{"weight": self.rng.random()}, {"weight": 0.5, "rank": 1, "modality": "text"}])
            db.write(WORD + "MATCH (b:Word {name: $b}) CREATE (a)-[r:GLOVE]->(b) SET r = $new", a=a, b=b, new=new)
            self.added[a, b] = dict(new)

    def do_change_edge(self, db, _a, _b, edge, _):
        new = self.pick([{"weight": self.rng.random()}, {"rank": 99}, {"sure": self.pick(VALUES)}])
        db.write(EDGE + "SET r += $new", a=edge[0], b=edge[1], new=new)
        (self.added if edge in self.added else self.changed)[edge].update(new)

    def do_delete_edge(self, db, _a, _b, edge, _):
        db.write(EDGE + "DELETE r", a=edge[0], b=edge[1])
        if not self.added.pop(edge, None):
            self.deleted_edges.add(edge)
            self.changed.pop(edge, None)

    def do_delete_word(self, db, a, *_):
        if self.rng.random() < 0.3:
            db.write(WORD + "DETACH DELETE a", a=a)
            self.deleted_words.add(a)
            self.links = [link for link in self.links if a not in (link[0], link[2])]
            for edges in (self.changed, self.added):
                for edge in [edge for edge in edges if a in edge]:
                    del edges[edge]

    def check(self, db):
        """The database holds the latest build with every edit, and nothing else."""
        attached = {word for edits in (self.properties, self.labels) for word in edits if edits[word]}
        attached |= {end for ends in (*self.changed, *self.added) for end in ends}
        attached |= {end for link in self.links for end in (link[0], link[2]) if end in WORDS}
        words = ({*self.net.nodes.names} | attached) - self.deleted_words
        found = db.read("MATCH (n) WHERE n:Word|GraphDSM RETURN n.name, labels(n), properties(n) ORDER BY n.name")
        assert [(name, set(labels), frozen(own)) for name, labels, own in found] == [
            (x, {"Word", "GraphDSM"} | self.labels[x], frozen({"name": x} | BUILT | self.properties[x]))
            for x in sorted(words)
        ]
        assert db.read("MATCH (p:Product) RETURN count(p)")[0][0] == self.products

        edges = {ends: x for ends, x in self.built.items() if set(ends) <= words and ends not in self.deleted_edges}
        outranked = self.changed.keys() - edges.keys()
        edges |= {ends: edges.get(ends, {}) | changes for ends, changes in self.changed.items()} | self.added
        expected = [*self.links, *((a, "GLOVE", b, x) for (a, b), x in edges.items())]
        found = []
        for a, kind, b, own in db.read("MATCH (a)-[r]->(b) RETURN a.name, type(r), b.name, properties(r)"):
            if kind == "GLOVE" and (a, b) in outranked:  # The rest of its properties are an earlier build's.
                assert own.get("rank", 6) > 5
                own = {key: own.get(key) for key in self.changed[a, b]}
            found.append((a, kind, b, own))
        assert Counter((*x[:3], frozen(x[3])) for x in found) == Counter((*x[:3], frozen(x[3])) for x in expected)
