"""Locking the window, by key or when it is idle, and letting a user back in."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.accounts import change_password
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.settings import stored_settings
from hrgr_app.services.sign_in import Standing, authenticate, record_lock, standing_of
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accounts.lock_screen import LockScreen
from hrgr_app.ui.accounts.privacy import IdleWatch, WindowHider, is_within
from hrgr_app.ui.common.close_guard import Saver
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.reader import Reader
from hrgr_core.translation import tr
from hrgr_db.accounts import Account
from hrgr_db.records import User

_KEY = Qt.Key.Key_F12
_POLL_MS = 5000


class LockController(QObject):
    """Puts the lock screen in the window's place while the reader is locked out.

    Saving, receiving and sending go on behind it, for the reader who was there last.
    """

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        reader: Reader,
        saver: Saver,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._database = database
        self._reader = reader
        self._saver = saver
        self._window = window
        self.screen: LockScreen | None = None
        """Built at the first lock."""
        self.idle = IdleWatch(self)
        self._hider = WindowHider(window)
        # Its own queue, so that a directory that does not answer never holds up a save.
        self._queue = TaskQueue("sign-in", self)
        self._temporary = ""
        """The password that an administrator chose, while its user is choosing their own."""
        self._is_polling = self._was_idle = False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self.poll)
        self._timer.start()
        self.idle.expired.connect(self._on_idle)
        reader.acted.connect(self.idle.note_activity)
        reader.locked.connect(self._cover)
        events.about_to_close.connect(self._close)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_focus)

    def command(self) -> Command:
        return Command("lock", tr("Loc&k"), self._reader.lock, (QKeySequence(_KEY).toString(),))

    def poll(self) -> None:
        """Lock if the time is up, and find out whether the reader's account has changed."""
        self.idle.check()
        if self._is_polling:
            return
        self._is_polling, user = True, self._reader.user

        def on_answer(standing: object) -> None:
            self._is_polling = False
            if isinstance(standing, Standing) and user == self._reader.user:
                self._follow(standing)

        self._database.submit(partial(standing_of, self._workspace, user), on_answer, on_answer)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take the key in dialogs and the images' window too, which no menu's shortcut reaches."""
        if event.type() == QEvent.Type.InputMethod:  # It is sent past the window.
            self.idle.note_activity()
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() == _KEY:
            self._reader.lock()
            return True
        return False

    def _on_idle(self) -> None:
        self._was_idle = True
        self._reader.lock()
        self._was_idle = False

    def _follow(self, standing: Standing) -> None:
        reader, account = self._reader, standing.account
        is_new_rule = standing.has_passwords and not reader.needs_password
        reader.needs_password |= standing.has_passwords
        if reader.is_locked:
            if is_new_rule:
                self._ask()
        elif is_new_rule or (account and account.is_disabled and standing.has_passwords):
            reader.lock()
        else:
            if account:
                reader.follow_roles(account.user)
            self.idle.start(60 * standing.idle_minutes if standing.has_passwords else 0)

    def _cover(self) -> None:
        """Hide the windows, enter that in the audit trail, and save the report."""
        self.idle.stop()
        QGuiApplication.inputMethod().commit()
        screen = self.screen = self.screen or self._new_screen()
        screen.restoreGeometry(self._window.saveGeometry())
        self._ask()
        self._hider.hide()
        screen.show()
        screen.activateWindow()
        if user := self._reader.user:
            record = partial(record_lock, self._workspace, user, was_idle=self._was_idle)
            self._queue.submit(record, lambda _: None, lambda _: None)
        # Later, so that whatever stops on `locked` has put its last words in the report.
        QTimer.singleShot(0, self, lambda: self._saver.flush(lambda _: None))

    def _new_screen(self) -> LockScreen:
        screen = LockScreen(self._window.windowTitle())
        screen.submitted.connect(self._submit)
        screen.cancelled.connect(self._ask)
        screen.quit_wanted.connect(self._quit)
        self.destroyed.connect(screen.deleteLater)
        return screen

    def _ask(self) -> None:
        self._temporary = ""
        if self.screen and self._reader.needs_password:
            self.screen.ask_for_password(self._reader.user.name if self._reader.user else "")
        elif self.screen:
            self.screen.ask_to_unlock()

    def _submit(self) -> None:
        if (screen := self.screen) is None:
            return
        workspace, name = self._workspace, screen.name.text()
        if not self._reader.needs_password:
            self._uncover(self._reader.user)
            self._reader.unlock()
        elif screen.asks_for_new_password:
            if (new := screen.new_password.text()) == screen.repeated.text():
                self._try(screen, partial(change_password, workspace, name, self._temporary, new))
            else:
                screen.refuse(tr("The two passwords differ."))
        elif screen.password.text():
            self._try(screen, partial(authenticate, workspace, name, screen.password.text()))

    def _try(self, screen: LockScreen, check: Callable[[], Account]) -> None:
        workspace, typed = self._workspace, screen.password.text()

        def run() -> tuple[Account, dict[str, Any], Standing]:
            account = check()
            return account, stored_settings(workspace, account.user), standing_of(workspace, None)

        def on_accepted(answer: tuple[Account, dict[str, Any], Standing]) -> None:
            account, settings, standing = answer
            if account.credential.must_change:
                self._temporary = typed
                screen.ask_for_new_password()
                return
            self._uncover(account.user)
            self._reader.admit(account.user, settings)
            self.idle.start(60 * standing.idle_minutes)

        screen.set_busy(True)
        self._queue.submit(run, on_accepted, lambda error: screen.refuse(describe_failure(error)))

    def _uncover(self, user: User | None) -> None:
        self._temporary = ""
        self._hider.show(is_same_user=self._reader.user in (None, user))
        if self.screen:
            self.screen.clear_passwords()
            self.screen.hide()

    def _quit(self) -> None:
        """Close the window. If it has unsaved work to ask about, that waits for a sign-in."""
        if not self._window.close() and self.screen:
            self.screen.problem.setText(tr("Work is still being saved. Sign in to see to it."))

    def _follow_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new and is_within(new, self._window):
            new.installEventFilter(self)

    def _close(self) -> None:
        self._timer.stop()
        self.idle.stop()
        self._queue.close()
        self._hider.stop()
        if self.screen:
            self.screen.may_close = True
            self.screen.close()
