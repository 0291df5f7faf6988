"""The window that stands in for all the others while the app is locked."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QPushButton, QWidget

from hrgr_app.services.users import MAX_NAME_LENGTH
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import named, paragraph, text_label
from hrgr_core.translation import tr

_CHOOSING_MS = 120_000


def password_field(name: str) -> QLineEdit:
    """Return a box for a password, which shows neither its text nor an input method's."""
    field = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), name)
    field.setPlaceholderText(name)
    return field


class LockScreen(QFrame):
    """Asks for a name and password. It is given nothing about any patient."""

    submitted = Signal()
    cancelled = Signal()
    """Emitted when a user gives up choosing their password, or walks away from it."""
    quit_wanted = Signal()

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setObjectName("emptyState")
        self.setWindowTitle(title)
        self.may_close = False
        symbol = QLabel()
        symbol.setPixmap(icon("mdi6.lock", "faint").pixmap(72, 72))
        self._title = text_label(role="title")
        self._advice = paragraph("muted")
        self.name = named(QLineEdit(maxLength=MAX_NAME_LENGTH), tr("Your name"))
        self.name.setPlaceholderText(tr("Your name"))
        self.password = password_field(tr("Password"))
        self.new_password = password_field(tr("New password"))
        self.repeated = password_field(tr("The same again"))
        self.button = QPushButton(autoDefault=True)
        self.button.setProperty("role", "primary")
        self.cancel = QPushButton(tr("Cancel"))
        self.cancel.clicked.connect(self.cancelled)
        self._abandoned = QTimer(self, singleShot=True, interval=_CHOOSING_MS)
        self._abandoned.timeout.connect(self.cancelled)
        self.problem = paragraph()
        self.problem.setStyleSheet(f"color: {colour('error').name()};")
        self.problem.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        for label in (symbol, self._title, self._advice, self.problem):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)

        self._form = QWidget()
        self._form.setObjectName("emptyState")
        self._form.setFixedWidth(self.fontMetrics().horizontalAdvance("x" * 54))
        self._fields = (self.name, self.password, self.new_password, self.repeated)
        parts = (symbol, self._title, self._advice, *self._fields, self.button, self.cancel)
        vbox(*parts, self.problem, parent=self._form, spacing=12)
        vbox(STRETCH, hbox(STRETCH, self._form, STRETCH), STRETCH, parent=self)
        self.name.returnPressed.connect(self.password.setFocus)
        self.new_password.returnPressed.connect(self.repeated.setFocus)
        for last in (self.password, self.repeated):
            last.returnPressed.connect(self.button.click)
        self.button.clicked.connect(self.submitted)

    @property
    def asks_for_new_password(self) -> bool:
        return not self.new_password.isHidden()

    def ask_for_password(self, name: str) -> None:
        """Ask anyone to sign in. `name` is whose window was locked, if it was anyone's."""
        advice = tr("Sign in to go on. To take over from {}, change the name.").format(name)
        title = tr("HRGR is locked") if name else tr("Sign in to HRGR")
        self._ask(title, advice if name else "", tr("Sign in"), self.name, self.password)
        self.name.setText(name)
        (self.password if name else self.name).setFocus()

    def ask_for_new_password(self) -> None:
        """Ask for a password in place of the one that an administrator chose."""
        advice = tr("An administrator chose this password. Choose one that only you know.")
        title = tr("Choose your password")
        self._ask(title, advice, tr("Sign in"), self.new_password, self.repeated)
        self._abandoned.start()
        self.new_password.setFocus()

    def ask_to_unlock(self) -> None:
        """Offer the way back to a reader who has no password."""
        advice = tr("You have no password, so anyone can unlock it. Set one under File > Accounts.")
        self._ask(tr("HRGR is locked"), advice, tr("Unlock"))
        self.button.setFocus()

    def set_busy(self, is_busy: bool) -> None:
        self.button.setEnabled(not is_busy)
        if is_busy:
            self.problem.clear()

    def refuse(self, problem: str) -> None:
        """Say why the reader was not let in, and have them type the password again."""
        self.set_busy(False)
        self.problem.setText(problem)
        self.clear_passwords()
        (self.new_password if self.asks_for_new_password else self.password).setFocus()

    def clear_passwords(self) -> None:
        for field in (self.password, self.new_password, self.repeated):
            field.setText("")  # Unlike `clear`, this leaves nothing to undo.

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.may_close:
            self.quit_wanted.emit()
        event.setAccepted(self.may_close)

    def _ask(self, title: str, advice: str, verb: str, *fields: QLineEdit) -> None:
        self._title.setText(title)
        self._advice.setText(advice)
        self.button.setText(verb)
        for field in self._fields:
            field.setVisible(field in fields)
        self.cancel.setVisible(self.asks_for_new_password)
        self._abandoned.stop()
        self.clear_passwords()
        self.problem.clear()
        self.set_busy(False)
