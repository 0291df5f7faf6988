"""Sentences, tokens and the findings that they state."""
