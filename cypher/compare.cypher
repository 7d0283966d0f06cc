// A word's neighbours that are gained, lost and kept from one slice to another
// A neighbour is kept if it is within 3n in the other slice, since nearer ranks trade places by chance.
// :param word => "dog"
// :param lang => null
// :param first => "year_1900"
// :param second => "year_2000"
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
WITH w, toUpper($first) AS first, toUpper($second) AS second, $n AS n
WHERE all(layer IN [first, second] WHERE EXISTS { (w)-[r]->() WHERE type(r) = layer })
MATCH (w)-[r]->(v) WHERE type(r) IN [first, second] AND r.rank <= 3 * n
WITH w, v, n, collect(r) AS edges,
  min(CASE type(r) WHEN first THEN r.rank END) AS before, min(CASE type(r) WHEN second THEN r.rank END) AS after
WHERE before <= n OR after <= n
RETURN w, edges, v, v.name AS word,
  CASE WHEN before IS NULL THEN 'gained' WHEN after IS NULL THEN 'lost' ELSE 'kept' END AS change, before, after
ORDER BY change, before, after
