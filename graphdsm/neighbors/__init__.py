"""Each node's best neighbours in a space, or in several."""
