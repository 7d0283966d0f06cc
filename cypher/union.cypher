// The union of two layers: the best n/2 neighbours of each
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
UNWIND lists AS list
UNWIND list AS r
WITH w, known, r WHERE r.rank <= ceil($n / 2.0) AND r.rank <= coalesce(known, r.rank)
WITH w, known, endNode(r) AS v, collect(r) AS edges, min(r.rank) AS rank
RETURN w, edges, v, v.name AS word, 1.0 / rank AS weight, rank, coalesce(known < ceil($n / 2.0), false) AS cut_short
ORDER BY rank, word
