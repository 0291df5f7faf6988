"""Template libraries: mining, grouping and matching."""
