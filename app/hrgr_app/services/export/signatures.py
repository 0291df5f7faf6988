"""What an outgoing report says besides its text: who wrote it, who was told, and its flag."""

from collections.abc import Sequence
from datetime import datetime

from hrgr_core.interop.outgoing_report import (
    OutgoingAddendum,
    Resident,
    format_timestamp,
    report_captions,
)
from hrgr_core.interop.plain_text import clean_text, one_line
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.nlp.languages import language_of
from hrgr_core.reports.critical import Method, critical_findings
from hrgr_core.reports.report import Report, Section
from hrgr_core.reports.rules import CRITICAL
from hrgr_db import corrections, cosignatures, critical_results, reports
from hrgr_db.database import Transaction
from hrgr_db.records import CriticalState
from hrgr_db.reports import ReportVersion, Signature


class SigningRecord:
    """A study's addenda, co-signatures and calls, as one transaction has them.

    Each version states the calls that were recorded before it was signed, so it never changes.
    """

    def __init__(self, tx: Transaction, study_id: int) -> None:
        self.addenda = reports.addenda_of(tx, study_id)
        self._waiting = reports.awaiting_cosigning(tx, study_id)
        self._cosignatures = cosignatures.of_study(tx, study_id)
        self._calls = critical_results.calls_of(tx, study_id)
        self._results = critical_results.results_of(tx, study_id)
        self._moves = [each.made_at for each in corrections.moves(tx, study_id)]

    def resident(self, signature: Signature | None) -> Resident | None:
        """Return the resident whose report this is, be it co-signed or still their own."""
        if self._waiting:
            is_own = signature and signature.signed_at == self._waiting.written_at
            return _resident(self._waiting) if is_own else None
        of_report = (each.preliminary for each in self._cosignatures if each.version == 1)
        return next(map(_resident, of_report), None)

    def communication(self, report: Report, signature: Signature | None, language: str) -> str:
        """Return the calls that the report states, one a line."""
        lines = self._call_lines(None, signature.signed_at if signature else None, language)
        if told := report.told:
            at = format_timestamp(told.at.astimezone())
            lines.insert(0, report_captions(language)["told"].format(person=told.person, time=at))
        return clean_text("\n".join(lines))

    def outgoing_addenda(
        self, signature: Signature | None, language: str
    ) -> Sequence[OutgoingAddendum]:
        """Return every addendum, with its resident and the calls since the version before."""
        residents = {each.version: _resident(each.preliminary) for each in self._cosignatures}
        times = [signature.signed_at if signature else None, *(a.written_at for a in self.addenda)]
        return [
            OutgoingAddendum(
                one_line(each.author),
                each.written_at.astimezone(),
                clean_text(each.text),
                residents.get(version),
                clean_text("\n".join(self._call_lines(before, each.written_at, language))),
            )
            for version, (each, before) in enumerate(zip(self.addenda, times, strict=False), 2)
        ]

    def abnormal_flag(self, report: Report, addenda: Sequence[OutgoingAddendum]) -> str:
        """Return "AA" for a critical result, "A" if any finding is stated or suspected, or else "".

        It is never "N" for normal, since a finding may be in words that the labeller does not know.
        """
        text = "\n\n".join([report.findings.text, report.impression, *(a.text for a in addenda)])
        # A grave change, or a reader's own call, is critical although the text does not show it.
        is_marked = any(
            each.subject not in CRITICAL and each.state is not CriticalState.NOTED
            for each in self._results
            if each.version <= 1 + len(addenda)
        )
        if is_marked or critical_findings({Section.FINDINGS: text}):
            return "AA"
        return "A" if stated_findings(text, language_of(text)) - {"device"} else ""

    def _call_lines(
        self, after: datetime | None, until: datetime | None, language: str
    ) -> list[str]:
        """Describe the calls of a period, without those made while it was another patient's."""
        captions = report_captions(language)
        moves = (each for each in self._moves if until is None or each <= until)
        start = max(filter(None, (after, *moves)), default=None)
        return [
            captions[call.outcome].format(
                person=call.person,
                time=format_timestamp(call.at.astimezone()),
                method=captions[f"by_{call.method}"],
            )
            for call, recorded_at in ((each.call, each.recorded_at) for each in self._calls)
            if call.method not in (None, Method.IN_REPORT)
            and (start is None or start < recorded_at)
            and (until is None or recorded_at <= until)
        ]


def _resident(version: ReportVersion) -> Resident:
    return Resident(one_line(version.author), version.written_at.astimezone())
