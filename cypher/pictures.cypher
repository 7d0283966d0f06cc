// A word's pictures
// It needs a network made by `graphdsm align`.
// :param word => "dog"
// :param lang => null
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (w)-[r:PICTURES]->(picture) WHERE r.rank <= $n
RETURN w, r, picture, picture.name AS image, r.weight AS weight, r.rank AS rank
ORDER BY rank
