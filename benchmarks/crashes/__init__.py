"""Killing the real app at random moments. `python -m benchmarks.crashes --help` explains it."""
