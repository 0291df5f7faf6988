"""Where a run is: its step, the time that it still needs, and its curves."""

import math
from time import monotonic

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QVBoxLayout, QWidget

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.time_left import Estimate, TimeLeft
from hrgr_app.ui.common.widgets import named, paragraph, text_label
from hrgr_app.ui.training.chart import Curve
from hrgr_core.training.tuning import events
from hrgr_core.translation import tr


class RunProgress(QWidget):
    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self._tuning = tuning
        self._estimator = TimeLeft()
        self._steps: dict[tuple[str, int], events.Advanced] = {}
        self.stage, self.time_left = text_label(role="value"), text_label(role="muted")
        self.note = paragraph("alert")
        self.bar = named(QProgressBar(textVisible=False), tr("Progress"))
        self.loss = Curve(tr("Loss (lower is better)"), "info", tr("Comes after the images"))
        self.reward = Curve(
            tr("Reward (higher is better)"), "success", tr("Comes after the wording")
        )
        words = QHBoxLayout()
        words.addWidget(self.stage, 1)
        words.addWidget(self.time_left)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(words)
        for widget in (self.bar, self.note, self.loss, self.reward):
            column.addWidget(widget, 1000 if isinstance(widget, Curve) else 0)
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
