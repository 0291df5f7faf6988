"""Backing a workspace up, restoring it, and checking that it is whole."""
