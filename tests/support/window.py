"""Driving the real window as a radiologist would."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication

from hrgr_app.services.settings import PREPARE_DRAFTS
from hrgr_app.ui.editor.editor import qt_length
from hrgr_app.ui.shell.main_window import MainWindow

PATIENCE_MS = 120_000  # The real model can be slow to start on a busy machine.


class WindowDriver:
    """Opens the real window on a workspace, and works it with keys and waits."""

    def __init__(self, qtbot, workspace, paths=(), *, prepares=False):
        """Unless `prepares` is set, a study is drafted only when it is opened."""
        self.qtbot = qtbot
        self.window = MainWindow(workspace)
        self.window.jobs.settings.set(PREPARE_DRAFTS, prepares)
        self.reading = self.window.reading
        self.session = self.reading.session
        self.document = self.reading.document
        self.panel = self.reading.panel
        self.form = self.panel.form
        self.window.resize(1366, 768)
        self.window.show()
        self.activate()
        self.window.start(list(paths))

    def activate(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def wait_for_study(self, study_id):
        case = lambda: self.session.case  # noqa: E731
        self.wait(lambda: case() and case().study.id == study_id and not self.session.is_busy)

    def wait_for_draft(self):
        self.wait(lambda: self.session.case and not self.session.is_busy)
        self.wait(lambda: not self.reading.drafting.is_waiting and self.reading.images.is_complete)

    def wait_for_database(self):
        """Wait until everything asked of the database so far has been answered."""
        answered = []
        self.window.jobs.database.submit(lambda: None, answered.append)
        self.wait(lambda: answered)

    @property
    def findings(self):
        return self.form.findings.toPlainText()

    def notices(self):
        lists = (self.window.notices, self.reading.notices, self.panel.notices)
        return " | ".join(notice.text for each in lists for notice in each.notices())

    def type(self, text, editor=None):
        editor = editor or self.form.findings
        editor.moveCursor(QTextCursor.MoveOperation.End)
        self.qtbot.keyClicks(editor, text)

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget(), key, modifiers)

    def press_sign(self):
        self.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)

    def sign(self):
        self.wait(lambda: self.reading.signing.is_armed and self.reading.images.is_complete)
        with self.qtbot.waitSignal(self.reading.signing.signed, timeout=PATIENCE_MS):
            self.press_sign()
            # Most tests are not about the impression, and sign without one.
            confirmation = self.panel.confirmation
            kinds = [problem.kind for problem in confirmation.problems]
            if confirmation.isVisible() and kinds == ["empty_impression"]:
                self.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
            assert not self.panel.confirmation.isVisible(), self.panel.confirmation.problems
        self.wait(lambda: not self.session.is_busy)

    def close(self):
        self.window.close()
        self.wait(self.window.isHidden)

    def abandon(self):
        """Close without saving, as the end of a test or a crash would."""
        self.window.jobs.close()
        self.window.hide()
        self.window.deleteLater()


def select(editor, text):
    """Select the first occurrence of a text in an editor."""
    whole = editor.toPlainText()
    start = qt_length(whole[: whole.index(text)])
    cursor = editor.textCursor()
    cursor.setPosition(start)
    cursor.setPosition(start + qt_length(text), QTextCursor.MoveMode.KeepAnchor)
    editor.setTextCursor(cursor)
