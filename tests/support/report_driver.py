"""What a radiologist does in the report column of a `WindowDriver`."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case, record_draft
from hrgr_core.reports.provenance import SourcedText


def offer(workspace, draft, study_id=1):
    """Store a draft for the study, as if it had been prepared."""
    record_draft(workspace, open_case(workspace, study_id), draft)


def press(*keys):
    """Press keys such as "Ctrl+L". They go through the window, so that its commands see them."""
    for key in keys:
        *held, name = key.split("+")
        modifiers = Qt.KeyboardModifier.NoModifier
        for each in held:
            modifiers |= Qt.KeyboardModifier[each.replace("Ctrl", "Control") + "Modifier"]
        QTest.keyClick(QApplication.focusWidget(), Qt.Key[f"Key_{name}"], modifiers)


def write(text):
    for character in text:
        QTest.keyClicks(QApplication.focusWidget(), character)


def click_finding(gui, key):
    checklist = gui.panel.checklist
    item = checklist.item([entry and entry.key for entry in checklist.chips].index(key))
    checklist.scrollToItem(item)
    middle = checklist.visualItemRect(item).center()
    QTest.mouseClick(checklist.viewport(), Qt.MouseButton.LeftButton, pos=middle)


def tick(gui, key):
    click_finding(gui, key)
    gui.wait(lambda: not gui.reading.checklist.is_waiting)


def ticked(gui):
    checklist = gui.panel.checklist
    return {e.key for row, e in enumerate(checklist.chips) if e and checklist.is_ticked(row)}


def checklist_lines(gui):
    checklist = gui.panel.checklist
    return [checklist.item(row).text() for row in range(checklist.count())]


def give_impression(gui):
    """For a test of something else, an impression that raises no problem of its own."""
    gui.form.impression.replace(0, 0, SourcedText.typed("See above."))


def ask_to_sign(gui, key="Ctrl+Return"):
    """Press the key that signs, and return the kinds of problem that the checks raise."""
    gui.wait(lambda: gui.reading.signing.is_armed)
    press(key)
    assert gui.panel.confirmation.isVisible()
    return [problem.kind.value for problem in gui.panel.confirmation.problems]


def acknowledge_all(gui):
    press(*["Shift+Return"] * len(gui.panel.confirmation.problems))


def answer_every_question(gui, key="F8"):
    while gui.reading.questions.current:
        press(key)


def lit(editor):
    return [each.cursor.selectedText() for each in editor.extraSelections()]
