"""Backups, as the window shows them."""
