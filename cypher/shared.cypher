// The neighbours that two words share
// :param word => "dog"
// :param lang => null
// :param other => "cat"
// :param layer => "fused"
// :param n => 50
MATCH (a:Word {name: $word}) WHERE ($lang IS NULL OR a.lang = $lang)
MATCH (b:Word {name: $other}) WHERE ($lang IS NULL OR b.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH a, b, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
WITH a, b, [(a)-[r]->() WHERE type(r) = kind AND r.rank <= deepest | r] AS first,
  [(b)-[s]->() WHERE type(s) = kind AND s.rank <= deepest | s] AS second
UNWIND first AS r
UNWIND [s IN second WHERE endNode(s) = endNode(r)] AS s
WITH a, b, r, s, endNode(r) AS v
RETURN a, b, r, s, v, v.name AS word, r.rank AS rank, s.rank AS other_rank
ORDER BY rank + other_rank, word
