"""Readers of public and site collections."""
