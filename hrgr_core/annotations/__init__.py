"""Marks on an image: their shapes, what they measure, and how a report words it."""
