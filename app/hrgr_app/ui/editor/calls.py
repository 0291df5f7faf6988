"""The box under the report that shows its critical result, and takes the record of a call."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from PySide6.QtCore import QDateTime, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QComboBox,
    QDateTimeEdit,
    QLineEdit,
    QPushButton,
    QWidget,
)

from hrgr_app.services.critical_results import MAX_PERSON_LENGTH
from hrgr_app.services.history import call_in_words, method_name, outcome_name
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.widgets import ElidedLabel, named, plain_tooltip, restyle
from hrgr_core.reports.critical import (
    Call,
    Method,
    Outcome,
    is_page,
    is_unanswered,
    subjects_in_words,
)
from hrgr_core.translation import tr
from hrgr_db.critical_results import RecordedCall

CALL_KEY = "Ctrl+Shift+W"
_CALLS_SHOWN = 2


class CallBox(QWidget):
    """Shows what is outstanding, whom to call and the last calls. It is hidden until needed."""

    asked = Signal()
    """Emitted when the reader is about to record a call."""
    toggled = Signal()
    """Emitted when the fields are opened or closed."""
    entered = Signal()
    """Emitted when the reader wants the call recorded."""
    left = Signal()
    """Emitted when the reader is done here, so the focus can go back to the text."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("told")
        self.heading = ElidedLabel("critical")
        self.referral = ElidedLabel()
        self.calls = [ElidedLabel("muted") for _ in range(_CALLS_SHOWN)]
        self.ask_button = QPushButton(tr("Record a call"))
        self.ask_button.setToolTip(key_names(CALL_KEY))
        self.ask_button.setProperty("role", "link")
        self.ask_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.person = named(QLineEdit(maxLength=MAX_PERSON_LENGTH), tr("Who was told"))
        ways: dict[Method, str] = {
            each: method_name(each) for each in Method if each is not Method.IN_REPORT
        }
        self.method = _Choice(tr("How they were called"), ways)
        self.outcome = _Choice(tr("Outcome"), {each: outcome_name(each) for each in Outcome})
        self.time = named(
            QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm"), tr("When they were told")
        )
        self.time.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.record_button = QPushButton(tr("Record"))
        self.record_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._is_time_chosen = self._is_way_chosen = False
        self._entry = QWidget()
        who = hbox((self.person, 1), self.record_button)
        how = hbox((self.method, 1), (self.outcome, 1), self.time)
        vbox(who, how, parent=self._entry, margins=0, spacing=3)
        top = hbox((self.heading, 1), self.ask_button)
        vbox(
            top,
            self.referral,
            *self.calls,
            self._entry,
            parent=self,
            margins=(0, 2, 0, 0),
            spacing=2,
        )
        self.ask_button.clicked.connect(self.ask)
        self.record_button.clicked.connect(self.entered)
        self.person.textEdited.connect(self._follow_words)
        self.time.dateTimeChanged.connect(self._on_time_chosen)
        self.outcome.currentIndexChanged.connect(self._follow_outcome)
        for each in (self.method, self.outcome):
            each.activated.connect(self._on_way_chosen)
        self.show_entry(None)
        self.hide()

    @property
    def is_asking(self) -> bool:
        return not self._entry.isHidden()

    def ask(self) -> None:
        """Show the fields, and give the first one the focus. A new call has the present time."""
        if not self.is_asking:
            self._fill(None)
        self._set_asking(True)
        self.asked.emit()
        self.show()
        self.person.setFocus()

    def entry(self) -> Call | None:
        """Return the call that has been typed and not yet recorded, without its subjects."""
        if self.person.hasFocus():
            QGuiApplication.inputMethod().commit()
        if not (self.is_asking and (person := self.person.text().strip())):
            return None
        chosen = datetime.fromtimestamp(self.time.dateTime().toSecsSinceEpoch(), UTC)
        at = chosen if self._is_time_chosen else datetime.now(UTC)
        method, outcome = Method(self.method.currentData()), Outcome(self.outcome.currentData())
        return Call(person, at, method, outcome)

    def show_entry(self, call: Call | None) -> None:
        """Put back a call that was not recorded, or with None close the fields."""
        self._fill(call)
        self._set_asking(call is not None)

    def show_status(
        self, subjects: Sequence[str], calls: Sequence[RecordedCall], referral: str
    ) -> None:
        """Show the subjects that nobody has been told of, whom to call, and the calls so far."""
        untold = tr("Not yet told: {}").format(subjects_in_words(subjects))
        self.heading.setText(untold if subjects else tr("Calls"))
        restyle(self.heading, "role", "critical" if subjects else "section")
        self.referral.setText(referral)
        self.referral.setVisible(bool(referral) and self.is_asking)
        lines = [call_in_words(each.call) for each in calls]
        for label, line in zip(
            self.calls, [*lines[-_CALLS_SHOWN:], *[""] * _CALLS_SHOWN], strict=False
        ):
            label.setText(line)
            label.setToolTip(plain_tooltip("\n".join(lines)))
            label.setVisible(bool(line))

    def allow(self, *, can_record: bool, can_waive: bool) -> None:
        """Offer what the reader's role allows."""
        self.ask_button.setEnabled(can_record)
        place = self.outcome.findData(Outcome.NOT_NEEDED.value)
        if can_waive and place < 0:
            self.outcome.addItem(outcome_name(Outcome.NOT_NEEDED), Outcome.NOT_NEEDED.value)
        elif not can_waive and place >= 0:
            self.outcome.removeItem(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _set_asking(self, is_asking: bool) -> None:
        self._entry.setVisible(is_asking)
        self.ask_button.setVisible(not is_asking)
        self.toggled.emit()

    def _fill(self, call: Call | None) -> None:
        at = call.at if call else datetime.now(UTC)
        self.person.setText(call.person if call else "")
        self.method.choose(call.method if call and call.method else Method.TELEPHONE)
        self.outcome.choose(call.outcome if call else Outcome.REACHED)
        with QSignalBlocker(self.time):
            self.time.setDateTime(QDateTime.fromSecsSinceEpoch(int(at.timestamp())))
        self._is_time_chosen = self._is_way_chosen = call is not None
        self._follow_outcome()

    def _follow_words(self, words: str) -> None:
        """Take "paged" and "no answer" at their word. A page alone has reached nobody."""
        if not self._is_way_chosen:
            is_paged = is_page(words)
            self.method.choose(Method.PAGER if is_paged else Method.TELEPHONE)
            is_attempt = is_paged or is_unanswered(words)
            self.outcome.choose(Outcome.NOT_REACHED if is_attempt else Outcome.REACHED)

    def _follow_outcome(self) -> None:
        is_waived = self.outcome.currentData() == Outcome.NOT_NEEDED
        self.method.setEnabled(not is_waived)
        self.person.setPlaceholderText(tr("Why not?") if is_waived else tr("Whom did you call?"))

    def _on_time_chosen(self) -> None:
        self._is_time_chosen = True

    def _on_way_chosen(self) -> None:
        self._is_way_chosen = True
        if self.sender() is self.method and self.method.currentData() != Method.TELEPHONE:
            is_heard = self.method.currentData() == Method.IN_PERSON
            self.outcome.choose(Outcome.REACHED if is_heard else Outcome.NOT_REACHED)


class _Choice(QComboBox):
    """A list of a call's ways or outcomes."""

    takes_enter = True
    """Enter records the call, and is not a dictated "new line"."""

    def __init__(self, name: str, titles: Mapping[Method, str] | Mapping[Outcome, str]) -> None:
        super().__init__(minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(name)
        for value, title in titles.items():
            self.addItem(title, value.value)

    def choose(self, value: Method | Outcome) -> None:
        self.setCurrentIndex(max(self.findData(value.value), 0))
