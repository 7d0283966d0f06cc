// A word's nearest neighbours in one layer
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (w)-[r]->(v) WHERE type(r) = kind AND r.rank <= deepest
RETURN w, r, v, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY rank, word
