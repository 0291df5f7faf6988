"""An earlier study in words, each of which carries its date."""

from PySide6.QtCore import QObject

from hrgr_app.ui.study_words import StudyWords
from hrgr_app.workflows.priors import Prior
from hrgr_db.records import Study


class EarlierWords(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._study = StudyWords(self)

    def current_heading(self, study: Study) -> str:
        return self.tr("Current · {}").format(self._study.performed(study))

    def heading(self, prior: Prior, current: Study) -> str:
        days = ((current.exam.performed_on or prior.date) - prior.date).days
        return self.tr("EARLIER · {} · {}").format(
            self._study.performed(prior.study), self._interval(days)
        )

    def entry(self, prior: Prior) -> str:
        unreported = "" if prior.report else self.tr("no signed report")
        parts = (self._study.performed(prior.study), prior.description, unreported)
        return " · ".join(filter(None, parts))

    def report(self, prior: Prior) -> str:
        """Addenda come first, as they may overturn the rest, and then the impression."""
        title = self.tr("EARLIER REPORT · {}").format(self.entry(prior))
        if prior.report is None or prior.signature is None:
            return title
        if prior.signature.signer:
            title += " · " + self.tr("signed by {}").format(prior.signature.signer)
        addenda = [
            self.tr("Addendum by {}, {}: {}").format(
                each.author, each.written_at.astimezone().date(), each.text
            )
            for each in prior.addenda
        ]
        sections = (
            (self.tr("Impression: {}"), prior.report.impression),
            (self.tr("Findings: {}"), prior.report.findings.text),
            (self.tr("Indication: {}"), prior.report.indication),
        )
        return "\n".join([title, *addenda, *(s.format(t) for s, t in sections if t.strip())])

    def _interval(self, days: int) -> str:
        if days < 2:
            return self.tr("1 day before") if days else self.tr("the same day")
        if days < 61:
            return self.tr("{} days before").format(days)
        if days < 730:
            return self.tr("{} months before").format(round(days / 30.44))
        return self.tr("{} years before").format(f"{days / 365.25:.1f}".removesuffix(".0"))
