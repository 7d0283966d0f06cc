"""Picture and text features."""
