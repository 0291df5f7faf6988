"""Studies for research, with their identifiers replaced."""
