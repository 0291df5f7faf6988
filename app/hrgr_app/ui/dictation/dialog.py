"""The dialog that sets dictation up: its speech model, its microphone and its key."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QKeySequenceEdit,
    QLayout,
    QProgressBar,
    QWidget,
)

from hrgr_app.jobs.speech_process import ModelDownload
from hrgr_app.services import dictation
from hrgr_app.services.dictation import SPEECH_MODELS, DictationSetup
from hrgr_app.services.failures import describe_failure
from hrgr_app.ui.common.boxes import STRETCH, hbox, vbox
from hrgr_app.ui.common.commands import without_mnemonic
from hrgr_app.ui.common.dialogs import Dialog, button, choice, file_dialog
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.widgets import text_label
from hrgr_core.errors import HrgrError
from hrgr_core.progress import Progress
from hrgr_core.translation import tr

_Modifier = Qt.KeyboardModifier


class DictationDialog(Dialog):
    """Stores each choice as it is made. Closing it stops a download, which can be resumed."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(tr("Dictation"), parent)
        self.setMinimumWidth(540)
        self._setup = dictation.load_setup()
        self._download = ModelDownload(self)
        self.notices = NoticeList()
        self.in_use = text_label(wraps=True)
        self.models = choice(_model_titles(), dictation.DEFAULT_MODEL)
        self.download_button = button(tr("Download"), self._start_or_stop)
        self.folder_button = button(tr("Use a folder…"), self._choose_folder)
        self.progress = QProgressBar(textVisible=False)
        self.microphones = _MicrophoneChoice(self._setup.microphone)
        self.key = QKeySequenceEdit(QKeySequence(self._setup.key), maximumSequenceLength=1)
        self._lay_out()
        self._download.progressed.connect(self._show_progress)
        self._download.finished.connect(self._on_downloaded)
        self.finished.connect(self._download.stop)
        self.microphones.activated.connect(
            lambda: self._store(replace(self._setup, microphone=self.microphones.currentData()))
        )
        self.key.editingFinished.connect(self._take_key)
        self._show_model()
        if advice := dictation.installation_advice():
            self.notices.put("installation", Notice(Level.WARNING, advice))
            self.microphones.setEnabled(False)

    def use_folder(self, folder: Path) -> None:
        self._attempt(lambda: dictation.use_model(folder))

    def _lay_out(self) -> None:
        column = vbox(self.notices, parent=self, margins=(22, 20, 22, 18), spacing=8)

        def add(title: str, control: QWidget, advice: str, *rows: QWidget | QLayout) -> None:
            control.setAccessibleName(title)
            heading, note = text_label(title, "section"), text_label(advice, "muted", wraps=True)
            column.addLayout(vbox(heading, *(rows or [control]), note, 8, spacing=8))

        add(
            tr("Speech model"),
            self.models,
            tr(
                "The model is downloaded once, from Hugging Face. "
                "Your voice never leaves this computer, and no sound is kept."
            ),
            self.in_use,
            hbox((self.models, 1), self.download_button, self.folder_button),
            self.progress,
        )
        add(tr("Microphone"), self.microphones, tr("It is open only while you hold the key."))
        add(
            tr("Key to hold"),
            self.key,
            tr("Click here, and then press the key, the foot pedal or the microphone's button."),
        )
        column.addStretch()
        column.addLayout(hbox(STRETCH, button(tr("Close"), self.reject)))

    def _show_model(self) -> None:
        model, is_running = self._setup.model, self._download.is_running
        self.in_use.setText(
            tr("In use: {}").format(model) if model else tr("Dictation needs a speech model.")
        )
        self.download_button.setText(tr("Stop") if is_running else tr("Download"))
        self.progress.setVisible(is_running)
        for control in (self.models, self.folder_button):
            control.setEnabled(not is_running)

    def _start_or_stop(self) -> None:
        if self._download.is_running:
            self._download.stop()
            self._show_model()
        else:
            model = SPEECH_MODELS[self.models.currentData()]
            self.notices.put("problem")
            self._download.start(model.name)
            self._show_model()
            self._show_progress(Progress("", 0, model.megabytes))

    def _show_progress(self, progress: Progress) -> None:
        self.progress.setRange(0, progress.total)
        self.progress.setValue(progress.done)
        self.in_use.setText(tr("Downloading: {} of {} MB").format(progress.done, progress.total))

    def _on_downloaded(self, failure: str) -> None:
        if failure:
            self._refuse(failure)
            self._show_model()
        else:
            self.use_folder(SPEECH_MODELS[self.models.currentData()].folder)

    def _choose_folder(self) -> None:
        dialog = file_dialog(self, tr("The folder of a Whisper model"), self.use_folder)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.open()

    def _take_key(self) -> None:
        key = self.key.keySequence()
        if not key.isEmpty() and key != QKeySequence(self._setup.key):
            if objection := _objection_to(key, self.parentWidget()):
                self._refuse(objection)
            else:
                self._store(replace(self._setup, key=key.toString()))
        self.key.setKeySequence(QKeySequence(self._setup.key))

    def _store(self, setup: DictationSetup) -> None:
        self._attempt(lambda: dictation.store_setup(setup))

    def _attempt(self, store: Callable[[], object]) -> None:
        try:
            store()
        except (HrgrError, OSError) as error:
            self._refuse(describe_failure(error))
        else:
            self.notices.put("problem")
            self._setup = dictation.load_setup()
            self.changed.emit()
        self._show_model()

    def _refuse(self, reason: str) -> None:
        self.notices.put("problem", Notice(Level.ERROR, reason))


class _MicrophoneChoice(QComboBox):
    """Lists the microphones each time it is opened, so one that was just plugged in is there."""

    def __init__(self, chosen: str) -> None:
        super().__init__()
        self._fill([], chosen)

    def showPopup(self) -> None:
        from hrgr_app.jobs.microphone import microphone_names

        self._fill(microphone_names(), self.currentData())
        super().showPopup()

    def _fill(self, names: list[str], chosen: str) -> None:
        self.clear()
        for name in dict.fromkeys(["", *names, chosen]):
            self.addItem(name or tr("The system's microphone"), name)
        self.setCurrentIndex(self.findData(chosen))


def _model_titles() -> dict[str, str]:
    titles = {
        "small": tr("Whisper small, recommended ({} MB)"),
        "base": tr("Whisper base, for a slow computer ({} MB)"),
        "tiny": tr("Whisper tiny, only to try it out ({} MB)"),
    }
    return {name: titles[name].format(model.megabytes) for name, model in SPEECH_MODELS.items()}


def _objection_to(key: QKeySequence, window: QWidget | None) -> str:
    """Return why a key cannot be the one to hold, or "" if it can."""
    for action in window.findChildren(QAction) if window else ():
        if key in action.shortcuts():
            return tr("That key is taken by “{}”.").format(without_mnemonic(action.text()))
    pressed = key[0]  # type: ignore[index]
    is_command = pressed.keyboardModifiers() & (_Modifier.ControlModifier | _Modifier.MetaModifier)
    is_for_text = pressed.key() < Qt.Key.Key_F1 and not (is_command and pressed.key() < 0x100)
    if is_for_text or key == QKeySequence(QKeySequence.StandardKey.SelectAll):
        return tr("That key is needed for typing. Choose a function key, or a key with Ctrl.")
    return ""
