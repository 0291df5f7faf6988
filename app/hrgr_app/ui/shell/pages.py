"""The window's pages, the keys that move between their panes, and the remembered layout."""

from functools import partial

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QLabel,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.theme import icon
from hrgr_app.ui.common.widgets import LazyPage, Splitter, text_label
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.templates.page import TemplatesPage
from hrgr_app.ui.viewer.actions import IMAGE_KEYS
from hrgr_app.ui.worklist.panel import WorklistPanel
from hrgr_core.translation import tr

SHOWS_WORKLIST = Setting("layout.shows_worklist", True)
_GEOMETRY = Setting("layout.window", b"")
_STORE_AFTER_MS = 400


class Pages(QStackedWidget):
    """The Reading, Templates, Training and Accuracy pages, of which one shows at a time."""

    turned = Signal()
    """Emitted when another page or the first study appears, which changes the commands."""

    def __init__(
        self,
        settings: Settings,
        worklist: WorklistPanel,
        empty_state: QWidget,
        reading: ReadingView,
        templates: TemplatesPage,
        training: QWidget,
        accuracy: QWidget,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._settings = settings
        self._worklist = worklist
        self._reading = reading
        self.templates_page = templates
        self.training_page = training
        self.accuracy_page = accuracy
        # From the outside in: each change of parent styles a whole tree of widgets again.
        self._study = QStackedWidget()
        self.reading_page = Splitter("Pages")
        self.addWidget(self.reading_page)
        self.reading_page.addWidget(worklist)
        self.reading_page.addWidget(self._study)
        self._study.addWidget(empty_state)
        self._study.addWidget(reading)
        self.reading_page.setSizes([260, 1100])
        self.reading_page.setStretchFactor(1, 1)
        self.addWidget(templates)
        self.addWidget(training)
        self.addWidget(accuracy)
        self.currentChanged.connect(self.turned)
        self._study.currentChanged.connect(self.turned)
        settings.changed.connect(self._show_worklist_if_wanted)
        self._show_worklist_if_wanted()

    @property
    def is_reading(self) -> bool:
        return self.currentWidget() is self.reading_page

    def show_open_study(self) -> None:
        """Show the open study on the Reading page, without switching to that page.

        A study can open by itself at the end of an import, while the reader is on another page.
        """
        self._study.setCurrentWidget(self._reading)
        if self.is_reading:
            self._report().setFocus()

    def show_reading(self) -> None:
        self._focus(self._report() if self._has_study() else self._worklist)

    def show_templates(self) -> None:
        self._switch_to(self.templates_page)

    def show_training(self) -> None:
        self._switch_to(self.training_page)

    def show_worklist(self) -> None:
        self._settings.set(SHOWS_WORKLIST, True)
        self._focus(self._worklist)

    def commands(self) -> list[Command]:
        """Return the View menu's commands."""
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
                "show_accuracy",
                tr("A&ccuracy"),
                partial(self._switch_to, self.accuracy_page),
                ("Ctrl+6",),
                checked_when=lambda: self.currentWidget() is self.accuracy_page,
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
                lambda: self._focus(self._reading.viewer.panel),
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
            Command(
                "next_pane",
                tr("&Next pane"),
                lambda: self._focus_next_pane(1),
                ("F6",),
                self._has_panes,
            ),
            Command(
                "previous_pane",
                tr("&Previous pane"),
                lambda: self._focus_next_pane(-1),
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

    def _focus_next_pane(self, by: int) -> None:
        viewer_panel, focus = self._reading.viewer.panel, QApplication.focusWidget()
        targets = {
            self._worklist: self._worklist,
            viewer_panel: viewer_panel,
            self._reading.panel: self._report(),
        }
        panes = [pane for pane in targets if pane.isVisible()]
        holders = (
            n for n, p in enumerate(panes) if p is focus or (focus and p.isAncestorOf(focus))
        )
        self._focus(targets[panes[(next(holders, -1) + by) % len(panes)]])

    def _switch_to(self, page: QWidget) -> None:
        self._reading.document.settle()
        self.setCurrentWidget(page)
        page.setFocus()

    def _focus(self, widget: QWidget) -> None:
        self.setCurrentWidget(self.reading_page)
        if widget is self._reading.viewer.panel:
            self._reading.viewer.panel.take_letters()
        else:
            widget.activateWindow()  # The images can be in a window of their own.
            widget.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _show_worklist_if_wanted(self) -> None:
        self._worklist.setHidden(not self._settings.get(SHOWS_WORKLIST))


class EmptyState(QFrame):
    """What the Reading page shows while no study is open."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName("emptyState")
        symbol = QLabel()
        symbol.setPixmap(icon("mdi6.lungs", "faint").pixmap(96, 96))
        self._title = text_label(role="title")
        self._advice = text_label(role="muted")
        self.sample_button = QPushButton(tr("Open the sample study"))
        self.sample_button.setProperty("role", "primary")
        self.files_button = QPushButton(tr("Import files…"))
        self.folder_button = QPushButton(tr("Import a folder…"))

        buttons = hbox(
            STRETCH, self.sample_button, self.files_button, self.folder_button, STRETCH, spacing=10
        )
        column = vbox((STRETCH, 4), parent=self, spacing=12)
        for label in (symbol, self._title, self._advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(label)
        column.addSpacing(12)
        column.addLayout(buttons)
        column.addStretch(5)
        self.sample_button.hide()

    def describe(self, *, has_studies: bool, is_importing: bool) -> None:
        """Show the advice that fits the state of the worklist."""
        self.sample_button.setVisible(not (has_studies or is_importing))
        if is_importing:
            self._title.setText(tr("Importing…"))
            self._advice.setText(tr("Studies appear in the worklist as they arrive."))
        elif has_studies:
            self._title.setText(tr("No study is open"))
            self._advice.setText(tr("Choose one from the worklist, or import more."))
        else:
            self._title.setText(tr("No studies yet"))
            self._advice.setText(
                tr("Drop DICOM files, folders, PNG or JPEG pictures anywhere in this window.")
            )


class LayoutMemory(QObject):
    """Keeps the window's geometry and every splitter's position in the reader's settings."""

    def __init__(self, window: QWidget, settings: Settings) -> None:
        super().__init__(window)
        self._window = window
        self._settings = settings
        self._splitters: dict[str, tuple[Setting[bytes], QSplitter]] = {}
        self._moved: set[str] = set()
        self._store_timer = QTimer(self, singleShot=True, interval=_STORE_AFTER_MS)
        self._store_timer.timeout.connect(self._store_dividers)
        self._watch(window)
        for page in window.findChildren(LazyPage):
            page.built.connect(self._watch)
        settings.changed.connect(self._restore)

    def show_window(self) -> None:
        """Show the window where it last was, or else maximised."""
        if self._window.restoreGeometry(QByteArray(self._settings.get(_GEOMETRY))):
            self._window.show()
        else:
            self._window.setGeometry(self._window.screen().availableGeometry())
            self._window.showMaximized()

    def store(self) -> None:
        self._store_dividers()
        self._settings.set(_GEOMETRY, bytes(self._window.saveGeometry().data()))

    def reset(self) -> None:
        """Put every splitter back to its default position."""
        self._moved.clear()
        for page in self._window.findChildren(LazyPage):
            page.build()
        for setting, _ in self._splitters.values():
            self._settings.set(setting, setting.default)
            self._restore(setting.name)

    def _watch(self, widget: QWidget) -> None:
        for splitter in widget.findChildren(Splitter):
            name = splitter.setting_name
            self._splitters[name] = Setting(name, bytes(splitter.saveState().data())), splitter
            splitter.splitterMoved.connect(partial(self._on_moved, name))
            self._restore(name)

    def _on_moved(self, name: str, *_position: int) -> None:
        self._moved.add(name)
        self._store_timer.start()

    def _store_dividers(self) -> None:
        while self._moved:
            setting, splitter = self._splitters[self._moved.pop()]
            self._settings.set(setting, bytes(splitter.saveState().data()))

    def _restore(self, name: str) -> None:
        if name in self._splitters:
            setting, splitter = self._splitters[name]
            splitter.restoreState(QByteArray(self._settings.get(setting)))
