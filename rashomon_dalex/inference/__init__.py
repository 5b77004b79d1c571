"""Bands, distances and diagnostics: arrays in, arrays out."""
