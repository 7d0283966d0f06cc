// Hubs: the words that are among the nearest neighbours of the most others
// :param layer => "fused"
// :param n => 10
// :param limit => 20
MATCH (layer:GraphDSMLayer {name: toLower($layer)})
WITH toUpper(layer.name) AS kind, ceil($n * layer.share) AS deepest
MATCH (:Word)-[r]->(v) WHERE type(r) = kind AND r.rank <= deepest
RETURN v.name AS word, v.lang AS lang, count(r) AS in_degree
ORDER BY in_degree DESC, word
LIMIT $limit
