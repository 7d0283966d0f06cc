// The layers of this network
// A layer is a relationship type. Its depth is how many neighbours of each node are stored.
MATCH (layer:GraphDSMLayer)
RETURN layer.name AS layer, layer.modality AS modality, layer.depth AS depth, layer.edges AS edges
ORDER BY layer
