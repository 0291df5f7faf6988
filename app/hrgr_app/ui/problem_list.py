"""Problems that pile up in one notice until they have been read."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hrgr_app.ui.dialogs import show_text
from hrgr_app.ui.notices import Level, Notice, Notifier
from hrgr_core.translation import tr

_MOST_LINES = 3


class ProblemList(QObject):
    def __init__(
        self, notifier: Notifier, window: QWidget, topic: str, title: str, summary: str
    ) -> None:
        """Past a few lines, the notice is `summary` with their count, and `title` heads them."""
        super().__init__(window)
        self.problems: list[str] = []
        self._notifier = notifier
        self._window = window
        self._topic = topic
        self._title = title
        self._summary = summary

    def show(self, problems: list[str]) -> None:
        self.problems = problems
        if not problems:
            self._notifier.clear(self._topic)
            return
        if len(problems) <= _MOST_LINES:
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
