"""The list of studies, with its search, filters and commands."""
