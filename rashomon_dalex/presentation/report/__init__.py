"""One HTML file about a set, which works offline."""
