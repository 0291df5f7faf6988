"""The template library and its history."""
