// A word's neighbours between two ranks
// Near ranks hold synonyms and close kin; distant ones, looser associations.
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param start => 6
// :param end => 15
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (w)-[r]->(v) WHERE type(r) = toUpper($layer) AND $start <= r.rank <= $end
RETURN w, r, v, v.name AS word, r.weight AS weight, r.rank AS rank
ORDER BY rank, word
