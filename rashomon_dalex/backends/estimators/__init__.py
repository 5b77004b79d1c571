"""Models that live in Python: an adapter for each library, training on folds, and storage."""
