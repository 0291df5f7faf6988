"""HRGR-Agent as a library: no Qt and no database."""
