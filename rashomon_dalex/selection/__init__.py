"""Which models count as near-best."""
