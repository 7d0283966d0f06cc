// A word's nearest neighbours in every layer
// :param word => "dog"
// :param lang => null
// :param n => 5
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer) WHERE layer.name IS NOT NULL
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(layer.name) AND r.rank <= ceil($n * layer.share)
RETURN w, r, v, layer.name AS layer, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY layer, rank, word
