"""Findings and lists as the window says them, whatever language the report is in."""

from collections.abc import Iterable

from hrgr_core.text.language import Language
from hrgr_core.text.languages import language
from hrgr_core.translation import interface_language, tr


def finding_label(finding: str) -> str:
    """To stand alone, or to begin a sentence."""
    return _spoken().finding_name(finding)


def findings_in_words(findings: Iterable[str]) -> str:
    """To stand inside a sentence."""
    return listed(finding_label(finding).lower() for finding in findings)


def listed(items: Iterable[str]) -> str:
    return tr(", ").join(items)


def _spoken() -> Language:
    return language(interface_language().partition("_")[0])
