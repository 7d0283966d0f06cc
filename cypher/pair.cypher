// The subgraph around two words: the neighbourhoods that similarity compares
// :param word => "dog"
// :param lang => null
// :param other => "cat"
// :param layer => "fused"
// :param n => 10
MATCH (w:Word) WHERE w.name IN [$word, $other] AND ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (w)-[r]->(v) WHERE type(r) = kind AND r.rank <= deepest
RETURN w, r, v, w.name AS source, v.name AS target, r.weight AS weight, r.rank AS rank
ORDER BY source, rank, target
