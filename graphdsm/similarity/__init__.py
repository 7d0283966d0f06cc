"""How alike two words are: the metrics, and pairs of words."""
