"""Networks as files for other tools, and as interactive pages."""
