// The neighbourhoods of many nodes, one row each
// Python reads every edge through this query: a row of lists is far quicker than a row for each edge.
// :param names => ["dog", "cat"]
// :param layer => "fused"
// :param max_rank => 10
MATCH (network:GraphDSMNetwork)
UNWIND $names AS name
MATCH (w:GraphDSM {name: name}) WHERE w._load = network.load
CALL (w) {
  MATCH (w)-[r]->(v) WHERE type(r) = toUpper($layer) AND r.rank <= $max_rank AND r.weight > 0 AND v:GraphDSM
  RETURN collect(v._id) AS ids, collect(r.weight) AS weights, collect(r.rank) AS ranks
}
WITH w, ids, weights, ranks WHERE ids <> []
RETURN w.name AS name, w._load AS load, w._id AS id, ids, weights, ranks
