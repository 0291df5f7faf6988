"""Where a run is: its step, the time that it still needs, and its curves."""

import math
from time import monotonic

from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.overview import Overview
from hrgr_app.services.training.time_left import Estimate, TimeLeft
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.widgets import ButtonRow, named, paragraph, text_label
from hrgr_app.ui.training.charts import BarChart, LineChart
from hrgr_app.ui.training.controllers import RunController
from hrgr_app.ui.training.text import TrainingWords
from hrgr_core.training.tuning import events
from hrgr_core.translation import tr


# MERGED run_progress: Where a run is: its step, the time that it still needs, and its curves.
class RunProgress(QWidget):
    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self._tuning = tuning
        self._estimator = TimeLeft()
        self._steps: dict[tuple[str, int], events.Advanced] = {}
        self.stage, self.time_left = text_label(role="value"), text_label(role="muted")
        self.note = paragraph("alert")
        self.bar = named(QProgressBar(textVisible=False), tr("Progress"))
        self.loss = LineChart(tr("Loss (lower is better)"), "info", tr("Comes after the images"))
        self.reward = LineChart(
            tr("Reward (higher is better)"), "success", tr("Comes after the wording")
        )
        words = QHBoxLayout()
        words.addWidget(self.stage, 1)
        words.addWidget(self.time_left)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(words)
        for widget in (self.bar, self.note, self.loss, self.reward):
            column.addWidget(widget, 1000 if isinstance(widget, LineChart) else 0)
        column.addStretch(1)
        tuning.advanced.connect(self._advance)
        tuning.state_changed.connect(self._show_state)
        self.clear()

    def clear(self) -> None:
        self._steps = {}
        self._draw()
        self._show_state()

    def _show_state(self) -> None:
        state = self._tuning.state
        words = {
            RunState.IDLE: "",
            RunState.PREPARING: tr("Collecting the reports…"),
            RunState.TRAINING: tr("Starting…"),
            RunState.STOPPING: tr("Stopping…"),
            RunState.KEEPING: tr("Keeping the new model…"),
        }
        self._estimator = TimeLeft()
        self.stage.setText(words[state])
        self.time_left.clear()
        self.note.hide()
        self.bar.setRange(0, 1)
        self.bar.setValue(0)
        for widget in (self.stage, self.time_left, self.bar):
            widget.setVisible(state is not RunState.IDLE)
        self.setVisible(state is not RunState.IDLE or bool(self._steps))

    def _advance(self, event: events.Advanced) -> None:
        if self._tuning.state is not RunState.TRAINING:
            return
        self.stage.setText(self._title(event.stage))
        self.bar.setRange(0, event.total)
        self.bar.setValue(event.done)
        estimate = self._estimator.after(event, monotonic())
        self.time_left.setText(self._left(estimate) if estimate else "")
        if event.note:
            self.note.setText(event.note)
            self.note.show()
        if event.loss is not None:
            # A resumed run repeats the steps since its checkpoint, which then take their places.
            self._steps[event.stage, event.done] = event
            self._draw()

    def _draw(self) -> None:
        # The encoder's loss is on another scale, so it shows only until the wording's begins.
        steps = list(self._steps.values())
        steps = [step for step in steps if step.stage != events.TUNING_ENCODER] or steps
        self.loss.follow([step.loss for step in steps if step.loss is not None])
        self.reward.follow([step.reward for step in steps if step.reward is not None])

    def _title(self, stage: str) -> str:
        titles = {
            events.EXAMINING: tr("1 of 4: looking at the images"),
            events.TUNING_ENCODER: tr("1 of 4: teaching the encoder"),
            events.IMITATING: tr("2 of 4: learning the wording"),
            events.REINFORCING: tr("3 of 4: reinforcement learning"),
            events.COMPARING: tr("4 of 4: comparing the models"),
        }
        return titles.get(stage, stage)

    def _left(self, estimate: Estimate) -> str:
        if estimate.seconds > 90:
            time = tr("{} min").format(round(estimate.seconds / 60))
        else:
            time = tr("{} s").format(5 * max(math.ceil(estimate.seconds / 5), 1))
        words = tr("At least {} left") if estimate.is_lower_bound else tr("About {} left")
        return words.format(time)


# MERGED run_panel: What there is to learn from, and the button that starts a run.
class RunPanel(QWidget):
    def __init__(
        self, trainer: RunController, tuning: Tuning, commands: dict[str, Command]
    ) -> None:
        super().__init__()
        self._trainer, self._tuning, self._words = trainer, tuning, TrainingWords(self)
        self.new_reports, self.usable, self.effort = (text_label("–", "title") for _ in range(3))
        self.advice, self.left_out, self.device = (
            paragraph(),
            paragraph("muted"),
            paragraph("muted"),
        )
        self.history = BarChart("", "accent_hover", tr("No draft has been signed here yet"))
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
