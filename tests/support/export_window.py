"""Exporting and copying a report in the real window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from hrgr_app.ui.export.report_dialogs import ReportFileDialog

COPY = Qt.Key.Key_Y, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


def shown(gui, kind):
    def visible():
        return [each for each in gui.window.findChildren(kind) if each.isVisible()]

    gui.wait(visible)
    return visible()[0]


def run(gui, command):
    gui.window.commands.update_enabled()
    gui.window.commands[command].trigger()


def save_as(gui, path):
    dialog = shown(gui, ReportFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    gui.wait(lambda: "xported" in gui.window.status.message.text() + gui.notices())


def copied(gui):
    gui.form.findings.setFocus()
    gui.press(*COPY)
    gui.wait(QGuiApplication.clipboard().text)
    return QGuiApplication.clipboard().text()
