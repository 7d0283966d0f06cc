// A word's nearest neighbours in two layers, side by side
// :param word => "dog"
// :param lang => null
// :param first => "latent"
// :param second => "visual"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer) WHERE layer.name IN [toLower($first), toLower($second)]
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(layer.name)
WITH w, layer, r, v, CASE WHEN r.rank IS NOT NULL THEN r.rank
  ELSE COUNT { (w)-[s]->() WHERE type(s) = type(r) AND s.weight >= r.weight } END AS rank
WHERE rank <= ceil($n * layer.share)
RETURN w, r, v, layer.name AS layer, v.name AS word, r.weight AS weight, rank
ORDER BY rank, layer, weight DESC, word
