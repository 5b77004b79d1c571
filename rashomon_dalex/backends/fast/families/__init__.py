"""One module for each way to learn. Each writes the plain arrays that `layout` reads."""
