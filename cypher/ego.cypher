// A word's ego network: its neighbours and the edges among them
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
WITH kind, deepest, [w] + [(w)-[r]->(v) WHERE type(r) = kind AND r.rank <= deepest | v] AS members
UNWIND members AS a
MATCH (a)-[r]->(b) WHERE type(r) = kind AND b IN members AND r.rank <= deepest
RETURN a, r, b, a.name AS source, b.name AS target, r.weight AS weight, r.rank AS rank
ORDER BY source, rank, target
