"""Writes a macro into a report. One that is a whole report fills each of its sections."""

import re

from hrgr_core.nlp.language import Language
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Section

_HEADING = re.compile(
    r"^(?:【(?P<wide>[^】\n]{1,40})】[:：]?|(?P<name>[^:：\n]{1,40})(?:[:：]|$))[ \n]*",
    re.MULTILINE,
)


def macro_sections(wording: str, section: Section, language: Language) -> dict[Section, str]:
    """Split a macro at the lines that begin with the heading of a section, such as IMPRESSION.

    Text above the first of them belongs to `section`, where the macro is being used. Any other
    heading stays in the text, so nothing is lost. An addendum takes a macro whole.
    """
    if section is Section.ADDENDUM:
        return {section: wording}
    parts: dict[Section, list[str]] = {}
    position = 0
    for match in _HEADING.finditer(wording):
        named = language.phrasebook.headings.get((match["wide"] or match["name"]).strip().lower())
        if named in list(Section):
            parts.setdefault(section, []).append(wording[position : match.start()].strip())
            section, position = Section(named), match.end()
    parts.setdefault(section, []).append(wording[position:].strip())
    return {each: "\n".join(filter(None, texts)) for each, texts in parts.items() if any(texts)}


def write_other_sections(report: ReportDocument, texts: dict[Section, str]) -> None:
    """Add a macro's texts below what their sections hold.

    A technique, comparison or indication that is already there stays alone, since it is about
    this study and the macro's is about none.
    """
    for section, text in texts.items():
        written = report.text(section).text
        is_routine = section not in (Section.FINDINGS, Section.IMPRESSION)
        if not (written.strip() and (is_routine or f"\n{text}\n" in f"\n{written}\n")):
            gap = "\n" if written and not written.endswith("\n") else ""
            report.edit(section, [Edit(len(written), len(written), SourcedText.typed(gap + text))])
