"""The window records from a real sound server. Only the first test waits for the real Whisper."""

import os
import shutil
import signal

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from hrgr_app.services import dictation
from hrgr_app.services.dictation import DictationSetup, load_setup, store_setup, use_model
from hrgr_app.services.reading import open_case
from hrgr_app.ui.dictation.dialog import DictationDialog
from hrgr_core.reports.fields import fields_in
from hrgr_core.speech.protocol import Heard
from tests.support.accounts import reader_named
from tests.support.report_driver import ask_to_sign, press
from tests.support.speech import EFFUSION, EFFUSION_TEXT, sound_server, tiny_whisper
from tests.support.window import PATIENCE_MS, select

DRAFT = "The heart is normal in size. Study 1 has 1 views. No pneumothorax."


@pytest.fixture(scope="session")
def _sound_server():
    with sound_server() as server:
        yield server


@pytest.fixture
def sound(_sound_server):
    yield _sound_server
    _sound_server.unplug()


def hold(key=Qt.Key.Key_F4):
    QTest.keyPress(QApplication.focusWidget(), key)


def let_go(gui, key=Qt.Key.Key_F4):
    QTest.keyRelease(QApplication.focusWidget(), key)
    gui.wait(lambda: not gui.window.dictation.is_listening)


class Speaker:
    """Holds the key over a humming microphone, and then answers in Whisper's place."""

    def __init__(self, gui, monkeypatch):
        self.gui, self.controller, self.asked = gui, gui.window.dictation, []
        monkeypatch.setattr(self.controller.process, "start", lambda folder: None)
        monkeypatch.setattr(self.controller.process, "ask", lambda _, r: self.asked.append(r))
        monkeypatch.setattr("hrgr_app.ui.dictation.controller._SHORTEST_SECONDS", 0.01)

    def begin(self):
        hold()
        assert self.controller.is_listening
        self.gui.wait(lambda: self.controller.button.level or not self.controller.is_listening)
        assert self.controller.is_listening, self.gui.notices()

    def speak(self):
        self.begin()
        let_go(self.gui)

    def hear(self, text, *doubtful):
        ranges = [(text.index(word), text.index(word) + len(word)) for word in doubtful]
        self.controller.process.heard.emit(Heard(self.asked.pop(0).number, text, ranges))


@pytest.fixture
def stand_in_model(tmp_path):
    for name in dictation._FILES:
        (tmp_path / name).touch()
    use_model(tmp_path)


@pytest.fixture
def speaker(sound, stand_in_model, gui, monkeypatch):
    sound.plug_in(gui.qtbot, hums=True)
    gui.form.findings.setFocus()
    gui.form.findings.select(len(DRAFT), len(DRAFT))
    return Speaker(gui, monkeypatch)


def test_a_recording_corrects_a_draft_though_the_speech_process_crashes(
    sound, add_study, open_gui, workspace, tmp_path_factory
):
    use_model(tiny_whisper(tmp_path_factory))
    add_study(1)
    gui = open_gui()
    gui.wait_for_draft()
    sound.plug_in(gui.qtbot)
    controller, editor = gui.window.dictation, gui.form.findings
    editor.setFocus()
    select(editor, "Study 1 has 1 views.")
    assert not sound.is_recording()

    hold()
    gui.wait(lambda: controller.button.text() == "Listening")
    assert sound.is_recording()
    # The bar shows a level only for a moment, which a busy machine can miss.
    levels = []
    controller._microphone.level_changed.connect(lambda _: levels.append(controller.button.level))
    with sound.play(EFFUSION) as playing:
        gui.wait(lambda: playing.poll() == 0)
    gui.wait(lambda: max(levels, default=0) > 0.5 and not any(levels[-3:]))  # All has arrived.
    let_go(gui)
    assert controller.button.text() == "Writing…"
    gui.wait(lambda: not sound.is_recording())
    assert controller.process.process_id  # 0 would mean all the tests' processes.
    os.kill(controller.process.process_id, signal.SIGTERM)
    # The window waits longer for Whisper to start than tests usually wait.
    gui.qtbot.waitUntil(lambda: controller.button.text() == "Dictate", timeout=3 * PATIENCE_MS)
    assert controller.process._device == "cpu"

    corrected, heard = DRAFT.replace("Study 1 has 1 views.", EFFUSION_TEXT), gui.findings
    press("Ctrl+Z")
    assert gui.findings == DRAFT
    editor.redo()
    press(*["Shift+F4"] * len(fields_in(heard)))
    assert gui.findings.replace(",", "") == corrected  # Whisper tiny puts commas at whim.
    gui.sign()
    assert open_case(workspace, 1).report.findings.text.replace(",", "") == corrected
    hold()
    assert not controller.is_listening


