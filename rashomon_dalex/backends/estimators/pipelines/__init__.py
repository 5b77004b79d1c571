"""scikit-learn's Pipelines as formulas of the columns that the user passes."""
