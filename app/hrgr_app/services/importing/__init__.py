"""Bringing files into the workspace. `paths.import_paths` is the way in."""
