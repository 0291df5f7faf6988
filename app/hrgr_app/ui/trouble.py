"""Telling the reader of failures that belong to no one part of the window."""

from PySide6.QtCore import QObject, Qt, Signal

from hrgr_app.jobs.background import Background
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_core.translation import tr

_STORAGE, _DAMAGE, _UNCAUGHT = "storage", "damaged database", "uncaught"


class Trouble(QObject):
    uncaught = Signal(str)
    """For any thread to emit."""

    def __init__(self, background: Background, notices: NoticeList) -> None:
        super().__init__(notices)
        self._notices = notices
        self._outage = background.outage
        self._damage = ""
        self._outage.noticed.connect(self._on_outage)
        self._outage.damage_found.connect(self._on_damage)
        background.failed.connect(self._on_task_failed)
        background.recovered.connect(lambda: notices.put(_STORAGE))
        # Queued, as the error may have been raised in the middle of a paint.
        self.uncaught.connect(self._on_uncaught, Qt.ConnectionType.QueuedConnection)

    def _on_outage(self, message: str) -> None:
        self._notices.put(_STORAGE, Notice(Level.ERROR, message))

    def _on_damage(self, message: str) -> None:
        self._damage = message
        self._notices.put(_DAMAGE, Notice(Level.ERROR, message))

    def _on_task_failed(self, message: str) -> None:
        if not (self._outage.is_on or message == self._damage):  # Those say it already.
            self._put_until_dismissed(_STORAGE, message)

    def _on_uncaught(self, message: str) -> None:
        advice = tr("{} Check that your last step took effect, and start HRGR again soon.")
        self._put_until_dismissed(_UNCAUGHT, advice.format(message))

    def _put_until_dismissed(self, topic: str, text: str) -> None:
        notice = Notice(Level.ERROR, text, tr("Dismiss"), lambda: self._notices.put(topic))
        self._notices.put(topic, notice)
