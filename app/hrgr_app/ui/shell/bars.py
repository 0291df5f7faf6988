"""The bars at the top and the bottom of the window."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QFrame,
    QMenuBar,
    QProgressBar,
    QPushButton,
    QStatusBar,
    QToolButton,
    QWidget,
)

from hrgr_app.jobs.model_process import ModelProcess, ModelState
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.roles import role_names
from hrgr_app.ui.common.boxes import STRETCH, hbox
from hrgr_app.ui.common.commands import CommandMenus
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.common.theme import icon
from hrgr_app.ui.common.widgets import ElidedLabel, text_label
from hrgr_app.ui.shell.importing import ImportController
from hrgr_core.progress import Progress
from hrgr_core.translation import tr
from hrgr_db.records import Role

_MESSAGE_MS = 8000


class TopBar(QFrame):
    """Holds the menus, the counts of what waits, the pages' tabs and the reader's name.

    They are not in a corner of the menu bar, because macOS moves that out of the window.
    """

    def __init__(
        self, reader: Reader, menu_bar: QMenuBar, commands: CommandMenus, reminders: QWidget
    ) -> None:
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
        row = hbox(menu_bar, STRETCH, self.urgent, reminders, 18, parent=self, margins=(0, 0, 6, 1))
        for command_id in ("show_reading", "show_templates", "show_training", "show_accuracy"):
            tab = QToolButton()
            tab.setDefaultAction(commands[command_id])
            tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            row.addWidget(tab)
        row.addSpacing(18)
        row.addWidget(self.reader_button)
        reader.changed.connect(self._show_reader)
        self._show_reader()

    def show_urgent(self, count: int) -> None:
        """Show the count of urgent studies, since the worklist may be out of sight."""
        self.urgent.setText(tr("{} urgent").format(count))
        self.urgent.setVisible(count > 0)

    def show_training(self, headline: str) -> None:
        """Show a run's state on the Training tab. A notice would move the images being read."""
        text = tr("Training ({})").format(headline) if headline else tr("Training")
        self._training.setIconText(text)

    def _show_reader(self) -> None:
        user = self._reader.user
        text = user.name if user else tr("Who is reading?")
        if user and (self._reader.needs_password or Role.RESIDENT in user.roles):
            text = tr("{} ({})").format(text, role_names(Role.in_order(user.roles)[:1]))
        self.reader_button.setText(text.replace("&", "&&"))


class StatusBar(QStatusBar):
    """Shows the standing caution, passing messages, an import's progress and the model's state."""

    def __init__(self, model: ModelProcess, notifier: Notifier, importer: ImportController) -> None:
        super().__init__(sizeGripEnabled=False)
        self._model = model
        caution = tr("Drafts need a radiologist's review. This is not a certified medical device.")
        self.caution = ElidedLabel("muted", keeps=len(caution))
        self.caution.setText(caution)
        self.message = ElidedLabel("strong")
        self.model_state = text_label(role="muted")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setMaximumWidth(160)
        self._stop = QPushButton(tr("Stop import"))
        self._stop.setProperty("role", "flat")
        # All are permanent, since a menu's empty status tip would hide the others.
        self.addPermanentWidget(self.caution)
        self.addPermanentWidget(self.message, 1)
        for widget in (self._progress, self._stop, self.model_state):
            self.addPermanentWidget(widget)
        self._progress.hide()
        self._stop.hide()
        self._clear_timer = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._clear_timer.timeout.connect(self.message.clear)
        self._stop.clicked.connect(importer.stop)
        notifier.status_posted.connect(self._show_message)
        importer.progressed.connect(self._show_progress)
        importer.finished.connect(self._on_imported)
        model.state_changed.connect(self._show_model_state)

    def _show_message(self, text: str) -> None:
        self.message.setText(text)
        self._clear_timer.start()

    def _show_progress(self, progress: Progress) -> None:
        self._progress.setRange(0, progress.total)
        self._progress.setValue(progress.done)
        self._progress.show()
        self._stop.show()

    def _on_imported(self, result: ImportResult) -> None:
        self._progress.hide()
        self._stop.hide()
        counts = (
            (tr("New studies: {}."), result.new_studies),
            (tr("New images: {}."), result.new_images),
            (tr("New reports: {}."), result.new_reports),
            (tr("New annotations: {}."), result.new_annotations),
            (tr("Already here: {}."), result.duplicates),
            (tr("Not images: {}."), len(result.passed_over)),
        )
        start = tr("Import stopped.") if result.stopped else tr("Import finished.")
        self._show_message(
            " ".join([start, *(text.format(count) for text, count in counts if count)])
        )

    def _show_model_state(self) -> None:
        words = {
            ModelState.STOPPED: "",
            ModelState.STARTING: tr("Model starting…"),
            ModelState.READY: tr("Model ready"),
            ModelState.RESTARTING: tr("The model stopped, and is restarting…"),
            ModelState.FAILED: tr("Model not running"),
        }
        self.model_state.setText(words[self._model.state])
