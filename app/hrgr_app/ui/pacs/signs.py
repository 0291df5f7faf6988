"""In the status bar: the receiver, retrievals and the outbox, each only when there is one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from hrgr_app.jobs.network import NetworkStatus
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import plain_tooltip
from hrgr_core.translation import tr


class DepartmentSigns(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.setSpacing(0)
        self.retrieval, self.receiver, self.outbox = self._sign(), self._sign(), self._sign()
        self.retrieval.setText(tr("Stop retrieving"))

    def show_situation(self, situation: NetworkStatus) -> None:
        if station := situation.listening_as:
            self._set(self.receiver, tr("Receiving"), "mdi6.download-network", "muted")
            where = tr("{} at {}, port {}").format(station.ae_title, station.address, station.port)
            self.receiver.setToolTip(plain_tooltip(where))
        elif situation.receiver_failure:
            self._set(self.receiver, tr("Not receiving"), "mdi6.alert", "error")
            self.receiver.setToolTip(plain_tooltip(situation.receiver_failure))
        else:
            self.receiver.hide()
        counts = situation.outbox
        if counts.failing:
            text = tr("Not sent: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.alert", "error")
        elif counts.unsent:
            text = tr("To send: {}").format(counts.unsent)
            self._set(self.outbox, text, "mdi6.tray-arrow-up", "warning")
        elif situation.sends_reports:
            self._set(self.outbox, tr("Outbox empty"), "mdi6.check", "muted")
        else:
            self.outbox.hide()

    def _sign(self) -> QPushButton:
        sign = QPushButton()
        sign.setProperty("role", "flat")
        sign.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._row.addWidget(sign)
        sign.hide()
        return sign

    def _set(self, sign: QPushButton, text: str, glyph: str, colour_name: str) -> None:
        sign.setText(text)
        sign.setIcon(icon(glyph, colour_name))
        sign.setStyleSheet(f"QPushButton {{ color: {colour(colour_name).name()}; }}")
        sign.show()
