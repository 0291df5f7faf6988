"""Curating the template library."""
