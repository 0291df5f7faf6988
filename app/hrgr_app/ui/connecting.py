"""Opening the workspace before there is a window, which may take a password or some patience."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLabel, QLineEdit, QMessageBox

from hrgr_app.services.failures import describe_failure
from hrgr_app.services.shared_folder import LINK_NAME
from hrgr_app.services.workspace import Workspace, workspace_folder
from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr
from hrgr_db.errors import PasswordError

_Buttons = QMessageBox.StandardButton


def open_workspace(chosen: Path | None) -> Workspace:
    """What is raised has been shown already, if the app was started from an icon."""
    while True:
        try:
            return Workspace(chosen, ask_password=_ask_password)
        except PasswordError:
            raise
        except Exception as error:
            if not (_is_from_icon() or (sys.stderr.isatty() and _is_station(chosen))):
                raise
            title = tr("The workspace cannot be opened")
            if _show(title, error, _Buttons.Retry | _Buttons.Close) != _Buttons.Retry:
                raise


def tell_of_failed_start(error: Exception) -> None:
    if _is_from_icon():
        _show(tr("HRGR cannot start"), error, _Buttons.Close)


def _is_from_icon() -> bool:
    """Lacking a terminal is no sign of it: a script would wait on the dialog for ever."""
    return sys.stderr is None or os.environ.get("HRGR_DIALOGS") == "1"


def _is_station(chosen: Path | None) -> bool:
    """Its server may only be slow to come up, so whoever is at its terminal can try again."""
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
