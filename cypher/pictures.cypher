// A word's pictures
// Those that are tagged with it, the most typical first. For a word that tags none, those that `graphdsm align` finds.
// :param word => "dog"
// :param lang => null
// :param n => 10
MATCH (w:Word {name: $word}) WHERE ($lang IS NULL OR w.lang = $lang)
CALL (w) {
  UNWIND range(1, size(coalesce(w.tagged_in, []))) AS rank
  RETURN [] AS drawn, w.tagged_in[rank - 1] AS image, true AS tagged, null AS weight, rank
  UNION
  MATCH (w)-[r:PICTURES]->(picture) WHERE w.tagged_in IS NULL
  RETURN [r, picture] AS drawn, picture.name AS image, false AS tagged, r.weight AS weight, r.rank AS rank
}
WITH w, drawn, image, tagged, weight, rank WHERE rank <= $n
RETURN w, drawn, image, tagged, weight, rank
ORDER BY rank
