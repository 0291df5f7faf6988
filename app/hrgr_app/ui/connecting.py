"""Opening the workspace before there is a window, which may take a password or some patience."""

import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QLabel, QLineEdit, QMessageBox

from hrgr_app.workflows.failures import describe_failure
from hrgr_app.workflows.sharing.link import LINK_NAME
from hrgr_app.workflows.workspace import Workspace, workspace_folder
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.errors import PasswordError

_Buttons = QMessageBox.StandardButton


def open_workspace(chosen: Path | None) -> Workspace:
    """What is raised has been shown already, to anyone who has no terminal to read it in."""
    while True:
        try:
            return Workspace(chosen, ask_password=_ask_password)
        except PasswordError:
            raise
        except Exception as error:
            if not (_needs_dialog() or _is_station(chosen)):
                raise
            title = tr("The workspace cannot be opened")
            if _show(title, error, _Buttons.Retry | _Buttons.Close) != _Buttons.Retry:
                raise


def tell_of_failed_start(error: Exception) -> None:
    if _needs_dialog():
        _show(tr("HRGR cannot start"), error, _Buttons.Close)


def _needs_dialog() -> bool:
    """The app was started from an icon, rather than from a terminal or with no screen at all."""
    has_terminal = sys.stderr is not None and sys.stderr.isatty()
    return not has_terminal and QGuiApplication.platformName() not in ("offscreen", "minimal")


def _is_station(chosen: Path | None) -> bool:
    """Its server may only be slow to come up, so it is always offered another try."""
    try:
        return (workspace_folder(chosen) / LINK_NAME).exists()
    except (HrgrError, OSError):
        return False


def _ask_password(reason: str) -> str | None:
    dialog = QInputDialog()
    dialog.setWindowTitle(tr("Password of the database"))
    dialog.setLabelText(reason)
    dialog.setTextEchoMode(QLineEdit.EchoMode.Password)
    for label in dialog.findChildren(QLabel):
        label.setTextFormat(Qt.TextFormat.PlainText)
    return dialog.textValue() if dialog.exec() else None


def _show(title: str, error: Exception, buttons: QMessageBox.StandardButton) -> int:
    box = QMessageBox(QMessageBox.Icon.Warning, title, describe_failure(error), buttons)
    box.setTextFormat(Qt.TextFormat.PlainText)
    # It may hold a command to run.
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return box.exec()
