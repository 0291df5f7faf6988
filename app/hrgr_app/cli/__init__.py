"""The `hrgr` command: a thin layer over the workflows."""
