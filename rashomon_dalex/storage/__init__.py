"""Sets and results on disk, as Parquet, JSON and H2O's own model files."""
