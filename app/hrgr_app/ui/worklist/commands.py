"""The Study menu: finding a study, moving on, and marking one as urgent."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from hrgr_app.ui.actions import Command
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.worklist.panel import WorklistPanel
from hrgr_core.translation import tr
from hrgr_db.records import Study


class StudyCommands(QObject):
    def __init__(
        self, worklist: WorklistPanel, session: ReadingSession, show_worklist: Callable[[], None]
    ) -> None:
        super().__init__(worklist)
        self._show_worklist = show_worklist
        self._worklist = worklist
        self._session = session
        worklist.table.delegate.own_token = session.holding.holder.token

    def commands(self) -> list[Command]:
        return [
            Command("search", tr("&Find a study"), self._search, ("Ctrl+F",)),
            Command("filter", tr("Filter and &sort"), self._filter, ("Ctrl+Shift+F",)),
            Command("show_all", tr("Show &all studies"), self._worklist.show_all),
            Command(
                "next",
                tr("&Next unread"),
                self._session.open_next_unread,
                ("Ctrl+N",),
                starts_group=True,
            ),
            Command(
                "take_over",
                tr("Take &over this study"),
                self._session.take_over,
                enabled_when=lambda: self._session.holding.elsewhere is not None,
            ),
            Command(
                "urgent",
                tr("&Urgent"),
                self._toggle_urgent,
                ("F9",),
                enabled_when=lambda: self._unsigned() is not None,
                checked_when=lambda: bool((study := self._unsigned()) and study.is_urgent),
            ),
        ]

    def _search(self) -> None:
        self._show_worklist()
        self._worklist.focus_search()

    def _filter(self) -> None:
        self._show_worklist()
        self._worklist.filters.more.setChecked(True)
        self._worklist.filters.status.setFocus()

    def chosen(self) -> Study | None:
        """The one under the list's cursor while the list has the focus, or else the open one."""
        table = self._worklist.table
        # Not `hasFocus`, which is false while a menu is open.
        holder = (
            table.current_entry() if table.window().focusWidget() is table else self._session.case
        )
        return holder.study if holder else None

    def _unsigned(self) -> Study | None:
        study = self.chosen()
        return study if study and study.status.is_waiting else None

    def _toggle_urgent(self) -> None:
        if study := self._unsigned():
            self._worklist.toggle_urgent(study)
