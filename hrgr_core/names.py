"""Findings, anatomy and lists as the window says them, whatever language the report is in."""

from collections.abc import Iterable

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.translation import Message, interface_language, mark, tr

_ANATOMY = {
    "heart": mark("Heart"),
    "mediastinum": mark("Mediastinum"),
    "lungs": mark("Lungs"),
    "pleura": mark("Pleura"),
    "abdomen": mark("Abdomen"),
    "bones": mark("Bones"),
    "devices": mark("Devices"),
    "general": mark("General"),
}


def finding_label(finding: str) -> str:
    """To stand alone, or to begin a sentence."""
    return interface_report_language().finding_name(finding)


def findings_in_words(findings: Iterable[str]) -> str:
    """To stand inside a sentence."""
    return join_list(finding_label(finding).lower() for finding in findings)


def finding_messages(findings: Iterable[str]) -> tuple[Message, ...]:
    """Return the findings' names as one argument of a message that is stored."""
    return tuple(Message(finding.replace("_", " ")) for finding in findings)


def anatomy_label(anatomy: str) -> str:
    """One of the headings that templates are filed under."""
    return tr(_ANATOMY[anatomy]) if anatomy in _ANATOMY else anatomy


def join_list(items: Iterable[str]) -> str:
    return tr(", ").join(items)


def interface_report_language() -> Language:
    return language(interface_language().partition("_")[0])
