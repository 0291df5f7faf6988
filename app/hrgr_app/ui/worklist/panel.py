"""The worklist's panel, with its search box and filters, and the Study menu's commands."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QMenu,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.services.triage import mark_urgent
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.theme import icon
from hrgr_app.ui.common.widgets import ElidedLabel, text_label
from hrgr_app.ui.reading.returning import StudyTrail
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.worklist.filters import FILTERS, FilterBar
from hrgr_app.ui.worklist.model import WorklistModel
from hrgr_app.ui.worklist.table import StudyTable
from hrgr_core.translation import tr
from hrgr_db.records import Study

_SEARCH_DELAY_MS = 30
"""Long enough for a barcode reader's keys to make one search."""
_CLOCK_MS = 30_000


class WorklistPanel(QFrame):
    """The pane in which the reader finds and chooses a study."""

    study_chosen = Signal(int)
    menu_opening = Signal(object, object)
    """Emitted with a row's context `QMenu`, which others can extend, and its `Study`."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
    ) -> None:
        super().__init__()
        self.setObjectName("worklist")
        self._workspace = workspace
        self._database = database
        self._settings = settings
        self._events = events
        self._wants_results = False
        self.model = WorklistModel(workspace, lister)
        self.counts = ElidedLabel("muted")
        self.counts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._search_delay = QTimer(self, singleShot=True, interval=_SEARCH_DELAY_MS)
        self.search = self._search_box()
        self.filters = FilterBar(workspace, lister, settings)
        self.notices = NoticeList(least_width=1)  # Or a search would push the images aside.
        self.table = StudyTable(self.model)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setFocusProxy(self.table)
        self._lay_out()

        self.table.study_chosen.connect(self.study_chosen)
        self.table.customContextMenuRequested.connect(self._open_menu)
        self.model.loaded.connect(self._on_loaded)
        events.changed.connect(self.model.refresh)
        clock = QTimer(self, interval=_CLOCK_MS)  # Waiting times grow, and "today" moves on.
        clock.start()
        for cause in (self._search_delay.timeout, settings.changed, clock.timeout):
            cause.connect(self._apply_query)
        self._apply_query()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def show_all(self) -> None:
        """Clear the search and the filters."""
        self.search.clear()
        self.filters.clear()

    def toggle_urgent(self, study: Study) -> None:
        self._database.submit(
            lambda: mark_urgent(self._workspace, study.id, not study.is_urgent),
            lambda _: self._events.look_for_changes(),
        )

    def _lay_out(self) -> None:
        heading = hbox(text_label(tr("Worklist"), "heading"), (self.counts, 1))
        search_row = hbox((self.search, 1), self.filters.more)
        top = vbox(
            heading, 2, search_row, self.filters, self.notices, margins=(10, 12, 10, 8), spacing=6
        )
        vbox(top, (self.table, 1), parent=self, margins=0, spacing=0)

    def _search_box(self) -> QLineEdit:
        box = QLineEdit(placeholderText=tr("Name, ID, accession, text"), maxLength=200)
        box.setAccessibleName(tr("Search the worklist"))
        box.setClearButtonEnabled(True)
        box.addAction(icon("mdi6.magnify", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        box.textChanged.connect(lambda: self._search_delay.start())
        box.returnPressed.connect(self._focus_results)
        _on_key(box, "Down", self._focus_results)
        _on_key(box, "Esc", box.clear)
        return box

    def _apply_query(self) -> None:
        settings = self._settings
        read_first, today = settings.get(READ_FIRST), datetime.now().astimezone().date()
        query = settings.get(FILTERS).query(self.search.text(), today, read_first=read_first)
        self.model.findings.are_shown = not read_first
        self.table.viewport().update()
        if query != self.model.asked:
            self.model.set_query(query)  # Queued before the work that `follow` sets off.
            self._events.follow(query)
            self.table.scrollToTop()

    def _focus_results(self) -> None:
        """Focus the results once they arrive, so a barcode reader's Enter picks no stale row."""
        self._apply_query()
        self._wants_results = self.model.query != self.model.asked
        if not self._wants_results:
            self.table.setCurrentIndex(self.model.index(0))
            self.table.setFocus()

    def _open_menu(self, point: QPoint) -> None:
        entry = self.table.current_entry()
        if entry is None:
            return
        study, menu = entry.study, QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Open"), lambda: self.study_chosen.emit(study.id))
        if study.status.is_waiting:
            title = tr("Not urgent") if study.is_urgent else tr("Mark as urgent")
            menu.addAction(title, lambda: self.toggle_urgent(study))
        self.menu_opening.emit(menu, study)
        menu.popup(self.table.viewport().mapToGlobal(point))

    def _on_loaded(self) -> None:
        model, notices = self.model, []
        if model.query.is_narrowed:
            self.counts.setText(tr("{} found").format(f"{model.rowCount():,}"))
        else:
            self.counts.setText(tr("{} to read").format(f"{model.waiting:,}"))
        if model.hidden_urgent:
            text = tr("{} urgent not shown").format(model.hidden_urgent)
            notices.append(Notice(Level.WARNING, text, tr("Show all"), self.show_all))
        elif model.query.is_narrowed and not model.rowCount():
            text = tr("No study matches")
            notices.append(Notice(Level.INFO, text, tr("Show all"), self.show_all))
        self.notices.put("hidden", *notices)
        if self._wants_results and self.search.hasFocus():
            self._focus_results()
        self._wants_results = False


class StudyCommands(QObject):
    """The Study menu's commands for finding a study, moving on, and marking one as urgent."""

    def __init__(
        self,
        worklist: WorklistPanel,
        session: ReadingSession,
        trail: StudyTrail,
        show_worklist: Callable[[], None],
    ) -> None:
        super().__init__(worklist)
        self._trail = trail
        self._show_worklist = show_worklist
        self._worklist = worklist
        self._session = session
        worklist.table.delegate.own_token = session.lease.holder.token

    def commands(self) -> list[Command]:
        return [
            Command("search", tr("&Find a study"), self._search, ("Ctrl+F",)),
            # Chinese input methods take the first, to switch to Traditional characters.
            Command("filter", tr("Filter and &sort"), self._filter, ("Ctrl+Shift+F", "Ctrl+9")),
            Command("show_all", tr("Show &all studies"), self._worklist.show_all),
            Command(
                "next",
                tr("&Next unread"),
                self._session.open_next_unread,
                ("Ctrl+N",),
                starts_group=True,
            ),
            Command(
                "previous",
                tr("&Previous study"),
                self._trail.go_back,
                ("Alt+Left", "Ctrl+["),
                self._trail.can_go_back,
            ),
            Command(
                "take_over",
                tr("Take &over this study"),
                self._session.take_over,
                enabled_when=lambda: self._session.lease.elsewhere is not None,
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
        """Return the study under the list's cursor if the list has the focus, else the open one."""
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


def _on_key(widget: QWidget, key: str, run: Callable[[], object]) -> None:
    """Bind a key while the widget has the focus."""
    shortcut = QShortcut(QKeySequence(key), widget)
    shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
    shortcut.activated.connect(run)