def test_a_doubtful_word_outlasts_leaving_the_study_and_blocks_signing(speaker, gui):
    speaker.speak()
    speaker.hear(" Old left rib fracture, 8 millimeters.", "left", "8")
    marked = f"{DRAFT} Old ⟦left⟧ rib fracture, ⟦8⟧ mm."
    assert gui.findings == marked
    for study in (2, 1):
        gui.session.open(study)
        gui.wait_for_study(study)
        gui.wait_for_draft()
    assert gui.findings == marked
    assert ask_to_sign(gui).count("unfilled_field") == 2
    press("Shift+Return", "Return")
    assert gui.reading.writing.fields[gui.form.findings].choices.texts() == [
        "1   left   (as heard)",
        "2   right",
        "0   leave out",
    ]
    press("2", "Return")
    assert gui.findings == f"{DRAFT} Old right rib fracture, 8 mm."


def test_phrases_land_in_order_where_they_began_and_signing_waits(speaker, gui):
    speaker.speak()
    speaker.speak()
    gui.form.findings.select(0, 0)
    QTest.keyClicks(gui.form.findings, "PA.")
    assert ask_to_sign(gui) == ["unfilled_field"]
    assert "still being written" in gui.panel.confirmation.problems[0].message
    press("Escape")
    gui.form.findings.select(3, 3)
    speaker.hear(" Old granuloma.")
    speaker.hear(" Go to impression. No acute disease.")
    assert gui.findings == f"PA. {DRAFT} Old granuloma."
    assert gui.form.impression.toPlainText() == "No acute disease."
    assert gui.form.findings.selection() == (3, 3)
    assert gui.session.is_editable


@pytest.mark.parametrize("leaving", ["open", "park", "close"])
def test_leaving_a_study_waits_for_its_speech(speaker, gui, workspace, leaving):
    speaker.begin()
    leave = {
        "open": lambda: gui.session.open(2),
        "park": gui.window.commands["park"].trigger,
        "close": gui.window.close,
    }
    leave[leaving]()
    assert not speaker.controller.is_listening
    gui.wait_for_database()
    assert gui.session.case.study.id == 1
    assert "Waiting for your dictation" in gui.notices()
    speaker.hear(" Old granuloma.")
    if leaving == "close":
        gui.wait(gui.window.isHidden)
    else:
        gui.wait_for_study(2)
        assert "granuloma" not in gui.findings
    assert open_case(workspace, 1).report.findings.text == f"{DRAFT} Old granuloma."


def test_listening_ends_without_a_release_and_no_other_reader_gets_the_words(
    speaker, gui, workspace
):
    speaker.begin()
    dialog = QDialog(gui.window)
    dialog.open()
    gui.wait(lambda: not speaker.controller.is_listening)
    dialog.reject()
    gui.activate()
    speaker.hear("")
    assert gui.window.status.message.text() == "No speech was heard."

    speaker.begin()
    reader = gui.window.reader
    reader.locked.emit()
    assert not speaker.controller.is_listening
    reader.user = reader_named(workspace, "Bo")
    reader.changed.emit()
    speaker.hear(" Old granuloma.")
    assert gui.findings == DRAFT
    assert "was not written" in gui.notices()


@pytest.mark.qt_log_ignore("Stream", extend=True)
def test_an_unplugged_or_missing_microphone_is_explained(speaker, gui, sound):
    speaker.begin()
    sound.unplug()
    gui.wait(lambda: "unplugged" in gui.notices())
    assert not speaker.controller.is_listening
    assert not speaker.asked
    let_go(gui)
    hold()
    # Qt may go on listing the last microphone after it has gone.
    assert "No microphone was found" in gui.notices() or "cannot be opened" in gui.notices()
    let_go(gui)
    assert gui.findings == DRAFT


def test_the_dialog_says_how_to_install_and_takes_a_pedals_key(gui, tmp_path, monkeypatch):
    store_setup(DictationSetup())
    monkeypatch.setattr(dictation, "_LIBRARIES", ("a_library_that_is_not_installed",))
    hold()
    dialog = gui.window.findChild(DictationDialog)

    def said():
        return " ".join(notice.text for notice in dialog.notices.notices())

    def choose(key):
        dialog.key.setKeySequence(QKeySequence(key))
        dialog.key.editingFinished.emit()

    assert 'pip install "hrgr[dictation]"' in said()
    assert "922 MB" in dialog.models.currentText()
    dialog.use_folder(tmp_path)
    assert "lacks config.json" in said()
    for key, objection in (("B", "needed for typing"), ("F7", "taken by"), ("Ctrl+Return", "Sign")):
        choose(key)
        assert objection in said()
    choose("F13")
    assert load_setup() == DictationSetup(key="F13")
    assert gui.window.dictation.key_help()[0] == "F13"


def test_the_dialog_takes_a_model_that_was_downloaded_before(gui, tmp_path_factory):
    folder = dictation.SPEECH_MODELS["tiny"].folder
    shutil.copytree(tiny_whisper(tmp_path_factory), folder, copy_function=os.link)
    gui.window.commands["dictation"].trigger()
    dialog = gui.window.findChild(DictationDialog)
    dialog.models.setCurrentIndex(dialog.models.findData("tiny"))
    dialog.download_button.click()
    assert dialog.in_use.text() == "Downloading: 0 of 144 MB"
    gui.wait(dialog.progress.isHidden)
    assert dialog.in_use.text() == f"In use: {folder.resolve()}"
