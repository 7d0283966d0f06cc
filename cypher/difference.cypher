// The difference of two layers: a word's neighbours in the first that it lacks in the second
// :param word => "dog"
// :param lang => null
// :param first => "latent"
// :param second => "visual"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (one:GraphDSMLayer {name: toLower($first)})
MATCH (two:GraphDSMLayer {name: toLower($second)})
WITH w, one, [(w)-[r]->(v) WHERE type(r) = toUpper(two.name) AND r.rank <= ceil($n * two.share) | v] AS excluded
MATCH (w)-[r]->(v) WHERE type(r) = toUpper(one.name) AND r.rank <= ceil($n * one.share) AND NOT v IN excluded
RETURN w, r, v, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY rank, word
