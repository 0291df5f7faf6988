"""Telling whoever went on with a report that its last author had typed more."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr


class LateText(QObject):
    def __init__(
        self, session: ReadingSession, notices: NoticeList, show_history: Callable[[], None]
    ) -> None:
        super().__init__(notices)
        self._session = session
        self._notices = notices
        self._show_history = show_history
        self._study_id: int | None = None
        self._known: list[Report] = []
        """Texts that this window began from, or that the history held before that."""
        session.opened.connect(self._on_opened)
        session.updated.connect(self._show)

    def _on_opened(self) -> None:
        if case := self._session.case:
            if case.study.id != self._study_id:
                self._study_id, self._known = case.study.id, []
                self._note_history()
            self._known.append(case.report)
            self._show()

    def _note_history(self) -> None:
        displaced = self._session.case.displaced if self._session.case else ()
        self._known += [each.report for each in displaced if each.report not in self._known]

    def _show(self) -> None:
        case, holding = self._session.case, self._session.holding
        if holding.elsewhere:
            self._note_history()
        authors = dict.fromkeys(
            each.author
            for each in (case.displaced if case else ())
            if each.report not in self._known and each.author != holding.holder.reader
        )
        text = tr("{} had typed more than you were given. It is in the report's history.")
        button = tr("Show it")
        notices = (Notice(Level.WARNING, text.format(each), button, self._read) for each in authors)
        self._notices.put("late text", *notices)

    def _read(self) -> None:
        self._note_history()
        self._show()
        self._show_history()
