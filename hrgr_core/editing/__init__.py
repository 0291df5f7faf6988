"""Editing a report by sentence and by field, as plain functions of its text."""
