"""Who is reading. They sign in with a password or, where there are none, give their name once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QPushButton,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.roles import NotAllowedError
from hrgr_app.services.settings import stored_settings
from hrgr_app.services.sign_in import has_passwords
from hrgr_app.services.users import MAX_NAME_LENGTH, account_users, choose_user, only_reader
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.translation import tr
from hrgr_db.records import User


class Reader(QObject):
    """The user who is reading in this window, whose name goes on reports and in the audit trail."""

    changed = Signal()
    """Emitted for another user, or for other roles."""
    locked = Signal()
    """Emitted as the window locks. The report is saved after every listener has run."""
    unlocked = Signal()
    acted = Signal()
    """Emitted for work that comes by neither keyboard nor mouse."""

    def __init__(
        self, workspace: Workspace, database: TaskQueue, settings: Settings, window: QWidget
    ) -> None:
        super().__init__(window)
        self.user: User | None = None
        self.is_locked = False
        self.needs_password = has_passwords(workspace)
        self._workspace = workspace
        self._database = database
        self._settings = settings
        self._window = window
        self._dialog: ReaderDialog | None = None

    def identify(self) -> None:
        """Have someone sign in, or take the account's only user as the reader, or else ask."""
        if self.needs_password:
            self.lock()
        else:
            self._switch_to(partial(only_reader, self._workspace))

    def when_unlocked(self, then: Callable[[], object]) -> None:
        """Call `then` once, as soon as patients may be shown."""
        if self.is_locked:
            self.unlocked.connect(then, Qt.ConnectionType.SingleShotConnection)
        else:
            then()

    def ask(self) -> None:
        """Ask who is reading: on the lock screen if there are passwords, or else in a dialog."""
        if self.needs_password:
            self.lock()
        else:
            self._ask_for_name()

    def lock(self) -> None:
        if not self.is_locked:
            self.is_locked = True
            self.locked.emit()

    def unlock(self) -> None:
        if self.is_locked:
            self.is_locked = False
            self.unlocked.emit()

    def admit(self, user: User, settings: dict[str, Any]) -> None:
        """Make a user who has signed in the reader, with their stored settings, and unlock."""
        if user == self.user:
            self.follow_roles(user)
        else:
            self._take(user, settings)
        self.unlock()

    def follow_roles(self, current: User) -> None:
        """Take the reader's roles as they are stored now."""
        if self.user and current.roles != self.user.roles:
            self.user = self._workspace.reader = current
            self.changed.emit()

    def note_activity(self) -> None:
        """Put off the idle lock, as a key press does."""
        self.acted.emit()

    def _take(self, user: User, settings: dict[str, Any]) -> None:
        self.user = self._workspace.reader = user
        self._settings.switch_to(user, settings)
        self.changed.emit()

    def _ask_for_name(self, problem: str = "") -> None:
        known = partial(account_users, self._workspace)
        self._database.submit(known, partial(self._open_dialog, problem))

    def _open_dialog(self, problem: str, known: list[User]) -> None:
        if self._dialog is None:
            self._dialog = ReaderDialog([user.name for user in known], self._window, problem)
            self._dialog.finished.connect(self._on_answered)
            self._dialog.open()

    def _on_answered(self, result: int) -> None:
        dialog, self._dialog = self._dialog, None
        if dialog is None:
            return
        if result == QDialog.DialogCode.Accepted:
            self._switch_to(partial(choose_user, self._workspace, dialog.name.text()))
        dialog.deleteLater()

    def _switch_to(self, find: Callable[[], User | None]) -> None:
        """Make the user that `find` returns the reader, or ask if it returns None.

        The user and their settings are loaded in one task, so that a study asked for next cannot
        open before its reader is known.
        """
        workspace = self._workspace

        def read() -> tuple[User | None, dict[str, Any], str]:
            try:
                user = find()
            except NotAllowedError as refusal:
                return None, {}, str(refusal)
            return user, stored_settings(workspace, user) if user else {}, ""

        def switch(found: tuple[User | None, dict[str, Any], str]) -> None:
            user, settings, problem = found
            if user:
                self._take(user, settings)
            else:
                self._ask_for_name(problem)

        self._database.submit(read, switch)


class ReaderDialog(QDialog):
    """Asks for the reader's name, and offers those that this account has used."""

    def __init__(self, known: Sequence[str], parent: QWidget, problem: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Who is reading?"))
        self.setMinimumWidth(420)
        self.name = QLineEdit(maxLength=MAX_NAME_LENGTH)
        self.name.setPlaceholderText(tr("Your name"))
        self.name.setAccessibleName(tr("Your name"))
        later = QPushButton(tr("Not now"), autoDefault=False)
        later.clicked.connect(self.reject)
        self._accept = QPushButton(tr("Start reading"), default=True)
        self._accept.setEnabled(False)
        self._accept.setProperty("role", "primary")
        self._accept.clicked.connect(self.accept)
        self.name.textChanged.connect(self._on_name_changed)

        column = vbox(parent=self, margins=(22, 20, 22, 18), spacing=12)
        column.addWidget(text_label(tr("Who is reading?"), "heading"))
        advice = tr("The reports that you sign will carry this name.")
        column.addWidget(text_label(advice, "muted", wraps=True))
        if known:
            column.addWidget(self._list_of(known))
        column.addWidget(self.name)
        self.problem = text_label(problem, wraps=True)
        self.problem.setStyleSheet(f"color: {colour('error').name()};")
        column.addWidget(self.problem)
        self.problem.setVisible(bool(problem))
        column.addLayout(hbox(STRETCH, later, self._accept))

    def _list_of(self, known: Sequence[str]) -> QListWidget:
        names = QListWidget()
        names.setAccessibleName(tr("Recent users"))
        names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        names.addItems(known)
        names.setMaximumHeight(150)
        names.currentTextChanged.connect(self.name.setText)
        names.itemDoubleClicked.connect(self.accept)
        names.setCurrentRow(0)
        return names

    def _on_name_changed(self, name: str) -> None:
        self._accept.setEnabled(bool(name.strip()))
