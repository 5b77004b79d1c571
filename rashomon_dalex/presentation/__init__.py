"""Results for people: sentences, figures and the report."""
