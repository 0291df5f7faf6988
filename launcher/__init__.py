"""The code behind run.py. It runs before anything is installed, on the standard library alone."""
