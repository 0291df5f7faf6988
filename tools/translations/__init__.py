"""Keeping the catalogues of translations in step with the source."""
