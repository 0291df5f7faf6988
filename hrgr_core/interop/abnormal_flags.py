"""The abnormal flag of HL7 table 0078, which FHIR has as an observation's interpretation."""

from hrgr_core.interop.outgoing_report import OutgoingReport
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language
from hrgr_core.reports.critical import critical_findings
from hrgr_core.reports.report import Section

FLAGGED_KINDS = (Section.FINDINGS, Section.IMPRESSION, Section.ADDENDUM)
"""The kinds of text that carry the report's flag."""


def abnormal_flag(report: OutgoingReport) -> str:
    """Return "AA" for a critical result, "A" if any finding is stated or suspected, or else "".

    It is never "N" for normal, since a finding may be in words that the labeller does not know.
    """
    texts = [each.text for each in report.sections if each.kind in FLAGGED_KINDS]
    text = "\n\n".join([*texts, *(each.text for each in report.addenda)])
    if report.is_marked_critical or critical_findings({Section.FINDINGS: text}):
        return "AA"
    return "A" if stated_findings(text, language(report.language)) - {"device"} else ""
