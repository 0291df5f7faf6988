"""The Templates view."""
