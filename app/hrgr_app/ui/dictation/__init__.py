"""Dictation in the window: its key and button, its controller, and its dialog."""
