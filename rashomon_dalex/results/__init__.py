"""Results as data: tidy tables and typed facts. `presentation` adds their words and figures."""
