"""Saying above the report who else has the study open, with the way to take it over."""

from PySide6.QtCore import QObject

from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.study_words import StudyWords
from hrgr_core.translation import tr


class HolderNotice(QObject):
    def __init__(self, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._session = session
        self._panel = panel
        self._words = StudyWords(self)
        session.holding.changed.connect(self._show)

    def _show(self) -> None:
        lease = self._session.holding.elsewhere
        if lease is None:
            self._panel.notices.put("holder")
            return
        self._panel.withdraw_question()
        text = tr("{who} has had this study open since {time}. You can read it only.").format(
            who=self._words.holder(lease), time=f"{lease.opened_at.astimezone():%H:%M}"
        )
        notice = Notice(Level.WARNING, text, tr("Take over"), self._session.take_over)
        self._panel.notices.put("holder", notice)
