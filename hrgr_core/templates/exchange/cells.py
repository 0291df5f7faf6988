"""Cells that a spreadsheet shows as text, and that read back as they were."""

import re
import unicodedata

# Formulas, and what a spreadsheet would turn into a number, a date or a truth value.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_NOT_TEXT = re.compile(
    rf"'*(?:[=+\-@＝＋－＠]|[.($]?\d[^a-df-z]*(?:[ap]m)?$|(?:true|false)$|(?:{_MONTHS})[a-z]*\W?\d+$)",
    re.IGNORECASE,
)


def to_cell(text: str) -> str:
    return f"'{text}" if _NOT_TEXT.match(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


def label(cell: str) -> str:
    """A Chinese input method types Latin letters in full width."""
    return unicodedata.normalize("NFKC", cell).strip(" .").lower()
