"""What there is to learn from, and the button that starts a run."""

from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.overview import Overview
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.widgets import ButtonRow, named, paragraph, text_label
from hrgr_app.ui.training.chart import Bars
from hrgr_app.ui.training.run_progress import RunProgress
from hrgr_app.ui.training.trainer import Trainer
from hrgr_app.ui.training.words import TrainingWords
from hrgr_core.translation import tr


class RunPanel(QWidget):
    def __init__(self, trainer: Trainer, tuning: Tuning, commands: dict[str, Command]) -> None:
        super().__init__()
        self._trainer, self._tuning, self._words = trainer, tuning, TrainingWords(self)
        self.new_reports, self.usable, self.effort = (text_label("–", "title") for _ in range(3))
        self.advice, self.left_out, self.device = (
            paragraph(),
            paragraph("muted"),
            paragraph("muted"),
        )
        self.history = Bars("", "accent_hover", tr("No draft has been signed here yet"))
        # Fixed, so that the buttons below it stay in place when the curves appear.
        self.history.setFixedHeight(9 * self.fontMetrics().height())
        self.signer = named(QComboBox(), tr("Whose reports"))
        self.signer.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.signer.addItem(tr("Everyone's reports"))
        self.buttons = ButtonRow()
        self.buttons.add(commands["fine_tune"], "", "primary")
        self.buttons.add(commands["cancel_run"], tr("Cancel"))
        self.buttons.add(commands["discard_run"], tr("Discard"))
        self.progress = RunProgress(tuning)
        self._lay_out()
        self.signer.activated.connect(lambda: trainer.choose_signer(self.signer.currentData()))
        trainer.changed.connect(self._show)
        trainer.started_anew.connect(self.progress.clear)
        tuning.device_found.connect(self._show)
        self._show()

    def _lay_out(self) -> None:
        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        figures.setHorizontalSpacing(14)
        captions = (
            (self.new_reports, tr("new to the active model")),
            (self.usable, tr("signed reports to use")),
            (self.effort, tr("corrections in 100 words")),
        )
        for place, (figure, text) in enumerate(captions):
            figures.addWidget(figure, 0, place)
            figures.addWidget(text_label(text, "caption"), 1, place)
        action = QHBoxLayout()
        action.addWidget(self.buttons)
        action.addWidget(self.signer, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 12, 16, 12)
        column.setSpacing(8)
        column.addWidget(text_label(tr("Learn from signed reports"), "heading"))
        column.addLayout(figures)
        for widget in (self.left_out, self.history, self.advice):
            column.addWidget(widget)
        column.addLayout(action)
        column.addWidget(self.device)
        column.addWidget(self.progress, 1000)
        column.addStretch(1)

    def _show(self) -> None:
        trainer, buttons = self._trainer, self.buttons.buttons
        is_running = self._tuning.state is not RunState.IDLE
        buttons["fine_tune"].setText(tr("Resume") if trainer.can_resume else tr("Fine-tune"))
        buttons["discard_run"].setVisible(trainer.can_resume)
        self.buttons.update_enabled()
        self.signer.setEnabled(trainer.is_idle and not trainer.can_resume)
        self.device.setText(self._words.device(self._tuning.device))
        if trainer.overview:
            self._show_overview(trainer.overview)
        if is_running:
            self.advice.setText(tr("You can go on reading meanwhile."))

    def _show_overview(self, overview: Overview) -> None:
        material, effort, words = overview.examples, overview.edit_rate, self._words
        self.new_reports.setText(str(overview.new_reports))
        self.usable.setText(str(len(material.usable)))
        self.effort.setText(f"{effort.in_100_words:.0f}" if effort.reports else "–")
        self.effort.setToolTip(
            tr("In the drafts of the active model. Reports: {}.").format(effort.reports)
        )
        self.left_out.setText(words.left_out(material.left_out))
        self.left_out.setVisible(bool(material.left_out))
        self.advice.setText(words.advice(overview))
        days = [str(day) for day in overview.edit_rates]
        values = [each.in_100_words for each in overview.edit_rates.values()]
        self.history.set_title(words.effort_title(overview.period))
        ends = (days[0] if days else "", days[-1] if len(days) > 1 else "")
        self.history.show_values(values, ends, f"{values[-1]:.0f}" if values else "")
        for signer in material.signers:
            if self.signer.findData(signer) < 0:
                self.signer.addItem(tr("Only those of {}").format(signer), signer)
