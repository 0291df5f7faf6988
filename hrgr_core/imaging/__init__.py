"""Files to pixels and headers, and the display pipeline."""
