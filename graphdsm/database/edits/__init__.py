"""Users' edits to a loaded network: finding them, and carrying them over to the next build."""
