"""Removing a wrongly imported study, or moving it to the right patient."""
