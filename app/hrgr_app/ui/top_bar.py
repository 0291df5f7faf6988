"""The menus, the pages, and who is reading."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenuBar, QPushButton, QToolButton

from hrgr_app.ui.actions import Actions
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.theme import icon
from hrgr_core.translation import tr


class TopBar(QFrame):
    """Not a corner of the menu bar, which macOS moves out of the window."""

    def __init__(self, reader: Reader, menu_bar: QMenuBar, commands: Actions) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self._reader = reader
        self._training = commands["show_training"]
        self.reader_button = QPushButton(icon("mdi6.account-circle", "muted"), "")
        self.reader_button.setProperty("role", "flat")
        self.reader_button.setToolTip(tr("Switch user"))
        self.reader_button.clicked.connect(reader.ask)
        self.urgent = QPushButton()
        self.urgent.setObjectName("urgentCount")
        self.urgent.hide()
        self.urgent.setToolTip(tr("Go to the worklist"))
        self.urgent.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        commands.bind(self.urgent, "focus_worklist")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 6, 1)
        row.addWidget(menu_bar)
        row.addStretch()
        row.addWidget(self.urgent)
        row.addSpacing(18)
        for command_id in ("show_reading", "show_templates", "show_training"):
            tab = QToolButton()
            tab.setDefaultAction(commands[command_id])
            tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            row.addWidget(tab)
        row.addSpacing(18)
        row.addWidget(self.reader_button)
        reader.changed.connect(self._show_reader)
        self._show_reader()

    def show_urgent(self, count: int) -> None:
        """Here too, as the worklist can be hidden, scrolled away or behind another page."""
        self.urgent.setText(tr("{} urgent").format(count))
        self.urgent.setVisible(count > 0)

    def show_training(self, headline: str) -> None:
        """On the tab alone: a notice would move the images under someone who is reading."""
        text = tr("Training ({})").format(headline) if headline else tr("Training")
        self._training.setIconText(text)

    def _show_reader(self) -> None:
        user = self._reader.user
        text = tr("Reading: {}").format(user.name) if user else tr("Who is reading?")
        self.reader_button.setText(text.replace("&", "&&"))
