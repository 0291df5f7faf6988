"""Reports in Simplified Chinese."""
