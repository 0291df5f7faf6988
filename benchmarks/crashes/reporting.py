"""Editing and signing reports."""

from pathlib import Path
from random import Random

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from benchmarks.crashes.driving import in_window, open_study, pause, press_enter, wait_or_complain
from benchmarks.crashes.facts import Facts, read_facts, study_fact
from benchmarks.crashes.lives import Script, Voice
from benchmarks.crashes.moments import Step
from benchmarks.crashes.site import Plan, Site
from benchmarks.crashes.storing import import_command, start_import
from hrgr_app.ui.main_window import MainWindow

_KEY_EVERY_MS = 60
_KEYS_IN_A_REPORT = 55
"""Over three seconds' worth, so that a save which waits for a pause is found out."""
_EDITING_STEPS = {Step.STATEMENT: 9, Step.BEFORE_COMMIT: 3, Step.AFTER_COMMIT: 3}
_SIGNING_STEPS = {Step.STATEMENT: 8, Step.BEFORE_COMMIT: 2, Step.AFTER_COMMIT: 2, Step.CLOCK: 10}


def editing(site: Site, random: Random, turn: int) -> Plan:
    """Typing without a pause, through one study and on into the next."""
    variant = ("plain", "during an import", "plain", "in the model's draft")[turn % 4]
    studies = site.add_unread(2)
    imports = [site.collection(2), site.dicom_folder(6)] if variant == "during an import" else []

    def type_on(window: MainWindow, voice: Voice) -> None:
        _follow_the_report(window, voice)
        for study in studies:
            open_study(window, study)
            if variant == "in the model's draft" and study == studies[0]:
                wait_or_complain(window, lambda: not window.reading.drafting.is_waiting)
            words = "".join(f" Note {n} of study {study}." for n in range(9))
            for number, key in enumerate(words[:_KEYS_IN_A_REPORT]):
                _type(window, key)
                if number == 5:  # Opening the study has made its own writes by now.
                    voice.begin()
                if imports and number % 15 == 14:
                    start_import(window, voice, imports.pop())
                pause(_KEY_EVERY_MS)

    def recover(voice: Voice) -> None:
        import_command(site.workspace, imports)(voice)
        reopening(site.workspace, studies)(voice)

    victim = in_window(site.workspace, type_on)
    return Plan(variant, site.workspace, victim, recover, _EDITING_STEPS | {Step.CLOCK: 0}, 4.5)


def signing(site: Site, random: Random, turn: int) -> Plan:
    studies, first_in_danger = site.add_unread(3), turn % 2

    def sign_each(window: MainWindow, voice: Voice) -> None:
        reading = window.reading
        _follow_the_report(window, voice)
        for number, study in enumerate(studies):
            open_study(window, study)
            wait_or_complain(window, lambda: reading.signing.is_armed)
            _type(window, f" The lungs are clear in study {study}.")
            signed = _on_screen(window, signed=True)
            voice.tries(signed)
            if number == first_in_danger:
                voice.begin()
            _sign(window, voice, signed)

    victim, recovery = in_window(site.workspace, sign_each), reopening(site.workspace, studies)
    variant = ("the first report", "the second report")[first_in_danger]
    return Plan(variant, site.workspace, victim, recovery, _SIGNING_STEPS, seconds=0.003)


def reopening(workspace: Path, studies: list[int]) -> Script:
    """Each study shows the text that is on disk, and takes keys at once unless it is signed."""

    def script(voice: Voice) -> None:
        stored = read_facts(workspace)

        def look(window: MainWindow, _voice: Voice) -> None:
            for study in studies:
                open_study(window, study)
                session, form = window.reading.session, window.reading.panel.form
                _, _, signed, working, _ = stored[f"study {session.case.study.exam.uid}"]
                if (signed or working) not in (None, form.findings.toPlainText()):
                    raise RuntimeError(f"study {study} opened with another text")
                if not (signed or session.is_editable):
                    raise RuntimeError(f"study {study} is still held by the dead window")

        in_window(workspace, look)(voice)

    return script


def _follow_the_report(window: MainWindow, voice: Voice) -> None:
    def on_state_changed() -> None:
        if panel.save_status.text() == "Saved":
            voice.told(_on_screen(window))

    panel = window.reading.panel
    panel.form.edited.connect(lambda: voice.tries(_on_screen(window)))
    window.reading.session.autosave.state_changed.connect(on_state_changed)


def _on_screen(window: MainWindow, *, signed: bool = False) -> Facts:
    study, form = window.reading.session.case.study, window.reading.panel.form
    patient = study.patient.identity.patient_id
    return study_fact(study.exam.uid, patient, form.findings.toPlainText(), signed=signed)


def _type(window: MainWindow, keys: str) -> None:
    editor = window.reading.panel.form.findings
    editor.moveCursor(QTextCursor.MoveOperation.End)
    QTest.keyClicks(editor, keys)


def _sign(window: MainWindow, voice: Voice, signed: Facts) -> None:
    reading, acknowledged = window.reading, []

    def on_signed() -> None:
        if window.status.message.text().startswith("Signed"):
            voice.told(signed)
            acknowledged.append(signed)

    reading.signing.signed.connect(on_signed)
    question = reading.panel.confirmation
    while not (acknowledged or reading.session.is_busy):  # A late draft makes it wait again.
        wait_or_complain(window, lambda: reading.signing.is_armed)
        press_enter(Qt.KeyboardModifier.ControlModifier)
        for _ in question.problems if question.isVisible() else ():
            press_enter(Qt.KeyboardModifier.ShiftModifier)
    wait_or_complain(window, lambda: acknowledged and not reading.session.is_busy)
    reading.signing.signed.disconnect(on_signed)
