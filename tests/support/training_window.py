"""The real window, driven on its Training page."""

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
