"""The `hrgr` command: a thin layer over the services.

The docstring of a command is its help text. Qt and torch are imported only where they are used.
"""
