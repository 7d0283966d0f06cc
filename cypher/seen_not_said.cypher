// Seen but not said: a word's visual neighbours that no text layer has, at any stored rank
// :param word => "dog"
// :param lang => null
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
WITH w, [(w)-[r {modality: 'text'}]->(v) | v] AS said
MATCH (w)-[r {modality: 'visual'}]->(v) WHERE r.rank <= $n AND NOT v IN said
WITH w, v, collect(r) AS edges, min(r.rank) AS rank
RETURN w, edges, v, v.name AS word, rank
ORDER BY rank, word
