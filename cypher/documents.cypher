// A picture's documents, in one language or in all
// It needs a network made by `graphdsm align`.
// :param image => "dog.jpg"
// :param to => null
// :param n => 10
MATCH (picture:Image {name: $image})-[r:DOCUMENTS]->(d) WHERE ($to IS NULL OR d.lang = $to)
RETURN picture, r, d, d.name AS document, d.lang AS lang, d.text AS text, r.weight AS weight, r.rank AS rank
ORDER BY rank, document
LIMIT $n
