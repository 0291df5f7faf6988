"""Simplified Chinese."""

from hrgr_core.nlp.chinese.language import Chinese

__all__ = ["Chinese"]
