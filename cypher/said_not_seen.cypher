// Said but not seen: a word's text neighbours that no visual layer has, at any stored rank
// :param word => "dog"
// :param lang => null
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
WITH w, [(w)-[r {modality: 'visual'}]->(v) | v] AS seen
MATCH (w)-[r {modality: 'text'}]->(v) WHERE r.rank <= $n AND NOT v IN seen
WITH w, v, collect(r) AS edges, min(r.rank) AS rank
RETURN w, edges, v, v.name AS word, rank
ORDER BY rank, word
