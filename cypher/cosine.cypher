// The cosine of any two words, whether or not an edge joins them
// It needs `graphdsm db vectors`. Neo4j scales the cosine to between 0 and 1, which is undone here.
// :param word => "dog"
// :param lang => null
// :param other => "cat"
// :param layer => "latent"
MATCH (a:GraphDSMVector {name: $word, kind: 'word', layer: toLower($layer)}) WHERE ($lang IS NULL OR a.lang = $lang)
MATCH (b:GraphDSMVector {name: $other, kind: 'word', layer: a.layer}) WHERE ($lang IS NULL OR b.lang = $lang)
RETURN a.name AS word, b.name AS other, 2 * vector.similarity.cosine(a.embedding, b.embedding) - 1 AS cosine
