// The intersection of two layers: the n neighbours whose worse rank is best
// cut_short is true where the stored depth ended the list early; `graphdsm fuse` makes the whole layer.
// :param word => "dog"
// :param lang => null
// :param first => "latent"
// :param second => "visual"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
MATCH (layer:GraphDSMLayer) WHERE layer.name IN [toLower($first), toLower($second)]
WITH w, layer, [(w)-[r]->() WHERE type(r) = toUpper(layer.name) | r] AS edges
// Ranks are known down to the shallowest list that was cut at its stored depth.
WITH w, collect(edges) AS lists, min(CASE WHEN any(r IN edges WHERE r.rank >= layer.depth) THEN layer.depth END) AS known
CALL (lists, known) {
  UNWIND lists AS list
  UNWIND list AS r
  WITH endNode(r) AS v, collect(r) AS edges, count(DISTINCT type(r)) AS layers, max(r.rank) AS worse
  WHERE layers = size(lists) AND worse <= coalesce(known, worse)
  WITH v, edges, worse ORDER BY worse, v.name LIMIT $n
  RETURN collect({v: v, edges: edges, worse: worse}) AS shared
}
WITH w, shared, known IS NOT NULL AND size(shared) < $n AND all(list IN lists WHERE size(list) > size(shared) OR size(list) >= known) AS cut_short
// An empty answer that was cut short still gets one row, to say so.
UNWIND range(0, size(shared) - CASE WHEN cut_short AND shared = [] THEN 0 ELSE 1 END) AS i
WITH w, shared[i] AS found, i, cut_short
RETURN w, found.edges AS edges, found.v AS v, found.v.name AS word, 1.0 / found.worse AS weight,
  CASE WHEN found IS NOT NULL THEN i + 1 END AS rank, cut_short
ORDER BY rank
