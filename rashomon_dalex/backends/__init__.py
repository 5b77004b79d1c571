"""Where models come from: H2O, and the estimators of any other library."""
