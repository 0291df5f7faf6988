"""Reports on their way out of the workspace."""
