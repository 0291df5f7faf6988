"""The Training page's choice of the device to train on, with the reason for the one in use."""

from PySide6.QtWidgets import QComboBox, QWidget

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.device import AUTOMATIC
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.widgets import named, paragraph, text_label
from hrgr_core.translation import tr


class DeviceChoice(QWidget):
    """Says where a run would train and why. If there is a GPU, it also offers the choice."""

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self._tuning = tuning
        self.choices = named(QComboBox(), tr("Train on"))
        self.choices.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.reason = paragraph("muted")
        self._row = QWidget()
        label = text_label(tr("Train on"), "muted")
        hbox(label, self.choices, (STRETCH, 1), parent=self._row, margins=0)
        vbox(self._row, self.reason, parent=self, margins=0)
        self.choices.activated.connect(lambda: tuning.choose_device(self.choices.currentData()))
        tuning.device_changed.connect(self._show)
        tuning.state_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        tuning, gpus = self._tuning, self._tuning.gpus
        self.choices.clear()
        self.choices.addItem(tr("Automatic"), AUTOMATIC)
        for number, name in enumerate(gpus, 1):
            self.choices.addItem(f"GPU {number}" if len(gpus) > 1 else "GPU", name)
        self.choices.addItem("CPU", "cpu")
        self.choices.setCurrentIndex(max(self.choices.findData(tuning.preferred_device), 0))
        self.choices.setEnabled(tuning.state is RunState.IDLE)
        has_failed = tuning.has_probe_failed and tuning.device is None
        self._row.setVisible(bool(gpus) or has_failed or tuning.preferred_device != AUTOMATIC)
        if has_failed:
            self.reason.setText(
                tr("The search for a GPU failed. Choose the CPU to train without one.")
            )
        elif tuning.device is None:
            self.reason.setText(tr("Looking for a GPU…"))
        else:
            is_cpu = tuning.device.device == "cpu"
            place = tr("Trains on the CPU.") if is_cpu else tr("Trains on the GPU.")
            self.reason.setText(f"{place} {tuning.device.reason}")
