"""What a network is made of: nodes, edges and a manifest."""
