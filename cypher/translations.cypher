// A word across languages, linked through the pictures that they share
// It needs a network made by `graphdsm align`.
// :param word => "dog"
// :param lang => null
// :param to => null
// :param n => 3
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (w)-[r:TRANSLATION]->(v) WHERE r.rank <= $n AND ($to IS NULL OR v.lang = $to)
RETURN w, r, v, v.lang AS lang, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY lang, rank
