"""The window's commands, menu by menu."""

from importlib.metadata import version

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenuBar, QMessageBox, QTextEdit

from hrgr_app.ui.actions import Actions, Command
from hrgr_app.ui.importer import Importer
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.worklist.panel import WorklistPanel

_Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(
        self,
        window: QMainWindow,
        importer: Importer,
        reader: Reader,
        worklist: WorklistPanel,
        reading: ReadingView,
    ) -> None:
        super().__init__(window)
        self._window = window
        self.bar = QMenuBar()
        self.actions = Actions(self.bar, window)
        self.actions.add_menu(self.tr("&File"), self._file(importer, reader))
        self.actions.add_menu(self.tr("&Edit"), self._edit())
        self.actions.add_menu(self.tr("&Study"), self._study(worklist, reading))
        self.actions.add_menu(self.tr("&Report"), reading.commands())
        self.actions.add_menu(self.tr("&Images"), reading.image_tools.commands())
        self.actions.add_menu(self.tr("&Help"), [Command("about", self.tr("&About"), self._about)])

    def _file(self, importer: Importer, reader: Reader) -> list[Command]:
        return [
            Command("import_files", self.tr("&Import files…"), importer.choose_files, ("Ctrl+O",)),
            Command(
                "import_folder",
                self.tr("Import a &folder…"),
                importer.choose_folder,
                ("Ctrl+Shift+O",),
            ),
            Command("sample", self.tr("Open the &sample study"), importer.import_sample),
            Command("switch_user", self.tr("Switch &user…"), reader.ask, starts_group=True),
            Command("quit", self.tr("&Quit"), self._window.close, ("Ctrl+Q",), starts_group=True),
        ]

    def _edit(self) -> list[Command]:
        """A text field that has the focus takes these keys first; the menu is for the mouse."""

        def on_editor(name: str, title: str, key: _Key, *, starts_group: bool = False) -> Command:
            def run() -> None:
                editor = self._window.focusWidget()
                if isinstance(editor, QTextEdit) and (name == "copy" or not editor.isReadOnly()):
                    getattr(editor, name)()

            return Command(name, title, run, (key,), starts_group=starts_group)

        return [
            on_editor("undo", self.tr("&Undo"), _Key.Undo),
            on_editor("redo", self.tr("&Redo"), _Key.Redo),
            on_editor("cut", self.tr("Cu&t"), _Key.Cut, starts_group=True),
            on_editor("copy", self.tr("&Copy"), _Key.Copy),
            on_editor("paste", self.tr("&Paste"), _Key.Paste),
        ]

    def _study(self, worklist: WorklistPanel, reading: ReadingView) -> list[Command]:
        session = reading.session
        return [
            Command("search", self.tr("&Find a study"), worklist.focus_search, ("Ctrl+F",)),
            Command("next", self.tr("&Next unread"), session.open_next_unread, ("Ctrl+N",)),
        ]

    def _about(self) -> None:
        text = self.tr(
            "HRGR {}\n\nChest X-ray reporting with drafts from HRGR-Agent (Li, Liang, Hu and Xing, "
            "NeurIPS 2018).\n\nDrafts can be wrong, and need a radiologist's review. "
            "This is not a certified medical device."
        ).format(version("hrgr"))
        box = QMessageBox(QMessageBox.Icon.NoIcon, self.tr("About"), text, parent=self._window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
