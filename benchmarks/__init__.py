"""Measurements against the project's targets. Run each as `python -m benchmarks.NAME`."""
