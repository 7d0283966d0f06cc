// A path of fewest steps from one word to another
// distance is the sum of 1 / weight. `graphdsm path` finds the strongest chain of any length.
// :param word => "dog"
// :param lang => null
// :param other => "car"
// :param layer => "fused"
// :param n => 100
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH w, toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (v:Word {name: $other}) WHERE v <> w AND ($lang IS NULL OR v.lang = $lang)
MATCH path = shortestPath((w)-[*..10]->(v))
WHERE all(r IN relationships(path) WHERE type(r) = kind AND r.rank <= deepest)
RETURN path, [step IN nodes(path) | step.name] AS words,
  reduce(total = 0.0, r IN relationships(path) | total + 1.0 / r.weight) AS distance
