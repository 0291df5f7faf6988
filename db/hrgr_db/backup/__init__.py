"""Copies of the database: their names, making and thinning them, and putting one back."""
