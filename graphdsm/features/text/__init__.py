"""From text to counts and vectors."""
