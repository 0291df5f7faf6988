"""Reports on paper and in files, and the commands that make them."""
