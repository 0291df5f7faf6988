"""Exporting reports and research collections from the workspace."""
