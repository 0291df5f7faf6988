"""The list of what was carried from a prior, and the picker for lines and tubes."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.dialogs import Dialog
from hrgr_app.ui.common.theme import colour, icon
from hrgr_app.ui.common.widgets import ElidedLabel, plain_tooltip, text_label
from hrgr_app.ui.editor.marks import SingleClickButton
from hrgr_core.nlp.language import Language
from hrgr_core.reports.devices import (
    DEVICE_CATALOGUE,
    DEVICE_SIDES,
    Device,
    is_misplaced,
    position_label,
)
from hrgr_core.reports.editing import parse_wording
from hrgr_core.reports.follow_up import CarriedSentence
from hrgr_core.reports.provenance import IntervalChange
from hrgr_core.translation import mark, tr

REST_KEY = "Shift+F3"
PROGRESS_KEYS = {each: f"Alt+{number}" for number, each in enumerate(IntervalChange, 1)}
_PROGRESS_NAMES = {
    IntervalChange.UNCHANGED: mark("Unchanged"),
    IntervalChange.BETTER: mark("Better"),
    IntervalChange.WORSE: mark("Worse"),
    IntervalChange.GONE: mark("Gone"),
}
_DIGITS = "1234567890"


class FollowUpList(QFrame):
    """Lists the carried sentences, with a button for each mark. The focus stays in the text."""

    marked = Signal(object)
    """Emitted with the `IntervalChange` that was clicked for the current row."""
    rest_confirmed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel(role="section")
        self.rows = QListWidget()
        self.rows.setObjectName("problems")
        self.rows.setIconSize(QSize(12, 12))
        self.rows.setStyleSheet("#problems::item { padding: 0 3px; }")
        self.rows.setAccessibleName(tr("Carried from the prior"))
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.rest = SingleClickButton(tr("Rest unchanged ({})").format(key_names(REST_KEY)))
        self.rest.setProperty("role", "link")
        self.rest.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rest.clicked.connect(self.rest_confirmed)
        heading = hbox((self.title, 1), self.rest)
        bar = QFrame()
        bar.setObjectName("question")
        buttons = hbox(parent=bar, margins=1, spacing=3)
        self.buttons = {each: SingleClickButton("") for each in IntervalChange}
        for progress, button in self.buttons.items():
            button.setMinimumWidth(1)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, chosen=progress: self.marked.emit(chosen))
            buttons.addWidget(button, 5 if progress is IntervalChange.UNCHANGED else 4)
        vbox(heading, (self.rows, 1), bar, parent=self, margins=(0, 0, 0, 2), spacing=1)
        self.hide()

    def show_items(self, items: Sequence[CarriedSentence], current: int) -> None:
        self.rows.clear()
        for each in items:
            progress, text = each.carried.progress, each.carried.wording
            row = QListWidgetItem(text, self.rows)
            row.setToolTip(plain_tooltip(text))
            if progress:
                row.setText(f"{tr(_PROGRESS_NAMES[progress])} · {text}")
                row.setIcon(icon("mdi6.check", "muted"))
                row.setForeground(colour("muted"))
            elif each.needs_own_look:
                row.setIcon(icon("mdi6.alert", "warning"))
            else:
                row.setIcon(icon("mdi6.circle-outline", "warning"))
        self.rows.setCurrentRow(current)
        waiting = sum(each.carried.progress is None for each in items)
        self.title.setText(tr("From the prior: {} to mark").format(waiting))
        self.rest.setEnabled(bool(waiting))
        is_device = 0 <= current < len(items) and items[current].is_device
        for progress, button in self.buttons.items():
            name = tr(_PROGRESS_NAMES[progress])
            if is_device and progress in (IntervalChange.BETTER, IntervalChange.WORSE):
                name = tr("Moved…")
            button.setText(f"{name} {key_names(PROGRESS_KEYS[progress])}")
            button.setEnabled(current >= 0)
        self.buttons[IntervalChange.WORSE].setVisible(not is_device)


class DevicePicker(Dialog):
    """Asks for a device, its side and its tip. A digit chooses, and goes on to the next list."""

    def __init__(
        self, language: Language, parent: QWidget, device: Device | None = None, side: str = ""
    ) -> None:
        super().__init__(tr("Line or tube"), parent)
        self._language = language
        self.devices, self.sides, self.positions = QListWidget(), QListWidget(), QListWidget()
        self.preview = text_label(wraps=True)
        self.warning = text_label(role="error")
        self._buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self._lay_out()
        names = (each.name(language) for each in DEVICE_CATALOGUE.values())
        _fill(self.devices, [name[:1].upper() + name[1:] for name in names])
        _fill(self.sides, [tr("Left"), tr("Right")])
        self.devices.currentRowChanged.connect(self._list_positions)
        for each in (self.devices, self.sides, self.positions):
            each.installEventFilter(self)
            each.currentRowChanged.connect(self._show_sentence)
            each.itemDoubleClicked.connect(partial(self._go_on, each))
        self.devices.setCurrentRow(list(DEVICE_CATALOGUE).index(device.key) if device else 0)
        if side in DEVICE_SIDES:
            self.sides.setCurrentRow(DEVICE_SIDES.index(side))
        self.devices.setFocus()
        if device:
            self._go_on(self.sides if side else self.devices)

    @property
    def device(self) -> Device:
        return list(DEVICE_CATALOGUE.values())[max(self.devices.currentRow(), 0)]

    def choice(self) -> tuple[Device, str | None, str] | None:
        """Return the device, side and position, once all that are needed have been chosen."""
        device, side, position = self.device, _chosen(self.sides), _chosen(self.positions)
        if position is None or (device.has_side and side is None):
            return None
        return device, None if side is None else DEVICE_SIDES[side], device.positions[position]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not (is_key and isinstance(event, QKeyEvent) and isinstance(watched, QListWidget)):
            return False
        if event.text() and 0 <= (row := _DIGITS.find(event.text())) < watched.count():
            watched.setCurrentRow(row)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        if not event.isAutoRepeat():
            self._go_on(watched)
        return True

    def _go_on(self, left: QListWidget, _item: object = None) -> None:
        """Go to the next list that needs a choice, or after the last one write the sentence."""
        if left is self.positions and self.choice():
            self.accept()
        elif self.device.has_side and (left is self.devices or _chosen(self.sides) is None):
            self.sides.setFocus()
        else:
            self.positions.setFocus()

    def _list_positions(self) -> None:
        device, language = self.device, self._language
        self.sides.setEnabled(device.has_side)
        self.sides.clearSelection()
        _fill(self.positions, [position_label(each, language) for each in device.positions])
        for row, position in enumerate(device.positions):
            if is_misplaced(parse_wording(device.sentence("left", position, language), language)):
                self.positions.item(row).setIcon(icon("mdi6.alert", "error"))

    def _show_sentence(self) -> None:
        choice = self.choice()
        text = choice[0].sentence(choice[1], choice[2], self._language) if choice else ""
        self.preview.setText(text or tr("Press a number in each list."))
        is_critical = is_misplaced(parse_wording(text, self._language))
        self.warning.setText(tr("This position is a critical result.") if is_critical else "")
        self._buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(choice is not None)

    def _lay_out(self) -> None:
        grid, line = QGridLayout(self), self.fontMetrics().lineSpacing()
        lists = (
            (tr("Device"), self.devices, 17),
            (tr("Side"), self.sides, 6),
            (tr("Position"), self.positions, 24),
        )
        for column, (title, each, width) in enumerate(lists):
            each.setAccessibleName(title)
            each.setFixedWidth(width * line)
            each.setMinimumHeight(21 * line)
            each.setIconSize(QSize(line, line))
            each.itemSelectionChanged.connect(self._show_sentence)
            grid.addWidget(text_label(title, "section"), 0, column)
            grid.addWidget(each, 1, column)
        for row, widget in enumerate((self.preview, self.warning, self._buttons), 2):
            grid.addWidget(widget, row, 0, 1, len(lists))


def _fill(choices: QListWidget, names: Sequence[str]) -> None:
    choices.clear()
    choices.addItems([f"{digit}  {name}" for digit, name in zip(_DIGITS, names, strict=False)])


def _chosen(choices: QListWidget) -> int | None:
    """Return the selected row. A list that only gets the focus has a current row, but no choice."""
    return next((index.row() for index in choices.selectedIndexes()), None)
