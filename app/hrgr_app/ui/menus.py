"""The window's commands, menu by menu."""

from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenuBar, QMessageBox, QTextEdit

from hrgr_app.ui.actions import Actions, Command, native
from hrgr_app.ui.backups import BackupController
from hrgr_app.ui.corrections.controller import CorrectionCommands, CorrectionController
from hrgr_app.ui.export.exporter import Exporter
from hrgr_app.ui.help_sheet import HelpSheet, KeyGroup, menu_keys
from hrgr_app.ui.settings_dialog import SettingsDialog
from hrgr_app.ui.viewer.actions import ACTIONS, IMAGE_KEYS
from hrgr_app.ui.worklist.commands import StudyCommands
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.main_window import MainWindow

_Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.bar = QMenuBar()
        self.actions = Actions(self.bar, window)
        pages, reading, add = window.pages, window.reading, self.actions.add_menu
        study = StudyCommands(window.worklist, reading.session, pages.show_worklist)
        add(tr("&File"), self._file())
        add(tr("&Edit"), self._edit(), pages.reading_page)
        add(tr("&View"), [*pages.commands(), self._reset_layout()])
        exclude = window.training.exclusions.command_for(reading.session)
        corrector = CorrectionController(
            window.background.workspace,
            window.background.database,
            window.background.lister,
            window.background.events,
            window.notifier,
            window.reader,
            reading,
            window,
        )
        correcting = CorrectionCommands(corrector, study.chosen)
        window.worklist.menu_opening.connect(correcting.extend_menu)
        reading.flags.return_wanted.connect(corrector.bring_back)
        add(tr("&Study"), [*study.commands(), exclude, *correcting.commands()], pages.reading_page)
        add(tr("&Report"), reading.commands(), pages.reading_page)
        add(tr("&Images"), window.image_tools.commands(), pages.reading_page)
        templates, training = pages.templates_page, window.training
        self.actions.add_page_menu(tr("&Templates"), templates.commands, templates)
        self.actions.add_page_menu(tr("Tr&aining"), training.commands, training)
        add(tr("&Department"), window.department.commands())
        add(tr("&Help"), self._help())
        # The images can be in a window of their own, from which there must be a way back.
        panes = ("focus_worklist", "focus_images", "focus_report", "next_pane", "previous_pane")
        self.actions.share(reading.viewer.room, (*panes, "next", "keys"))

    def key_groups(self) -> list[KeyGroup]:
        """Those of the page in sight come first."""
        in_list = (
            (native("Up", "Down"), tr("Move through the studies")),
            (native("Return"), tr("Open the study; from the search box, go to the results")),
            (native("Esc"), tr("Clear the search")),
        )
        on_images = tuple((each.keys, each.title) for each in ACTIONS if each.shortcut)
        menus = self.actions.menus.values()
        of_page = [menu for menu in menus if menu.page and menu.is_live]
        return [
            *menu_keys(of_page),
            KeyGroup(tr("In the report"), self._window.reading.other_keys),
            KeyGroup(tr("In the worklist"), in_list),
            KeyGroup(tr("On the images, after {}").format(native(IMAGE_KEYS)), on_images),
            *menu_keys(menu for menu in menus if menu not in of_page),
        ]

    def _file(self) -> list[Command]:
        window, importer = self._window, self._window.importer
        backups = BackupController(
            window.background.workspace, window.background.backups, window.notifier, window
        )
        exporter = Exporter(
            window.background.workspace,
            window.background.database,
            window.background.lister,
            window.background.exporter,
            window.background.settings,
            window.background.events,
            window.notifier,
            window.reading,
            window.image_tools.keeping,
            window,
        )
        return [
            Command("import_files", tr("&Import files…"), importer.choose_files, ("Ctrl+O",)),
            Command(
                "import_folder",
                tr("Import a &folder…"),
                importer.choose_folder,
                ("Ctrl+Shift+O",),
            ),
            Command("sample", tr("Open the &sample study"), importer.import_sample),
            *exporter.commands(),
            backups.command(),
            Command("switch_user", tr("Switch &user…"), window.reader.ask, starts_group=True),
            Command(
                "settings",
                tr("Se&ttings…"),
                lambda: SettingsDialog(window.background.settings, window).open(),
                ("Ctrl+,",),
            ),
            Command("quit", tr("&Quit"), window.close, ("Ctrl+Q",), starts_group=True),
        ]

    def _edit(self) -> list[Command]:
        """A text field that has the focus takes these keys first; the menu is for the mouse."""

        def on_editor(name: str, title: str, key: _Key, *, starts_group: bool = False) -> Command:
            def is_possible() -> bool:
                editor = self._window.focusWidget()
                return isinstance(editor, QTextEdit) and (name == "copy" or not editor.isReadOnly())

            def run() -> None:
                getattr(self._window.focusWidget(), name)()

            return Command(name, title, run, (key,), is_possible, starts_group)

        return [
            on_editor("undo", tr("&Undo"), _Key.Undo),
            on_editor("redo", tr("&Redo"), _Key.Redo),
            on_editor("cut", tr("Cu&t"), _Key.Cut, starts_group=True),
            on_editor("copy", tr("&Copy"), _Key.Copy),
            on_editor("paste", tr("&Paste"), _Key.Paste),
        ]

    def _reset_layout(self) -> Command:
        title = tr("Reset the &dividers")
        return Command("reset_layout", title, lambda: self._window.layout_memory.reset())

    def _help(self) -> list[Command]:
        def show_keys() -> None:
            HelpSheet(self.key_groups(), self._window).open()

        return [
            Command("keys", tr("&Keys"), show_keys, ("F1",)),
            Command("about", tr("&About"), self._about),
        ]

    def _about(self) -> None:
        text = tr(
            "HRGR {}\n\nChest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, "
            "NeurIPS 2018).\n\nDrafts can be wrong, and need a radiologist's review. "
            "This is not a certified medical device."
        ).format(version("hrgr"))
        box = QMessageBox(QMessageBox.Icon.NoIcon, tr("About"), text, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
