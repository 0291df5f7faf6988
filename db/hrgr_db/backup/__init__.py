"""Backups of the database: naming, creating, inspecting and restoring them."""
