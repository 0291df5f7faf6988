"""The window's pages, and the way from pane to pane without a mouse."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.actions import Command
from hrgr_app.ui.empty_state import EmptyState
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.templates.page import TemplatesPage
from hrgr_app.ui.viewer.actions import IMAGE_KEYS
from hrgr_app.ui.worklist.panel import WorklistPanel
from hrgr_core.translation import tr

SHOWS_WORKLIST = Setting("layout.shows_worklist", True)


class Pages(QStackedWidget):
    turned = Signal()
    """Something else is in sight, so other commands are live."""

    def __init__(
        self,
        settings: Settings,
        worklist: WorklistPanel,
        empty_state: EmptyState,
        reading: ReadingView,
        templates: TemplatesPage,
        training: QWidget,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._settings = settings
        self._worklist = worklist
        self._reading = reading
        self.templates_page = templates
        self.training_page = training
        # From the outside in: each change of parent styles a whole tree of widgets again.
        self._study = QStackedWidget()
        self.reading_page = QSplitter(
            Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1
        )
        self.addWidget(self.reading_page)
        self.reading_page.addWidget(worklist)
        self.reading_page.addWidget(self._study)
        self._study.addWidget(empty_state)
        self._study.addWidget(reading)
        self.reading_page.setSizes([260, 1100])
        self.reading_page.setStretchFactor(1, 1)
        self.addWidget(templates)
        self.addWidget(training)
        self.currentChanged.connect(self.turned)
        self._study.currentChanged.connect(self.turned)
        settings.changed.connect(self._show_worklist_if_wanted)
        self._show_worklist_if_wanted()

    @property
    def is_reading(self) -> bool:
        return self.currentWidget() is self.reading_page

    def show_open_study(self) -> None:
        """Without leaving another page: a study can open by itself, at the end of an import."""
        self._study.setCurrentWidget(self._reading)
        if self.is_reading:
            self._report().setFocus()

    def show_reading(self) -> None:
        self._go_to(self._report() if self._has_study() else self._worklist)

    def show_templates(self) -> None:
        self._turn_to(self.templates_page)

    def show_training(self) -> None:
        self._turn_to(self.training_page)

    def show_worklist(self) -> None:
        self._settings.set(SHOWS_WORKLIST, True)
        self._go_to(self._worklist)

    def commands(self) -> list[Command]:
        has_study, settings = self._has_study, self._settings
        return [
            Command(
                "show_reading",
                tr("&Reading"),
                self.show_reading,
                ("Ctrl+0",),
                checked_when=lambda: self.is_reading,
            ),
            Command(
                "show_templates",
                tr("&Templates"),
                self.show_templates,
                ("Ctrl+4",),
                checked_when=lambda: self.currentWidget() is self.templates_page,
            ),
            Command(
                "show_training",
                tr("Tr&aining"),
                self.show_training,
                ("Ctrl+5",),
                checked_when=lambda: self.currentWidget() is self.training_page,
            ),
            Command(
                "focus_worklist",
                tr("Go to the &worklist"),
                self.show_worklist,
                ("Ctrl+1",),
                starts_group=True,
            ),
            Command(
                "focus_images",
                tr("Go to the &images"),
                lambda: self._go_to(self._reading.viewer.room),
                (IMAGE_KEYS,),
                has_study,
            ),
            Command(
                "focus_report",
                tr("Go to the r&eport"),
                self.show_reading,
                ("Ctrl+3",),
                has_study,
            ),
            Command("next_pane", tr("&Next pane"), lambda: self._step(1), ("F6",), self._has_panes),
            Command(
                "previous_pane",
                tr("&Previous pane"),
                lambda: self._step(-1),
                ("Shift+F6",),
                self._has_panes,
            ),
            Command(
                "show_worklist",
                tr("&Show the worklist"),
                lambda: settings.set(SHOWS_WORKLIST, not settings.get(SHOWS_WORKLIST)),
                ("Ctrl+B",),
                lambda: self.is_reading,
                starts_group=True,
                checked_when=lambda: settings.get(SHOWS_WORKLIST),
            ),
        ]

    def _has_study(self) -> bool:
        return self._study.currentWidget() is self._reading

    def _has_panes(self) -> bool:
        return self.is_reading and self._has_study()

    def _report(self) -> QWidget:
        panel = self._reading.panel
        return panel.text_in_progress or panel.form.findings

    def _step(self, by: int) -> None:
        room, focus = self._reading.viewer.room, QApplication.focusWidget()
        ways_in = {self._worklist: self._worklist, room: room, self._reading.panel: self._report()}
        panes = [pane for pane in ways_in if pane.isVisible()]
        holders = (
            n for n, p in enumerate(panes) if p is focus or (focus and p.isAncestorOf(focus))
        )
        self._go_to(ways_in[panes[(next(holders, -1) + by) % len(panes)]])

    def _turn_to(self, page: QWidget) -> None:
        self._reading.panel.form.commit_composition()
        self.setCurrentWidget(page)
        page.setFocus()

    def _go_to(self, widget: QWidget) -> None:
        self.setCurrentWidget(self.reading_page)
        if widget is self._reading.viewer.room:
            self._reading.viewer.room.take_letters()
        else:
            widget.activateWindow()  # The images can be in a window of their own.
            widget.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _show_worklist_if_wanted(self) -> None:
        self._worklist.setHidden(not self._settings.get(SHOWS_WORKLIST))
