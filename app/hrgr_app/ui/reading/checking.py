"""The checks before signing, and pointing at what they found."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from PySide6.QtCore import QObject

from hrgr_app.services.reading import without_order
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.sections import Sections
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.wording import Wording
from hrgr_core.drafts import Source
from hrgr_core.names import finding_label
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import (
    COMPARISON_SECTION,
    FINDINGS_SECTION,
    Place,
    Problem,
    ProblemKind,
)
from hrgr_core.translation import tr

_ADDENDUM = "addendum"


class Checking(QObject):
    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageFeed,
        drafting: Drafting,
        sections: Sections,
        wording: Wording,
    ) -> None:
        super().__init__(panel)
        self._session = session
        self._panel = panel
        self._form = panel.form
        self._images = images
        self._drafting = drafting
        self._sections = sections
        self._wording = wording
        self._editors = {**panel.form.sections, _ADDENDUM: panel.addenda.editor}
        panel.confirmation.pointed_at.connect(self._point_at)
        panel.confirmation.chosen.connect(self._go_to)

    def problems(self) -> list[Problem]:
        """The model has its say here even if its draft was never shown: the reading is done."""
        case, report, sections = (
            self._session.case,
            self._form.report(),
            self._form.checked_sections(),
        )
        problems = self._check(without_order(sections, case.study) if case else sections)
        is_settled = {ProblemKind.CRITICAL_NOT_COMMUNICATED} if report.told else set()
        problems = [problem for problem in problems if problem.kind not in is_settled]
        stale = self._wording.outdated_impression()
        if stale and not any(problem.section == stale.section for problem in problems):
            problems.append(stale)
        questions = list(self._open_questions())
        if questions:
            self._drafting.reveal()
        return [*self._views_not_shown(), *questions, *problems, *self._former_studies()]

    def addendum_problems(self) -> list[Problem]:
        """Check the addendum as a report of its own, since it may well correct the signed one."""
        text = self._panel.addenda.editor.sourced_text().text
        comparison = self._form.comparison.sourced_text().text
        return [
            replace(
                problem,
                section=_ADDENDUM,
                other=problem.other and replace(problem.other, section=_ADDENDUM),
            )
            for problem in self._check({FINDINGS_SECTION: text, COMPARISON_SECTION: comparison})
            if problem.section == FINDINGS_SECTION
        ]

    def _check(self, sections: Mapping[str, str]) -> list[Problem]:
        case, draft = self._session.case, self._drafting.offered
        return check_report(
            sections,
            self._form.language,
            has_prior=self._sections.has_prior,
            sex=case.study.patient.identity.sex if case else "",
            likely=[f for f in draft.likely if f not in draft.not_assessed] if draft else (),
        )

    def _open_questions(self) -> Iterator[Problem]:
        places = {s.origin.question: (s.start, s.end) for s in self._form.sentences()}
        end = len(self._form.findings.sourced_text().text)
        asked = (each.finding for each in self._form.open_questions())
        for finding in dict.fromkeys([*filter(None, places), *asked]):
            text = tr("{}? This question is not answered.").format(finding_label(finding))
            place = places.get(finding, (end, end))
            yield Problem(ProblemKind.UNFILLED_FIELD, FINDINGS_SECTION, *place, text, finding)

    def _views_not_shown(self) -> Iterator[Problem]:
        """A report that says in its reader's own words that there was nothing to read may pass."""
        shown, unseen = len(self._images.radiographs), len(self._images.unseen)
        drafted = [s for s in self._form.sentences() if s.origin.source is not Source.USER]
        if drafted and not shown:
            text = tr("No view can be shown, so drafted sentences cannot be signed.")
            start, end = drafted[0].start, drafted[-1].end
            yield Problem(ProblemKind.DRAFT_WITHOUT_VIEW, FINDINGS_SECTION, start, end, text)
        elif unseen or not shown:
            some = tr("Only {} of this study's {} views can be shown.")
            none = tr("No view of this study can be shown.")
            text = some.format(shown, shown + unseen) if shown else none
            end = len(self._form.findings.sourced_text().text)
            yield Problem(ProblemKind.VIEW_NOT_SHOWN, FINDINGS_SECTION, end, end, text)

    def _former_studies(self) -> Iterator[Problem]:
        """The app itself wrote such dates, while the study still passed for this patient's."""
        case = self._session.case
        words = tr("The study of {} has been moved to another patient, or removed.")
        for day in sorted(case.former_days if case else ()):
            for section, text in self._form.report().sections.items():
                if (start := text.find(day)) >= 0:
                    end = start + len(day)
                    yield Problem(ProblemKind.NO_PRIOR, section, start, end, words.format(day))

    def _point_at(self, problem: Problem) -> None:
        places = [Place(problem.section, problem.start, problem.end), problem.other]
        for name, editor in self._editors.items():
            editor.point_at([(p.start, p.end) for p in places if p and p.section == name])

    def _go_to(self, problem: Problem) -> None:
        self._panel.withdraw_question()
        editor, place = self._editors[problem.section], problem.span
        if problem.kind is ProblemKind.CRITICAL_NOT_COMMUNICATED:
            if problem.section != _ADDENDUM:
                self._form.told.ask()
                return
            place = (end := len(editor.sourced_text().text), end)  # It says so in its own words.
        editor.setFocus()
        editor.select(*place)
