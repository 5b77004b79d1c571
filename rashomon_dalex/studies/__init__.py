"""Experiments with a known truth, and benchmark suites."""
