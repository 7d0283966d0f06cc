// A word's nearest neighbours in one layer
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(layer.name)
WITH w, layer, r, v, CASE WHEN r.rank IS NOT NULL THEN r.rank
  ELSE COUNT { (w)-[s]->() WHERE type(s) = type(r) AND s.weight >= r.weight } END AS rank
WHERE rank <= ceil($n * layer.share)
RETURN w, r, v, v.name AS word, r.weight AS weight, rank
ORDER BY rank, weight DESC, word
