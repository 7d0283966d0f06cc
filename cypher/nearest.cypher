// A word's nearest words by their vectors, to any depth
// It needs `graphdsm db vectors`. The index is approximate, so more are fetched than are kept, and scored exactly.
// :param word => "dog"
// :param lang => null
// :param layer => "latent"
// :param n => 10
MATCH (a:GraphDSMVector {name: $word, kind: 'word', layer: toLower($layer)}) WHERE ($lang IS NULL OR a.lang = $lang)
CALL db.index.vector.queryNodes('graphdsm_vector_' + a.layer, 4 * $n + 100, a.embedding) YIELD node AS b
WHERE b <> a AND b.kind = 'word'
RETURN b.name AS word, b.lang AS lang, 2 * vector.similarity.cosine(a.embedding, b.embedding) - 1 AS cosine
ORDER BY cosine DESC, word
LIMIT $n
