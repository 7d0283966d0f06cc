// The neighbourhoods of many nodes, one row each
// A driver receives a row of lists far sooner than a row for each edge. An edge with no rank comes with rank 0.
// :param names => ["dog", "cat"]
// :param layer => "fused"
// :param max_rank => 10
MATCH (network:GraphDSMNetwork)
UNWIND $names AS name
MATCH (w:GraphDSM {name: name}) WHERE w._load = network.load
CALL (w) {
  MATCH (w)-[r]->(v:GraphDSM)
  WHERE type(r) = toUpper($layer) AND coalesce(r.rank, 0) <= $max_rank AND r.weight > 0 AND v._id IS NOT NULL
  RETURN collect(v._id) AS ids, collect(r.weight) AS weights, collect(coalesce(r.rank, 0)) AS ranks
}
WITH w, ids, weights, ranks WHERE ids <> []
RETURN w.name AS name, w._load AS load, w._id AS id, ids, weights, ranks
