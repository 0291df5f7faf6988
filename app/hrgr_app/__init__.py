"""The desktop app and the `hrgr` command."""
