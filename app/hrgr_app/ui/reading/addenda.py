"""Writing an addendum to the open study's signed report."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.background import Background
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import save_addendum, sign_addendum
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.checking import Checking
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.provenance import SourcedText
from hrgr_core.reports.problems import Problem
from hrgr_core.translation import tr
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Status, User

_Place = tuple[int, User]
"""A study's id, and the author."""


class Addenda(QObject):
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
