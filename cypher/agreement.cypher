// The words on whose neighbours two layers agree most
// Overlap is the Jaccard index of the two neighbourhoods. Words that either layer lacks are left out.
// :param first => "latent"
// :param second => "visual"
// :param n => 20
// :param limit => 20
MATCH (one:GraphDSMLayer {name: toLower($first)})
MATCH (two:GraphDSMLayer {name: toLower($second)})
MATCH (w:Word)
WITH w, one, [(w)-[r]->(v) WHERE type(r) = toUpper(two.name) AND r.rank <= ceil($n * two.share) | v] AS b WHERE b <> []
WITH w, b, [(w)-[r]->(v) WHERE type(r) = toUpper(one.name) AND r.rank <= ceil($n * one.share) | v] AS a WHERE a <> []
WITH w, size(a) + size(b) AS total, size([v IN a WHERE v IN b]) AS shared
RETURN w.name AS word, w.lang AS lang, shared, 1.0 * shared / (total - shared) AS overlap
ORDER BY overlap DESC, word
LIMIT $limit
