// Write the union of two layers back as a new layer
// It does nothing if the name is taken. The layer lives in this database only, and sees only the stored ranks.
// :param first => "latent"
// :param second => "visual"
// :param name => "either"
// :param n => 10
MATCH (source:GraphDSMLayer) WHERE source.name IN [toLower($first), toLower($second)]
WITH collect(DISTINCT source.modality) AS modalities, count(source) AS sources
WHERE sources = 2 AND $name =~ '[a-z][a-z0-9_]*'
  AND NOT EXISTS { (:GraphDSMLayer {name: $name}) } AND NOT EXISTS { ()-[:$(toUpper($name))]->() }
WITH CASE size(modalities) WHEN 1 THEN modalities[0] ELSE 'crossmodal' END AS modality
CALL (modality) {
  MATCH (w:Word:GraphDSM)
  MATCH (layer:GraphDSMLayer) WHERE layer.name IN [toLower($first), toLower($second)]
  WITH w, layer, [(w)-[r]->() WHERE type(r) = toUpper(layer.name) | r] AS edges
  // Ranks are known down to the shallowest list that was cut at its stored depth.
  WITH w, collect(edges) AS lists, min(CASE WHEN any(r IN edges WHERE r.rank >= layer.depth) THEN layer.depth END) AS known
  CALL (w, lists, known, modality) {
    UNWIND lists AS list
    UNWIND list AS r
    WITH r WHERE r.rank <= ceil($n / 2.0) AND r.rank <= coalesce(known, r.rank)
    WITH endNode(r) AS v, min(r.rank) AS rank
    CREATE (w)-[:$(toUpper($name)) {modality: modality, weight: 1.0 / rank, rank: rank}]->(v)
    RETURN count(*) AS written
  }
  RETURN sum(written) AS edges
}
CREATE (:GraphDSMLayer {name: $name, modality: modality, depth: $n, share: 0.5, edges: edges, how: 'union'})
RETURN $name AS layer, edges
