// A word's nearest neighbours in two layers, side by side
// :param word => "dog"
// :param lang => null
// :param first => "latent"
// :param second => "visual"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer) WHERE layer.name IN [toLower($first), toLower($second)]
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(layer.name) AND r.rank <= ceil($n * layer.share)
RETURN w, r, v, layer.name AS layer, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY rank, layer, word
