// A word's nearest neighbours in every layer
// :param word => "dog"
// :param lang => null
// :param n => 5
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer) WHERE layer.name IS NOT NULL
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(layer.name)
WITH w, layer, r, v, CASE WHEN r.rank IS NOT NULL THEN r.rank
  ELSE COUNT { (w)-[s]->() WHERE type(s) = type(r) AND s.weight >= r.weight } END AS rank
WHERE rank <= ceil($n * layer.share)
RETURN w, r, v, layer.name AS layer, v.name AS word, r.weight AS weight, rank
ORDER BY layer, rank, weight DESC, word
