"""The Training page's left panel: the reports to learn from, and a run's controls and progress."""

import math
from time import monotonic

from PySide6.QtWidgets import QComboBox, QGridLayout, QProgressBar, QWidget

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.overview import Overview, Period
from hrgr_app.services.training.runs import Estimate, TimeLeft
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.widgets import ButtonRow, named, paragraph, text_label
from hrgr_app.ui.training.charts import BarChart, LineChart
from hrgr_app.ui.training.controllers import RunController
from hrgr_app.ui.training.device_choice import DeviceChoice
from hrgr_app.ui.training.text import advice_text
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.snapshot import left_out_text
from hrgr_core.translation import tr


class RunPanel(QWidget):
    """Shows what there is to learn from, with the buttons that control a run."""

    def __init__(
        self, controller: RunController, tuning: Tuning, commands: dict[str, Command]
    ) -> None:
        super().__init__()
        self._controller, self._tuning = controller, tuning
        self.new_reports, self.usable, self.edit_rate = (text_label("–", "title") for _ in range(3))
        self.advice = paragraph()
        self.left_out, self.device = paragraph("muted"), DeviceChoice(tuning)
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
        self.signer.activated.connect(lambda: controller.choose_signer(self.signer.currentData()))
        controller.changed.connect(self._show)
        controller.progress_reset.connect(self.progress.clear)
        self._show()

    def _lay_out(self) -> None:
        figures = QGridLayout()
        figures.setVerticalSpacing(0)
        figures.setHorizontalSpacing(14)
        captions = (
            (self.new_reports, tr("not yet learned from")),
            (self.usable, tr("signed reports to use")),
            (self.edit_rate, tr("edits per 100 words")),
        )
        for place, (figure, text) in enumerate(captions):
            figures.addWidget(figure, 0, place)
            figures.addWidget(text_label(text, "caption"), 1, place)
        action = hbox(self.buttons, (self.signer, 1))
        vbox(
            text_label(tr("Learn from signed reports"), "heading"),
            figures,
            self.left_out,
            self.history,
            self.advice,
            action,
            self.device,
            (self.progress, 1000),
            (STRETCH, 1),
            parent=self,
            margins=(16, 12, 16, 12),
            spacing=8,
        )

    def _show(self) -> None:
        controller, buttons = self._controller, self.buttons.buttons
        is_running = self._tuning.state is not RunState.IDLE
        buttons["fine_tune"].setText(tr("Resume") if controller.can_resume else tr("Fine-tune"))
        buttons["discard_run"].setVisible(controller.can_resume)
        self.buttons.update_enabled()
        self.signer.setEnabled(controller.is_idle and not controller.can_resume)
        if controller.overview:
            self._show_overview(controller.overview)
        if is_running:
            self.advice.setText(tr("You can go on reading meanwhile."))

    def _show_overview(self, overview: Overview) -> None:
        examples, edit_rate = overview.examples, overview.edit_rate
        self.new_reports.setText(str(examples.new))
        self.usable.setText(str(examples.usable))
        self.edit_rate.setText(f"{edit_rate.in_100_words:.0f}" if edit_rate.reports else "–")
        self.edit_rate.setToolTip(
            tr("In the drafts of the model in use. Reports: {}.").format(edit_rate.reports)
        )
        self.left_out.setText(left_out_text(examples.left_out))
        self.left_out.setVisible(bool(examples.left_out))
        self.advice.setText(advice_text(overview))
        days = [str(day) for day in overview.edit_rates]
        values = [each.in_100_words for each in overview.edit_rates.values()]
        titles = {
            Period.DAY: tr("Edits per 100 words, by day"),
            Period.WEEK: tr("Edits per 100 words, by week"),
            Period.MONTH: tr("Edits per 100 words, by month"),
        }
        self.history.set_title(titles[overview.period])
        ends = (days[0] if days else "", days[-1] if len(days) > 1 else "")
        self.history.show_values(values, ends, f"{values[-1]:.0f}" if values else "")
        for signer in examples.signers:
            if self.signer.findData(signer) < 0:
                self.signer.addItem(tr("Only those of {}").format(signer), signer)


class RunProgress(QWidget):
    """Shows a run's stage, the time that it still needs, and its loss and reward."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self._tuning = tuning
        self._estimator = TimeLeft()
        self._steps: dict[tuple[str, int], events.Advanced] = {}
        self.stage, self.time_left = text_label(role="value"), text_label(role="muted")
        self.note = paragraph("alert")
        self.bar = named(QProgressBar(textVisible=False), tr("Progress"))
        self.loss = LineChart(tr("Training error (lower is better)"), "info", tr("Not started yet"))
        self.reward = LineChart(
            tr("Draft quality (higher is better)"), "success", tr("Not started yet")
        )
        words = hbox((self.stage, 1), self.time_left)
        curves = ((self.loss, 1000), (self.reward, 1000))
        vbox(words, self.bar, self.note, *curves, (STRETCH, 1), parent=self, margins=0)
        tuning.advanced.connect(self._advance)
        tuning.state_changed.connect(self._show_state)
        self.clear()

    def clear(self) -> None:
        """Forget the last run's curves."""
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
            RunState.KEEPING: tr("Saving the new model…"),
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
        self.stage.setText(self._stage_title(event.stage))
        self.bar.setRange(0, event.total)
        self.bar.setValue(event.done)
        estimate = self._estimator.after(event, monotonic())
        self.time_left.setText(self._time_left_text(estimate) if estimate else "")
        if event.note:
            self.note.setText(event.note)
            self.note.show()
        if event.loss is not None:
            # A resumed run repeats the steps since its checkpoint, which then take their places.
            self._steps[event.stage, event.done] = event
            self._draw()

    def _draw(self) -> None:
        # Each image stage's loss has a scale of its own, so it shows only until the next begins.
        steps = list(self._steps.values())
        of_wording = [step for step in steps if step.stage not in events.IMAGE_STAGES]
        steps = of_wording or [step for step in steps if step.stage == steps[-1].stage]
        self.loss.follow([step.loss for step in steps if step.loss is not None])
        self.reward.follow([step.reward for step in steps if step.reward is not None])

    def _stage_title(self, stage: str) -> str:
        titles = {
            events.EXAMINING: tr("1 of 4: looking at the images"),
            events.TUNING_MAPS: tr("1 of 4: learning from the images"),
            events.TUNING_MASKS: tr("1 of 4: learning from the calipers"),
            events.IMITATING: tr("2 of 4: learning the wording"),
            events.REINFORCING: tr("3 of 4: refining the drafts"),
            events.COMPARING: tr("4 of 4: comparing the models"),
        }
        return titles.get(stage, stage)

    def _time_left_text(self, estimate: Estimate) -> str:
        if estimate.seconds > 90:
            time = tr("{} min").format(round(estimate.seconds / 60))
        else:
            time = tr("{} s").format(5 * max(math.ceil(estimate.seconds / 5), 1))
        words = tr("At least {} left") if estimate.is_lower_bound else tr("About {} left")
        return words.format(time)
