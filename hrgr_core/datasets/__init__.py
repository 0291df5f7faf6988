"""Public and site collections of studies, and their loaders."""
