"""Writing and signing an addendum, be it the reader's own or a resident's."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case, decline_addendum, save_addendum, sign_addendum
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.calls import CallController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.reading.signing import SigningController
from hrgr_core.reports.changes import Change, State
from hrgr_core.reports.problems import Problem
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr
from hrgr_db.errors import CommitInDoubtError
from hrgr_db.records import Status, User
from hrgr_db.reports import ReportVersion

_AddendumKey = tuple[int, User]
"""A study's id, and the author."""


class AddendumController(QObject):
    """Saves an addendum as it is typed, for its own study and author, and signs it.

    An attending who has no addendum of their own is given a resident's that waits, to co-sign.
    """

    loaded = Signal()
    """Emitted when the editor has been given another addendum, or `preliminary` has changed."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        signing: SigningController,
        calls: CallController,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._signing = signing
        self._calls = calls
        self._reader = reader
        self._document = session.document
        self._box = panel.addenda
        self.preliminary: ReportVersion | None = None
        """The resident's waiting addendum that the text in the editor continues."""
        self._key: _AddendumKey | None = None
        self._typed: dict[_AddendumKey, str] = {}
        """What each reader has typed since the study was opened, for one who comes back."""
        panel.confirmation.confirmed.connect(self._on_confirmed)
        self._box.button.clicked.connect(self._on_clicked)
        session.changed.connect(self._on_changed)
        session.opened.connect(self._on_opened)
        session.updated.connect(self._on_updated)
        reader.changed.connect(self._load)

    @property
    def is_possible(self) -> bool:
        """Return whether the open study takes an addendum. A removed one does not."""
        case = self._session.case
        is_signed = case is not None and case.study.status is Status.SIGNED
        return is_signed and Permission.REPORT.allows(self._reader.user)

    @property
    def is_writing(self) -> bool:
        return self.is_possible and not self._box.editor.isHidden()

    def begin(self) -> None:
        """Show the addendum's editor, and give it the focus."""
        if self._reader.user is None:
            self._reader.ask()
        elif self.is_possible:
            self._box.set_writing(True)
            self._box.editor.setFocus()

    def sign(self, acknowledged: Sequence[Problem] = ()) -> None:
        """Check the addendum and sign it. The study stays open until that has gone through."""
        session, key = self._session, self._key
        if key is None or session.case is None or self._document.state is not State.SIGNED:
            return
        if self._panel.review.is_grading and not self._signing.check_armed():
            return
        if self._calls.record_first(self.sign):
            return
        (study_id, author), patient = key, session.case.study.patient
        problems = self._document.sign(self._signing.study_context(), acknowledged).problems

        def on_flushed(is_saved: bool) -> None:
            if not is_saved:
                session.end_signing(moves_on=False)
                return
            text = self._document.text(Section.ADDENDUM).text
            write = partial(sign_addendum, self._workspace, study_id, text, author, problems)
            feedback = self._panel.review.feedback
            self._database.submit(
                partial(
                    write, patient_id=patient.id, cosigning=self._version_id, feedback=feedback
                ),
                partial(self._on_signed, key),
                self._on_refused,
            )

        if session.is_busy:
            session.autosave.flush(on_flushed)
        else:
            self._panel.ask_to_confirm(problems, is_final=Permission.SIGN.allows(author))

    def decline(self) -> None:
        """Decline the resident's addendum. What the attending has changed stays as their own."""
        key, version, feedback = self._key, self._version_id, self._panel.review.feedback
        if key is None or version is None or self._session.is_busy:
            return
        if not feedback.comment:
            self._panel.review.comment.setFocus()
        write = partial(decline_addendum, self._workspace, key[0], version, key[1], feedback)

        def on_declined(_: None) -> None:
            self._notifier.show_status(tr("The addendum is declined."))
            self._session.refresh()

        def on_failed(error: Exception) -> None:
            self._notifier.show_status(tr("Not declined. {}").format(describe_failure(error)))

        self._session.autosave.flush(lambda _: self._database.submit(write, on_declined, on_failed))

    @property
    def _version_id(self) -> int | None:
        return self.preliminary.id if self.preliminary else None

    def _on_confirmed(self) -> None:
        if self.is_writing and not self._panel.confirmation.isHidden():
            self._panel.withdraw_confirmation()
            self.sign(self._panel.confirmation.problems)

    def _on_clicked(self) -> None:
        if self.is_writing:
            self.sign()
        else:
            self.begin()

    def _on_changed(self, change: Change) -> None:
        if Section.ADDENDUM in change.edits and (key := self._key):
            text = self._typed[key] = self._document.text(Section.ADDENDUM).text
            write = partial(save_addendum, self._workspace, key[0], text, key[1], self._version_id)
            self._session.autosave.note_addendum(key, write)
            self._notifier.clear("addendum")

    def _on_opened(self) -> None:
        self._typed.clear()
        self._load(is_empty=True)

    def _load(self, *, is_empty: bool = False) -> None:
        case, user = self._session.case, self._reader.user
        self._document.settle()  # What is still being composed is the last reader's.
        self._key, self.preliminary, text = None, None, ""
        if case and case.signature and user:
            self._key = case.study.id, user
            waiting = case.addendum_to_continue(user)
            stored = case.working_addenda.get(
                user.id, waiting.report.findings.text if waiting else ""
            )
            text = self._typed.get(self._key, stored)
            self.preliminary = waiting if text else None
        if text or not is_empty:  # A report that has just been loaded has no addendum to clear.
            self._document.load_addendum(text)
        self._box.set_writing(bool(text))
        self._notifier.clear("addendum")
        self._show_signed()
        if self.preliminary:
            self._signing.disarm()
        self.loaded.emit()

    def _on_updated(self, case: Case) -> None:
        """Follow a resident's addendum as it is signed, replaced, co-signed or withdrawn."""
        if (key := self._key) and self._session.autosave.is_idle:
            waiting, before = case.addendum_to_continue(key[1]), self.preliminary
            written = self._document.text(Section.ADDENDUM).text + self._box.editor.composition()
            is_unedited = written.strip() == (before.report.findings.text if before else "")
            if waiting != before and is_unedited:
                self._typed.pop(key, None)
                self._load()
            elif key[1].id in case.working_addenda or waiting is None:
                self.preliminary = waiting
                if waiting != before:
                    self.loaded.emit()
        self._show_signed()

    def _show_signed(self) -> None:
        case, user = self._session.case, self._reader.user
        self._box.show_addenda(case.addenda if case else (), case.residents if case else {})
        self._box.button.setEnabled(self.is_possible)
        is_anothers = (
            case and user and not self.preliminary and case.working_addenda.keys() - {user.id}
        )
        text = tr("Another reader has begun an addendum, and has not signed it.")
        self._notifier.put("other addenda", *[Notice(Level.INFO, text)] if is_anothers else ())

    def _on_signed(self, key: _AddendumKey, status: Status) -> None:
        text = tr("The addendum is preliminary, and waits for an attending.")
        if status is Status.SIGNED:
            self._typed[key], text = "", tr("The addendum is signed.")
            self._panel.form.findings.setFocus()
            self._load()
        self._session.end_signing(moves_on=False)
        self._notifier.show_status(text)

    def _on_refused(self, error: Exception) -> None:
        self._session.end_signing(moves_on=False)
        text = tr("Not signed. {}").format(describe_failure(error))
        if isinstance(error, CommitInDoubtError):
            text = tr("{} Once it is back, look for the addendum before you sign again.")
            text = text.format(error)
        self._notifier.put("addendum", Notice(Level.ERROR, text))
        self._notifier.show_status(text)  # The notice goes as soon as the study changes on screen.
