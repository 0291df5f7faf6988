"""Telling the reader things: passing lines in the status bar, and notices that stay in sight."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.dialogs import show_text
from hrgr_app.ui.common.theme import icon
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.translation import tr

PAGE_TOPIC = "page"
"""The topic of a page's latest outcome, which the next one replaces."""
_MIN_TEXT_WIDTH = 120
_MAX_PROBLEM_LINES = 3


class Level(StrEnum):
    """How serious a notice is."""

    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


_ICONS = {
    Level.INFO: "mdi6.information-outline",
    Level.WARNING: "mdi6.alert",
    Level.ERROR: "mdi6.alert-octagon",
}


@dataclass(frozen=True)
class Notice:
    """A line of text, with up to two buttons."""

    level: Level
    text: str
    button: str = ""
    on_click: Callable[[], object] | None = field(default=None, compare=False)
    other: tuple[str, Callable[[], object]] | None = field(default=None, compare=False)
    """A second button's text, and what it does."""

    @property
    def buttons(self) -> list[tuple[str, Callable[[], object]]]:
        first = (self.button, self.on_click) if self.on_click else None
        return [each for each in (first, self.other) if each]


class Notifier(QObject):
    """The one way to tell the reader something.

    News that may be missed goes to the status bar, where it fades. What must be seen is a notice,
    which stays until its topic is cleared or replaced.
    """

    status_posted = Signal(str)

    def __init__(self, notices: "NoticeList") -> None:
        super().__init__(notices)
        self._notices = notices

    def show_status(self, text: str) -> None:
        """Show a passing line in the status bar."""
        self.status_posted.emit(text)

    def put(self, topic: str, *notices: Notice) -> None:
        """Replace the notices on a topic."""
        self._notices.put(topic, *notices)

    def alert(
        self,
        topic: str,
        level: Level,
        text: str,
        action: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        """Show a notice that the reader can dismiss. `action` gives it a further button."""
        dismiss = (tr("Dismiss"), lambda: self.clear(topic))
        notice = Notice(level, text, *action, dismiss) if action else Notice(level, text, *dismiss)
        self.put(topic, notice)

    def clear(self, topic: str) -> None:
        self._notices.put(topic)

    def for_area(self, notices: "NoticeList") -> "Notifier":
        """Return a notifier whose notices appear in one page or panel, with the same status bar."""
        notifier = Notifier(notices)
        notifier.status_posted.connect(self.status_posted)
        return notifier


class NoticeList(QWidget):
    """Shows notices. Each part of the window keeps its own up to date, under its own topic."""

    def __init__(self, parent: QWidget | None = None, least_width: int = _MIN_TEXT_WIDTH) -> None:
        super().__init__(parent)
        self._least_width = least_width
        self._topics: dict[str, tuple[Notice, ...]] = {}
        self._column = vbox(parent=self, margins=0, spacing=4)
        self._rows: list[QWidget] = []
        self.hide()

    def put(self, topic: str, *notices: Notice) -> None:
        """Replace the notices on a topic. With none, the topic is cleared."""
        before, self._topics[topic] = self._topics.get(topic, ()), notices
        if _appearance(notices) == _appearance(before):
            return
        for row in self._rows:
            row.hide()
            row.deleteLater()
        self._rows = [self._row(notice) for notice in self.notices()]
        for row in self._rows:
            self._column.addWidget(row)
        self.setVisible(bool(self._rows))

    def notices(self) -> list[Notice]:
        """Return all notices, the most serious first."""
        every = (notice for notices in self._topics.values() for notice in notices)
        return sorted(every, key=lambda notice: -list(Level).index(notice.level))

    def _row(self, notice: Notice) -> QWidget:
        row = QFrame()
        row.setObjectName("notice")
        row.setProperty("level", notice.level.value)
        symbol = QLabel()
        symbol.setPixmap(icon(_ICONS[notice.level], notice.level).pixmap(18, 18))
        layout = hbox(symbol, parent=row, margins=(10, 6, 8, 6), spacing=8)
        words = text_label(notice.text, wraps=True)
        words.setMinimumWidth(self._least_width)  # Or a long file name would squeeze the images.
        layout.addWidget(words, 1)
        for text, act in notice.buttons:
            button = QPushButton(text)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(lambda _=False, act=act: act())
            layout.addWidget(button)
        return row


def _appearance(notices: tuple[Notice, ...]) -> list[tuple[Notice, int]]:
    return [(notice, len(notice.buttons)) for notice in notices]


class ProblemList(QObject):
    """Collects problems in one notice, which stays until the reader has seen them."""

    def __init__(
        self, notifier: Notifier, window: QWidget, topic: str, title: str, summary: str
    ) -> None:
        """With many problems, the notice shows `summary` with their count, and a button.

        The button lists them all in a dialog called `title`.
        """
        super().__init__(window)
        self.problems: list[str] = []
        self._notifier = notifier
        self._window = window
        self._topic = topic
        self._title = title
        self._summary = summary

    def show(self, problems: list[str]) -> None:
        """Replace the problems shown."""
        self.problems = problems
        if not problems:
            self._notifier.clear(self._topic)
            return
        if len(problems) <= _MAX_PROBLEM_LINES:
            notice = Notice(Level.WARNING, "\n".join(problems), tr("Dismiss"), self._clear)
        else:
            text = self._summary.format(len(problems))
            notice = Notice(Level.WARNING, text, tr("Show"), self._list_all)
        self._notifier.put(self._topic, notice)

    def _list_all(self) -> None:
        show_text(self._window, self._title, "\n".join(self.problems))
        self._clear()

    def _clear(self) -> None:
        self.show([])
