"""Dictation: from a recording to words, from words to report text, and into the report.

Only `whisper` and `worker` need torch and the libraries of the `dictation` extra.
"""
