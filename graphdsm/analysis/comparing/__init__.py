"""How words differ between two slices of a corpus, or between two layers."""
