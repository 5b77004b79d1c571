"""One module per verb: per-member arrays become a result."""
