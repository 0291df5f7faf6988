"""Driving the Templates page as a radiologist would."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QDialog


class TemplatesDriver:
    def __init__(self, gui):
        self.gui, self.store = gui, gui.window.templates
        self.page = gui.window.pages.templates_page.view
        self.templates, self.detail = self.page.library.templates, self.page.library.detail
        self.enter()

    def enter(self):
        self.gui.window.commands["show_templates"].trigger()
        self.settle()

    def settle(self):
        """Wait until the page shows every change that was asked for."""
        page, miner = self.page, self.page.mining
        self.gui.wait(lambda: not page.edits.is_busy)
        self.gui.wait_for_database()
        self.gui.wait(lambda: miner.result and miner.result.curation is self.store.curation)
        self.gui.wait(lambda: not miner.is_busy)
        self.gui.activate()

    @property
    def library(self):
        return self.store.curation.library

    @property
    def listed(self):
        return [
            row.template.id for row in self.templates.table.templates.rows if type(row) is not str
        ]

    def notices(self):
        return " | ".join(notice.text for notice in self.page.notices.notices())

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            self.gui.press(combination.key(), combination.keyboardModifiers())

    def select(self, *template_ids):
        self.templates.table.setFocus()
        assert self.templates.table.select(template_ids)

    def dialog(self):
        def shown():
            return [each for each in self.page.findChildren(QDialog) if each.isVisible()]

        self.gui.wait(shown)
        (dialog,) = shown()
        dialog.activateWindow()
        self.gui.wait(dialog.isActiveWindow)
        return dialog

    def type(self, text):
        self.gui.qtbot.keyClicks(QApplication.focusWidget(), text)

    def click(self, button):
        self.gui.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def accept_any_warning(self):
        def dialogs():
            return [each for each in self.page.findChildren(QDialog) if each.isVisible()]

        self.gui.wait(lambda: dialogs() or not self.page.edits.is_busy)
        for dialog in dialogs():
            self.click(dialog.accept_button)
        self.settle()
