"""Simplified Chinese."""

from hrgr_core.text.chinese.language import Chinese

__all__ = ["Chinese"]
