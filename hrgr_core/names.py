"""The names of findings and anatomy in the window's language, whatever the report's language is."""

from collections.abc import Iterable, Sequence

from hrgr_core.nlp.findings import all_findings, is_site_finding, site_catalogue
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language, language_of
from hrgr_core.nlp.statements import Assertion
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


def finding_called(text: str) -> str:
    """Return the finding that has just this name or word in some language, or else ""."""
    return next((each for each in all_findings() if text.casefold() in _names_of(each)), "")


def findings_matching(typed: str, likely: Sequence[str] = ()) -> list[str]:
    """Return the findings that a reader may mean by the beginning of a name, the best first.

    Among equals, the `likely` ones come first, and then the site's own. One whole word that the
    labeller knows, such as "PTX", finds its finding too.
    """
    known, wanted = all_findings(), " ".join(typed.casefold().split())
    order = dict.fromkeys((*likely, *filter(is_site_finding, known), *known))
    if not wanted:
        return [finding for finding in order if finding in known]
    # A finding's sentence is definite, so "?nodule" must stay a plain label.
    mentions = () if " " in wanted else language_of(wanted).parse(wanted).mentions
    meant = {each.finding for each in mentions if each.status == Assertion.PRESENT}
    within = f" {wanted}" if wanted.isascii() else wanted

    def matches(finding: str) -> tuple[bool, ...]:
        names = _names_of(finding)
        begins = any(name.startswith(wanted) for name in names)
        return wanted in names, begins, any(within in name for name in names), finding in meant

    found = {finding: matches(finding) for finding in order if finding in known}
    return sorted((f for f in found if any(found[f])), key=found.__getitem__, reverse=True)


def is_part_of_name(text: str, finding: str) -> bool:
    """Return whether the text is all or part of one of a finding's names and words."""
    return any(text.casefold() in name for name in _names_of(finding))


def _names_of(finding: str) -> set[str]:
    own = site_catalogue().by_key.get(finding)
    names = [each.finding_name(finding) for each in all_languages()]
    return {name.casefold() for name in (*names, *(own.all_words if own else ()))}


def findings_in_words(findings: Iterable[str]) -> str:
    """Return a list of findings in lower case, to stand inside a sentence."""
    return join_list(finding_label(finding).lower() for finding in findings)


def finding_messages(findings: Iterable[str]) -> tuple[Message, ...]:
    """Return the findings' names as one argument of a message that is stored."""
    own = site_catalogue().by_key
    return tuple(
        Message(own[finding].all_words[0] if finding in own else finding.replace("_", " "))
        for finding in findings
    )


def anatomy_label(anatomy: str) -> str:
    """Return the name of one of the headings that templates are filed under."""
    return tr(_ANATOMY[anatomy]) if anatomy in _ANATOMY else anatomy


def join_list(items: Iterable[str]) -> str:
    """Join items with the commas of the window's language."""
    return tr(", ").join(items)


def interface_report_language() -> Language:
    """Return the report language that matches the window's language."""
    return language(interface_language().partition("_")[0])
