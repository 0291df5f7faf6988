"""An earlier study in words, each of which carries its date."""

from PySide6.QtCore import QObject

from hrgr_app.services.priors import Prior
from hrgr_app.ui.common.study_text import StudyWords
from hrgr_core.translation import tr
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Study


class EarlierWords(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._study = StudyWords(self)

    def current_heading(self, study: Study) -> str:
        return tr("Current · {}").format(self._study.performed(study))

    def heading(self, prior: Prior, current: Study) -> str:
        days = ((current.exam.performed_on or prior.date) - prior.date).days
        return tr("PRIOR · {} · {}").format(
            self._study.performed(prior.study), self._interval(days)
        )

    def entry(self, prior: Prior) -> str:
        note = "" if prior.report else tr("no signed report")
        if prior.outside and not prior.report:
            note = tr("report from outside")
            if not prior.outside[0].is_final:
                note = tr("report from outside, not final")
        parts = (self._study.performed(prior.study), prior.description, note)
        return " · ".join(filter(None, parts))

    def report(self, prior: Prior) -> str:
        """The site's own comes before any from outside."""
        own = [self._own_report(prior)] if prior.report or not prior.outside else []
        return "\n\n".join([*own, *(self._outside_report(prior, each) for each in prior.outside)])

    def _outside_report(self, prior: Prior, report: OutsideReport) -> str:
        """Its standing comes first, where a narrow pane cannot cut it off."""
        if any(each.is_final and report.sop_uid in each.predecessors for each in prior.outside):
            standing = tr("OUTSIDE REPORT, SINCE AMENDED · {}")
        elif not report.is_verified:
            standing = tr("OUTSIDE REPORT, NOT VERIFIED · {}")
        elif not report.is_complete:
            standing = tr("OUTSIDE REPORT, NOT FINAL · {}")
        else:
            standing = tr("OUTSIDE REPORT · {}")
        by = tr("verified by {}") if report.is_verified else tr("written by {}")
        written = report.written_at and report.written_at.astimezone().date()
        parts = (
            standing.format(self._study.performed(prior.study)),
            report.title,
            by.format("; ".join(report.authors)) if report.authors else "",
            tr("dated {}").format(written) if written else "",
        )
        return "\n".join([" · ".join(filter(None, parts)), report.text])

    def _own_report(self, prior: Prior) -> str:
        """Addenda come first, as they may overturn the rest, and then the impression."""
        title = tr("PRIOR REPORT · {}").format(self.entry(prior))
        if prior.report is None or prior.signature is None:
            return title
        if prior.signature.signer:
            title += " · " + tr("signed by {}").format(prior.signature.signer)
        if prior.is_signed_as_anothers:
            title += " · " + tr("signed under another identity")
        addenda = [
            tr("Addendum by {}, {}: {}").format(
                each.author, each.written_at.astimezone().date(), each.text
            )
            for each in prior.addenda
        ]
        sections = (
            (tr("Impression: {}"), prior.report.impression),
            (tr("Findings: {}"), prior.report.findings.text),
            (tr("Indication: {}"), prior.report.indication),
        )
        return "\n".join([title, *addenda, *(s.format(t) for s, t in sections if t.strip())])

    def _interval(self, days: int) -> str:
        if days < 2:
            return tr("1 day before") if days else tr("the same day")
        if days < 61:
            return tr("{} days before").format(days)
        if days < 730:
            return tr("{} months before").format(round(days / 30.44))
        return tr("{} years before").format(f"{days / 365.25:.1f}".removesuffix(".0"))
