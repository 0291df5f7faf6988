"""The Templates page: the library, its suggestions and its history, and the layouts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.templates import MOST_NEW_SENTENCES, MiningResult
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command, without_mnemonic
from hrgr_app.ui.common.notices import PAGE_TOPIC, Level, NoticeList, Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.template_dialogs import AnatomyOrderDialog
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.widgets import ButtonRow, ElidedLabel, LazyPage, page_style
from hrgr_app.ui.templates.controllers import EditController, FileController, MiningController
from hrgr_app.ui.templates.history_tab import HistoryTab
from hrgr_app.ui.templates.labels import change_title
from hrgr_app.ui.templates.layouts_tab import LayoutsTab
from hrgr_app.ui.templates.library_tab import LibraryTab
from hrgr_app.ui.templates.suggestions_tab import SuggestionsTab
from hrgr_core.templates import editing
from hrgr_core.translation import tr

_Key = QKeySequence.StandardKey


class TemplatesView(QFrame):
    """The Templates page's content: the library, suggestions, history and layouts, as tabs."""

    study_chosen = Signal(int)

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        store: TemplateStore,
        reader: Reader,
    ) -> None:
        super().__init__()
        self.setObjectName("templates")
        self.setStyleSheet(page_style())
        self._store = store
        self.notices = NoticeList()
        notifier = notifier.for_area(self.notices)
        self.edits = EditController(database, notifier, store, self)
        self.mining = MiningController(workspace, lister, settings, events, store, self)
        self.files = FileController(workspace, lister, notifier, store, self)
        self.library = LibraryTab(workspace, lister, self.edits)
        self.suggestions = SuggestionsTab(workspace, lister, settings, self.edits)
        self.history = HistoryTab(workspace, lister, self.edits)
        self.layouts = LayoutsTab(workspace, database, events, notifier, store, reader)
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.status = ElidedLabel("muted")
        self.buttons = ButtonRow()
        self._stack = QStackedWidget()
        self._stack.setObjectName("templateTabs")
        self._tab_pages = (self.library, self.suggestions, self.history, self.layouts)
        self._own = self._own_commands()
        self._lay_out()
        self.tabs.currentChanged.connect(self._show_tab)
        self.mining.mined.connect(self._show_result)
        self.mining.progressed.connect(self._show_status)
        self.mining.failed.connect(partial(notifier.alert, PAGE_TOPIC, Level.ERROR))
        self.suggestions.counted.connect(self._show_count)
        store.committed.connect(lambda: notifier.clear(PAGE_TOPIC))
        reader.changed.connect(self._update_enabled)
        for reports in (self.library.detail.reports, self.suggestions.detail.reports):
            reports.study_chosen.connect(self.study_chosen)

    def commands(self) -> list[Command]:
        undo, redo, *others = self._own
        return [undo, redo, *(each for tab in self._tab_pages for each in tab.commands()), *others]

    def showEvent(self, event: QShowEvent) -> None:
        self.mining.set_active(True)
        self._update_enabled()

    def hideEvent(self, event: QHideEvent) -> None:
        self.mining.set_active(False)

    def _own_commands(self) -> list[Command]:
        store, edits, files = self._store, self.edits, self.files

        def can_undo() -> bool:
            return edits.is_busy or store.curation.next_undo(store.author) is not None

        def can_redo() -> bool:
            return edits.is_busy or store.curation.next_redo(store.author) is not None

        def when_loaded(id_: str, title: str, run: Callable[[], object], *keys: str) -> Command:
            return Command(id_, title, run, keys, lambda: store.is_loaded)

        return [
            Command("undo_template", tr("&Undo"), edits.undo, (_Key.Undo,), can_undo),
            Command("redo_template", tr("&Redo"), edits.redo, (_Key.Redo,), can_redo),
            when_loaded("order_anatomy", tr("Or&der of anatomy…"), self._order_anatomy),
            when_loaded("import_templates", tr("&Import…"), files.choose_import),
            when_loaded("export_templates", tr("E&xport…"), files.choose_export),
            Command("find_template", tr("&Find"), self._find, ("Ctrl+F",), starts_group=True),
            when_loaded("next_template_tab", tr("Next ta&b"), self._next_tab, "Ctrl+PgDown"),
        ]

    def _lay_out(self) -> None:
        titles = tr("Library"), tr("Suggestions"), tr("History"), tr("Layouts")
        for tab, title in zip(self._tab_pages, titles, strict=True):
            self._stack.addWidget(tab)
            self.tabs.addTab(title)
        for command in self._own[:5]:
            self.buttons.add(command, without_mnemonic(command.title), "flat")
        top = hbox(self.tabs, 16, (self.status, 1), self.buttons, margins=(8, 2, 8, 0))
        self.notices.setContentsMargins(12, 4, 12, 6)
        vbox(top, self.notices, (self._stack, 1), parent=self, margins=0, spacing=0)
        self.setFocusProxy(self.library)

    def _show_tab(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.buttons.setVisible(self._tab_pages[index] is not self.layouts)  # That has its own.
        self.setFocusProxy(self._tab_pages[index])
        self.setFocus()
        self._update_enabled()

    def _next_tab(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % self.tabs.count())

    def _find(self) -> None:
        self.tabs.setCurrentIndex(0)
        self.library.templates.search.setFocus()
        self.library.templates.search.selectAll()

    def _order_anatomy(self) -> None:
        def choose(order: list[str]) -> None:
            self.edits.apply(partial(editing.order_anatomy, order=order))

        AnatomyOrderDialog(self, self._store.curation.library.anatomy_order, choose).open()

    def _show_result(self, result: MiningResult) -> None:
        self.library.show_result(result)
        self.suggestions.show_result(result)
        self.history.show_changes(result.curation.history)
        self._update_enabled()

    def _show_count(self, count: int) -> None:
        shown = f"{MOST_NEW_SENTENCES}+" if count >= MOST_NEW_SENTENCES else count
        title = tr("Suggestions ({})").format(shown) if count else tr("Suggestions")
        self.tabs.setTabText(1, title)

    def _show_status(self) -> None:
        result = self.mining.result
        if result is None:
            text = ""
        elif result.backlog:
            text = tr("Going through signed reports. These figures still lack about {:,}.")
            text = text.format(result.backlog)
        elif history := self._store.curation.history:
            text = tr("{}: {}").format(history[0].author, change_title(history[0]))
        elif result.left_out:
            text = tr("Signed reports: {}. Left out, in another language: {}")
            text = text.format(result.reports, result.left_out.total())
        else:
            text = tr("Signed reports: {}").format(result.reports)
        self.status.setText(text)

    def _update_enabled(self) -> None:
        for part in (self.buttons, *self._tab_pages):
            part.update_enabled()


class TemplatesPage(LazyPage):
    """Holds the page's place in the window, and builds it when it is first shown."""

    study_chosen = Signal(int)

    def __init__(self, make_view: Callable[[], TemplatesView]) -> None:
        super().__init__()
        self._make_view = make_view

    @property
    def view(self) -> TemplatesView:
        self.build()
        return self._view

    def commands(self) -> list[Command]:
        return self.view.commands()

    def _make_content(self) -> QWidget:
        self._view = self._make_view()
        self._view.study_chosen.connect(self.study_chosen)
        self.setFocusProxy(self._view)
        return self._view
