// The commonest members of a word's community, with their closest ties
// It reads the node property `community`, which `graphdsm communities` can write.
// :param word => "dog"
// :param lang => null
// :param layer => "fused"
// :param limit => 30
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (v:Word {community: w.community})
WITH v ORDER BY v.frequency DESC, v.name LIMIT $limit
WITH collect(v) AS members
UNWIND members AS v
RETURN v, [(v)-[r]->(u) WHERE type(r) = toUpper($layer) AND u IN members AND r.rank <= 10 | r] AS ties,
  v.name AS word, v.frequency AS frequency, v.community AS community
