"""The real window, driven on its Training page."""

from PySide6.QtCore import Qt

from hrgr_app.ui.training.model_changes import ChangeModelDialog
from tests.support.window import WindowDriver


class TrainingWindow(WindowDriver):
    @property
    def page(self):
        return self.window.training

    def show_training(self):
        self.window.pages.show_training()
        self.wait(lambda: self.page.run_controller.overview)
        return self.page.view

    def show_verdict(self):
        verdict = self.show_training().verdict
        self.wait(verdict.scores.isVisible)
        return verdict

    def button(self, command_id):
        view = self.page.view
        return (view.buttons.buttons | view.run.buttons.buttons)[command_id]

    def change_model(self, command_id, reason=""):
        """Activate or roll back, with this reason or else the one that is offered."""
        self.button(command_id).click()
        (dialog,) = (each for each in self.page.findChildren(ChangeModelDialog) if each.isVisible())
        self.qtbot.keyClicks(dialog.reason, reason)
        self.qtbot.keyClick(dialog.reason, Qt.Key.Key_Return)
