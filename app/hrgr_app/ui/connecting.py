"""Opening the workspace before there is a window, which may take a password or some patience."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLabel, QLineEdit, QMessageBox

from hrgr_app.workflows.failures import describe_failure
from hrgr_app.workflows.sharing.link import LINK_NAME
from hrgr_app.workflows.workspace import Workspace, workspace_folder
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.errors import PasswordError


def open_workspace(chosen: Path | None) -> Workspace:
    """A station is started from an icon, with no terminal to say that its server is away."""
    while True:
        try:
            return Workspace(chosen, ask_password=_ask_password)
        except PasswordError:
            raise
        except (HrgrError, OSError) as error:
            is_station = (workspace_folder(chosen) / LINK_NAME).exists()
            if not (is_station and _wants_to_retry(describe_failure(error))):
                raise


def _ask_password(reason: str) -> str | None:
    dialog = QInputDialog()
    dialog.setWindowTitle(tr("Password of the database"))
    dialog.setLabelText(reason)
    dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    for label in dialog.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
    return dialog.textValue() if dialog.exec() else None


def _wants_to_retry(reason: str) -> bool:
    buttons = QMessageBox.StandardButton
    title = tr("The shared workspace cannot be opened")
    box = QMessageBox(QMessageBox.Icon.Warning, title, reason, buttons.Retry | buttons.Close)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box.exec() == buttons.Retry
