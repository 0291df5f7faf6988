"""The names of findings and anatomy in the window's language, whatever the report's language is."""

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
    """Return a finding's name, capitalised to stand alone or to begin a sentence."""
    return interface_report_language().finding_name(finding)


def findings_in_words(findings: Iterable[str]) -> str:
    """Return a list of findings in lower case, to stand inside a sentence."""
    return join_list(finding_label(finding).lower() for finding in findings)


def finding_messages(findings: Iterable[str]) -> tuple[Message, ...]:
    """Return the findings' names as one argument of a message that is stored."""
    return tuple(Message(finding.replace("_", " ")) for finding in findings)


def anatomy_label(anatomy: str) -> str:
    """Return the name of one of the headings that templates are filed under."""
    return tr(_ANATOMY[anatomy]) if anatomy in _ANATOMY else anatomy


def join_list(items: Iterable[str]) -> str:
    """Join items with the commas of the window's language."""
    return tr(", ").join(items)


def interface_report_language() -> Language:
    """Return the report language that matches the window's language."""
    return language(interface_language().partition("_")[0])
