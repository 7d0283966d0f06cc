// A word's mutual neighbours: those that have it as a neighbour too
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (w)-[r]->(v) WHERE type(r) = kind AND r.rank <= deepest
MATCH (v)-[back]->(w) WHERE type(back) = kind AND back.rank <= deepest
RETURN w, r, back, v, v.name AS word, r.rank AS rank, back.rank AS rank_back
ORDER BY rank, word
