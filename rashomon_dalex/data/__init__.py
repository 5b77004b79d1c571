"""Files and frames become one checked table with its column types and task."""
