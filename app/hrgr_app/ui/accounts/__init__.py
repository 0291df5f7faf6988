"""Signing in, locking the window, and managing accounts."""
