"""Template libraries in files."""
