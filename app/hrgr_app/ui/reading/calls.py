"""Recording the calls about the open study's critical result."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.critical_results import CriticalStatus, record_call
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.critical import Call, CriticalRecord, Outcome, checked_sections, untold
from hrgr_core.reports.report import Report, Section
from hrgr_core.translation import tr
from hrgr_db.records import Status, User

_EntryKey = tuple[int, int, User | None]
"""A study's id, its patient's, and who typed."""


class CallController(QObject):
    """Shows the open study's critical result, and records a call before or after signing.

    A call is recorded by Enter or by signing. One that is only typed waits with its study, since a
    reader may well type the name before dialling.
    """

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        notifier: Notifier,
        session: ReadingSession,
        panel: ReportPanel,
        images: ImageLoader,
        reader: Reader,
    ) -> None:
        super().__init__(panel)
        self._workspace = workspace
        self._database = database
        self._events = events
        self._notifier = notifier
        self._session = session
        self._panel = panel
        self._images = images
        self._reader = reader
        self._box = panel.form.communication
        self._status = CriticalStatus()
        """The open study's. It has a call that was just recorded before the case does."""
        self._key: _EntryKey | None = None
        self._typed: dict[_EntryKey, Call] = {}
        self._is_recording = False
        self._then: Callable[[], object] = lambda: None
        self._box.asked.connect(self._show)
        self._box.entered.connect(self._on_entered)
        self._box.left.connect(self._leave)
        session.opened.connect(self._on_opened)
        session.updated.connect(self._follow)
        images.shown.connect(self._show)
        reader.changed.connect(self._change_hands)

    @property
    def is_possible(self) -> bool:
        """Return whether the reader can record a call about the open study."""
        case = self._session.case
        is_listed = case is not None and case.study.status is not Status.REMOVED
        return is_listed and Permission.REPORT.allows(self._reader.user)

    @property
    def record(self) -> CriticalRecord:
        """Return what the checks need to know, with the grade that is on screen."""
        return replace(self._status.record, is_major=self._panel.review.is_major)

    def record_first(self, then: Callable[[], object]) -> bool:
        """Record a call that is typed, and return whether there is one.

        `then` is called once it is stored, unless another study has been opened.
        """
        case, user, call = self._session.case, self._reader.user, self._box.entry()
        self._then = then
        if self._is_recording or case is None or call is None:
            return self._is_recording
        if user is None:
            self._reader.ask()
            return True
        call, key = replace(call, subjects=tuple(self._subjects())), self._key
        record = partial(record_call, self._workspace, case.study, call, user)

        def on_recorded(status: CriticalStatus) -> None:
            self._is_recording = False
            self._events.look_soon()
            self._announce(status.calls[-1].call)
            if key != self._key:
                self._typed = {each: typed for each, typed in self._typed.items() if each != key}
                return
            self._status = status
            self._close_entry()
            self._then()

        self._is_recording = True
        self._notifier.clear("call")
        self._panel.withdraw_confirmation()
        self._give_focus_back()
        # The text is saved first, so that the results which it states are there to be closed.
        self._session.autosave.flush(
            lambda _: self._database.submit(record, on_recorded, self._on_failed)
        )
        return True

    def _on_entered(self) -> None:
        if not self.record_first(lambda: None):
            self._close_entry()

    def _leave(self) -> None:
        if self._box.entry():
            self._panel.focus_text()
        else:
            self._close_entry()

    def _give_focus_back(self) -> None:
        if self._box.isAncestorOf(self._box.window().focusWidget()):
            self._panel.focus_text()

    def _close_entry(self) -> None:
        self._give_focus_back()
        self._box.show_entry(None)
        self._show()

    def _announce(self, call: Call) -> None:
        if call.outcome is Outcome.NOT_REACHED:
            self._notifier.show_status(tr("The attempt is recorded. The result stays outstanding."))
        else:
            self._notifier.show_status(tr("The call is recorded."))

    def _on_failed(self, error: Exception) -> None:
        self._is_recording = False
        text = tr("The call is not recorded. {}").format(describe_failure(error))
        self._notifier.alert("call", Level.ERROR, text)

    def _on_opened(self, case: Case) -> None:
        self._notifier.clear("call")
        self._box.setVisible(bool(case.critical.open))
        self._follow(case)

    def _follow(self, case: Case) -> None:
        self._status = case.critical
        self._change_hands()

    def _change_hands(self) -> None:
        """Set aside what is typed if the study, its patient or the reader is another."""
        case, user = self._session.case, self._reader.user
        key = (case.study.id, case.study.patient.id, user) if case else None
        if key != self._key:
            if self._key and (typed := self._box.entry()):
                self._typed[self._key] = typed
            self._key = key
            self._box.show_entry(self._typed.pop(key, None) if key else None)
        self._box.allow(can_record=self.is_possible, can_waive=Permission.WAIVE_CALL.allows(user))
        self._show()

    def _show(self) -> None:
        """Show the box if it has something to say. It never appears by itself under typing."""
        status, box = self._status, self._box
        is_wanted = box.is_asking or bool(status.calls or status.record.outstanding)
        box.setVisible(is_wanted or (bool(status.open) and not box.isHidden()))
        if not box.isHidden():
            referral = self._images.referral and tr("Referrer: {}").format(self._images.referral)
            box.show_status(self._subjects(), status.calls, referral)

    def _subjects(self) -> list[str]:
        """Return what a call would now be about, going by the text on screen."""
        document, case, status = self._session.document, self._session.case, self._status
        if case and case.signature:
            text, stored = Report.of_addendum(document.text(Section.ADDENDUM).text), status.open
        else:
            text, stored = document.report(), status.record.outstanding
        is_reading_only = case is not None and case.signature is not None and text.is_empty
        written = [] if is_reading_only else untold(checked_sections(text), self.record)
        return list(dict.fromkeys([*stored, *written]))
