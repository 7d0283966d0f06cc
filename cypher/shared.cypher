// The neighbours that two words share
// :param word => "dog"
// :param lang => null
// :param other => "cat"
// :param layer => "fused"
// :param n => 50
MATCH (w:Word) WHERE w.name IN [$word, $other] AND ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (w)-[e]->(v) WHERE type(e) = kind AND e.rank <= deepest
WITH v, collect(CASE w.name WHEN $word THEN e END)[0] AS r, collect(CASE w.name WHEN $other THEN e END)[0] AS s
WHERE r IS NOT NULL AND s IS NOT NULL
RETURN startNode(r) AS a, startNode(s) AS b, r, s, v, v.name AS word, r.rank AS rank, s.rank AS other_rank
ORDER BY rank + other_rank, word
