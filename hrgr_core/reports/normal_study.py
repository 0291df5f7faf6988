"""The impression that a normal study is signed with if its reader writes none.

It is shown, but is not in the report until the signing key is pressed. So it can never be left
standing above a finding that was typed later.
"""

from hrgr_core.drafts import WarningKind
from hrgr_core.reports.document import ReportDocument
from hrgr_core.reports.editing import stated_in
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.impression import normal_impression
from hrgr_core.reports.report import Section

_HARMLESS_WARNINGS = (WarningKind.NOT_ASSESSED, WarningKind.AP_OR_PORTABLE, WarningKind.TURNED)


def default_impression(document: ReportDocument) -> str:
    """Return the normal impression, or "" unless both the model and the text found nothing.

    A draft that stated, asked or suspected anything rules it out for good, even once the reader has
    deleted the finding or answered "no". Such a study is called normal only on request.
    """
    draft, latest = document.draft, document.latest_draft
    if not (draft and latest and document.can_edit()) or document.pending_ticks:
        return ""
    if document.text(Section.IMPRESSION).text or stated_in(document.findings, document.language):
        return ""
    for each in (draft.draft, latest):
        found = {*each.likely, *each.described, *each.suspected} - {*each.not_assessed}
        is_limited = any(warning.kind not in _HARMLESS_WARNINGS for warning in each.warnings)
        if each.declined or each.questions or found or is_limited:
            return ""
    text = document.findings.text
    return "" if fields_in(text) else normal_impression(text, document.language)


def write_default_impression(document: ReportDocument) -> None:
    """Put the default impression, if there is one, in a report that is about to be signed."""
    document.settle()
    if default_impression(document) and not document.inputs.awaited:
        document.make_impression()
