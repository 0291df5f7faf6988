"""The checks before signing, and pointing at what they found."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import (
    check_not_empty,
    mark_preliminary,
    park_report,
    save_addendum,
    sign_addendum,
    sign_report,
    without_referral_brackets,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController, PrefillController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.writing import WritingController
from hrgr_core.drafts import Source
from hrgr_core.errors import HrgrError
from hrgr_core.names import finding_label
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.problems import (
    COMPARISON_SECTION,
    FINDINGS_SECTION,
    Place,
    Problem,
    ProblemKind,
)
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Status, Study, User

# MERGED checking: The checks before signing, and pointing at what they found.
_ADDENDUM = "addendum"


class Checking(QObject):
    def __init__(
        self,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageLoader,
        drafting: DraftController,
        sections: PrefillController,
        wording: WritingController,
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
        problems = self._check(
            without_referral_brackets(sections, case.study) if case else sections
        )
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


# MERGED signing: Signing the report on screen or setting it aside, and moving on to the next study.
_QUIET_MS = 1000
_Write = Callable[[Workspace, Study, Report, User], object]


class SigningController(QObject):
    """After a study, a view or a draft arrives, signing needs a quiet second with all in view.

    A press within that second starts it again, so a key that is held or hammered signs once, and
    a draft that lands under a falling finger is not signed unseen.
    """

    signed = Signal(int)
    """The report of the study with this id is on disk."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageLoader,
        reader: Reader,
        checking: Checking,
    ) -> None:
        super().__init__(panel)
        self.is_armed = True
        self._background = background
        self._session = session
        self._panel = panel
        self._images = images
        self._reader = reader
        self._checking = checking
        self._is_final = True
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._quiet.timeout.connect(self._arm)
        panel.confirmation.confirmed.connect(self._on_confirmed)
        panel.confirmation.dismissed.connect(panel.withdraw_question)
        form = panel.form
        for change in (session.opened, images.shown, form.replaced, form.edited, reader.changed):
            change.connect(self._withdraw)
        for arrival in (session.opened, images.shown, form.replaced):
            arrival.connect(self._disarm)

    def request(self, *, is_final: bool = True) -> None:
        """A preliminary report goes through the same checks."""
        if not self.is_armed:
            self._quiet.start()
            self._session.told.emit(tr("Not signed: this report has only just appeared."))
        elif self._session.is_editable and self._may_sign():
            self._is_final = is_final
            if problems := self._checking.problems():
                self._panel.ask_to_confirm(problems, is_final=is_final)
            else:
                self._sign(())

    def park(self) -> None:
        if self._reader.user is None:
            self._reader.ask()
        elif self._session.is_editable:
            self._hand_in(park_report, partial(self._tell, tr("The report is parked.")))

    def _withdraw(self) -> None:
        """A question or a refusal was about what was on screen before."""
        self._panel.withdraw_question()
        self._panel.notices.put("signing")

    def _disarm(self) -> None:
        self.is_armed = False
        self._quiet.start()

    def _arm(self) -> None:
        if self._images.is_complete and not self._session.is_busy:
            self.is_armed = True
        else:
            self._quiet.start()

    def _may_sign(self) -> bool:
        self._panel.form.commit_composition()
        try:
            check_not_empty(self._panel.form.report())
        except HrgrError as error:
            self._refuse(error)
            return False
        if not self._images.is_complete:
            self._session.told.emit(tr("Not signed: the images are still loading."))
            return False
        if self._reader.user is None:
            self._reader.ask()
            return False
        return True

    def _on_confirmed(self) -> None:
        if self._panel.form.is_signed:
            return  # The problems were an addendum's.
        self._panel.form.commit_composition()
        was_asked = not self._panel.confirmation.isHidden()  # An edit withdraws the question.
        self._panel.withdraw_question()
        if not (was_asked and self._session.is_editable and self._may_sign()):
            return
        if self._checking.problems() != self._panel.confirmation.problems:
            self.request(is_final=self._is_final)  # The model answered while the question stood.
        else:
            self._sign(self._panel.confirmation.problems)

    def _sign(self, acknowledged: Sequence[Problem]) -> None:
        if self._is_final:
            self._hand_in(partial(sign_report, acknowledged=acknowledged), self.signed.emit)
        else:
            told = partial(self._tell, tr("The report is marked preliminary."))
            self._hand_in(partial(mark_preliminary, acknowledged=acknowledged), told)

    def _hand_in(self, write: _Write, announce: Callable[[int], object]) -> None:
        """The report takes no keys until it is on disk, and then the next study opens."""
        author = self._reader.user

        def on_written(study_id: int) -> None:
            self._disarm()
            announce(study_id)
            self._session.end_signing(moves_on=True)

        def on_flushed(is_saved: bool) -> None:
            seen = self._session.autosave.study
            if not (is_saved and seen and author):
                self._session.end_signing(moves_on=False)
                self._session.told.emit(
                    tr("This study stays open, because its report is not saved.")
                )
                return
            task = partial(
                write, self._background.workspace, seen, self._panel.form.report(), author
            )
            self._background.database.submit(task, lambda _: on_written(seen.id), self._on_failed)

        self._session.begin_signing()
        self._session.autosave.flush(on_flushed)

    def _tell(self, text: str, _study_id: int) -> None:
        self._session.told.emit(text)
        self._background.look_for_changes()

    def _on_failed(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, you will see whether the report is signed.")
            text = text.format(error)
        self._panel.notices.put("signing", Notice(Level.ERROR, text))
        self._session.told.emit(text)  # The notice goes as soon as the study changes on screen.


# MERGED addenda: Writing an addendum to the open study's signed report.
_Place = tuple[int, User]
"""A study's id, and the author."""


class AddendumController(QObject):
    """Its text is stored as it is typed, for its own study and author, until it is signed."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        panel: ReportPanel,
        reader: Reader,
        checking: Checking,
    ) -> None:
        super().__init__(panel)
        self._background = background
        self._session = session
        self._panel = panel
        self._box = panel.addenda
        self._reader = reader
        self._checking = checking
        self._place: _Place | None = None
        self._typed: dict[_Place, str] = {}
        """Since the study was opened, for a reader who hands over and comes back."""
        self._box.editor.edited.connect(self._save)
        self._box.editor.edited.connect(panel.withdraw_question)
        panel.confirmation.confirmed.connect(self._on_confirmed)
        self._box.button.clicked.connect(self._on_clicked)
        panel.form.settling.connect(self._box.editor.commit_composition)
        session.opened.connect(self._on_opened)
        reader.changed.connect(self._load)
        session.busy_changed.connect(self._show_if_possible)
        session.updated.connect(self._show_signed)

    @property
    def is_possible(self) -> bool:
        return self._session.case is not None and self._session.case.study.status is Status.SIGNED

    @property
    def is_writing(self) -> bool:
        return self.is_possible and not self._box.editor.isHidden()

    def begin(self) -> None:
        if self._reader.user is None:
            self._reader.ask()
        elif self.is_possible:
            self._box.set_writing(True)
            self._box.editor.setFocus()

    def sign(self) -> None:
        """Run a report's checks on the addendum, and sign it if they find nothing."""
        self._box.editor.commit_composition()
        if self._session.is_busy:
            return
        if problems := self._checking.addendum_problems():
            self._panel.ask_to_confirm(problems)
        else:
            self._sign(())

    def _on_confirmed(self) -> None:
        if self.is_writing and not self._panel.confirmation.isHidden():
            self._panel.withdraw_question()
            self._sign(self._panel.confirmation.problems)

    def _sign(self, acknowledged: Sequence[Problem]) -> None:
        """The study stays on screen until it is known whether this went through."""
        session, place = self._session, self._place
        if place is None or session.case is None or session.is_busy:
            return
        (study_id, author), patient = place, session.case.study.patient

        def on_flushed(is_saved: bool) -> None:
            if not is_saved:
                session.end_signing(moves_on=False)
                return
            text = self._box.editor.sourced_text().text
            workspace = self._background.workspace
            write = partial(
                sign_addendum,
                workspace,
                study_id,
                text,
                author,
                acknowledged,
                patient_id=patient.id,
            )
            self._background.database.submit(
                write, lambda _: self._on_signed(place), self._on_refused
            )

        session.begin_signing()
        session.autosave.flush(on_flushed)

    def _on_clicked(self) -> None:
        if self.is_writing:
            self.sign()
        else:
            self.begin()

    def _on_opened(self) -> None:
        self._typed.clear()
        self._load()

    def _load(self) -> None:
        case, user = self._session.case, self._reader.user
        self._box.editor.commit_composition()
        self._place = (case.study.id, user) if case and case.signature and user else None
        text = ""
        if case and self._place:
            text = self._typed.get(self._place, case.working_addenda.get(self._place[1].id, ""))
        self._box.editor.load(SourcedText.typed(text))
        self._box.set_writing(bool(text))
        self._panel.notices.put("addendum")
        self._show_signed()

    def _show_signed(self) -> None:
        case, user = self._session.case, self._reader.user
        self._box.show_addenda(case.addenda if case else ())
        is_anothers = case and user and case.working_addenda.keys() - {user.id}
        text = tr("Another reader has begun an addendum, and has not signed it.")
        self._panel.notices.put("other addenda", *[Notice(Level.INFO, text)] if is_anothers else ())
        self._show_if_possible()

    def _show_if_possible(self) -> None:
        """A removed study shows its signed report, but takes no addendum."""
        self._box.editor.setReadOnly(self._session.is_busy or not self.is_possible)
        self._box.button.setEnabled(self.is_possible)

    def _save(self) -> None:
        if place := self._place:
            text = self._typed[place] = self._box.editor.sourced_text().text
            write = partial(save_addendum, self._background.workspace, place[0], text, place[1])
            self._session.autosave.note_addendum(place, write)
            self._panel.notices.put("addendum")

    def _on_signed(self, place: _Place) -> None:
        self._typed[place] = ""
        self._panel.form.findings.setFocus()
        self._load()
        self._session.end_signing(moves_on=False)
        self._session.told.emit(tr("The addendum is signed."))

    def _on_refused(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, look for the addendum before you sign again.")
            text = text.format(error)
        self._panel.notices.put("addendum", Notice(Level.ERROR, text))
        self._session.told.emit(text)  # The notice goes as soon as the study changes on screen.
