"""Adding a finding and boxing it, on an unread study and on signed ones, in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from hrgr_app.services.annotations import annotations_of
from hrgr_app.services.findings import FindingForm, add_finding
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.users import choose_user
from hrgr_app.ui.training.finding_dialog import FindingDialog
from hrgr_app.ui.viewer.labelling import FindingList
from hrgr_core.nlp.findings import forget_site_findings
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from tests.support.accounts import reader_named
from tests.support.site_findings import SENTENCE
from tests.support.viewer import drag, press

CTRL = Qt.KeyboardModifier.ControlModifier
RING = "There is a ring shadow."


@pytest.fixture
def gui(add_study, open_gui, workspace):
    """Study 1 is open and unread. Studies 2 and 3 were signed with a ring shadow."""
    for number in (1, 2, 3):
        add_study(number, seed=number)
    report = Report(findings=SourcedText.typed(RING), impression=RING)
    for study in (2, 3):
        reader = choose_user(workspace, "Reader One")
        sign_report(workspace, open_case(workspace, study).study, report, reader)
    opened = open_gui()
    opened.wait_for_draft()
    opened.viewer_panel = opened.reading.viewer.panel
    return opened


def draw(gui, left=0.7):
    canvas = gui.viewer_panel.grid.active.canvas
    width, height = canvas.state.image.header.columns, canvas.state.image.header.rows
    drag(canvas, (left * width, 0.2 * height), ((left + 0.15) * width, 0.35 * height))


def type_keys(gui, text):
    gui.qtbot.keyClicks(QApplication.focusWidget(), text)


def marks(gui, study_id):
    gui.wait_for_database()
    stored = annotations_of(gui.window.jobs.workspace, study_id)
    return [(each.annotation.finding, each.annotation.for_training) for each in stored]


def chips(gui):
    return [chip.title for chip in gui.panel.checklist.chips if chip]


def test_a_box_offers_findings_and_writes_the_sentence_of_the_patients_side(gui, workspace):
    add_finding(workspace, FindingForm("Ring shadow", [SENTENCE]))
    forget_site_findings()  # As if another station had added it.
    gui.wait(lambda: "Ring shadow" in chips(gui))
    gui.wait_for_draft()
    drafted = gui.findings

    press(gui.viewer_panel, "H", "R", "B")  # Flipping and turning the view changes no side.
    draw(gui)
    type_keys(gui, "pneumot")
    gui.press(Qt.Key.Key_Return)
    assert "left pneumothorax." in gui.findings
    assert "No pneumothorax." in drafted
    assert marks(gui, 1) == [("pneumothorax", False)]
    written = gui.findings
    gui.press(Qt.Key.Key_Z, CTRL)
    assert (gui.findings, marks(gui, 1)) == (drafted, [("", False)])
    gui.press(Qt.Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert gui.findings == written

    press(gui.viewer_panel, "B")
    draw(gui, left=0.1)
    type_keys(gui, "r")
    assert not QApplication.focusWidget().findings.current
    type_keys(gui, "ing")
    gui.press(Qt.Key.Key_Up)
    gui.press(Qt.Key.Key_Return)
    assert (gui.findings, gui.viewer_panel.grid.annotations.selected.label) == (written, "ring")

    # With the mouse alone, the list takes no keys, which may be dictation.
    gui.viewer_panel.release_letters()
    gui.viewer_panel.perform("box")
    draw(gui, left=0.15)
    (offer,) = (each for each in gui.viewer_panel.findChildren(FindingList) if each.isVisible())
    assert QApplication.focusWidget() is gui.viewer_panel
    row = offer.item(offer.findings.index("ring_shadow"))
    QTest.mouseClick(offer.viewport(), Qt.LeftButton, pos=offer.visualItemRect(row).center())
    assert "a ring shadow in the right [upper|middle|lower] zone." in gui.findings
    assert not offer.isVisible()


def test_a_finding_is_added_on_the_training_page_and_boxed_on_signed_studies(gui, workspace):
    before = [open_case(workspace, study) for study in (2, 3)]
    page, findings = gui.window.training, gui.window.training.findings
    gui.window.pages.show_training()
    gui.wait(lambda: page.run_controller.overview)
    gui.window.commands["add_finding"].trigger()
    dialog = page.findChild(FindingDialog)
    dialog.name.setText("Effusion")
    dialog.save_button.click()
    gui.wait(lambda: "built-in finding" in dialog.outcome.text())
    dialog.name.setText("Ring shadow")
    dialog.save_button.click()
    gui.wait(lambda: findings.to_box)
    table = page.view.findings.findings
    assert table.isVisible()
    cells = [table.topLevelItem(0).text(column) for column in range(5)]
    assert cells == ["Ring shadow", "Cannot assess it", "2", "15", "0"]

    gui.activate()
    page.view.findings.box_button.buttons["box_studies"].click()
    for study in (3, 2):
        gui.wait_for_study(study)
        gui.wait(lambda: gui.viewer_panel.mode.drawing and gui.viewer_panel.hasFocus())
        assert RING in gui.notices()
        draw(gui)
        assert marks(gui, study) == [("ring_shadow", True)]
        gui.press(Qt.Key.Key_Z, CTRL)
        assert marks(gui, study) == []
        gui.press(Qt.Key.Key_Z, CTRL | Qt.KeyboardModifier.ShiftModifier)
        gui.press(Qt.Key.Key_BracketRight, CTRL)
    gui.wait(lambda: table.isVisible() and findings.to_box == [])
    assert table.topLevelItem(0).text(4) == "2"
    assert [open_case(workspace, study) for study in (2, 3)] == before

    gui.window.commands["retire_finding"].trigger()
    gui.wait(lambda: findings.selected.is_retired and "Ring shadow" not in chips(gui))

    gui.window.pages.show_reading()
    model = gui.viewer_panel.grid.annotations
    for name, role in (("Rita", "resident"), ("Ann", "attending")):
        gui.window.reader.admit(reader_named(workspace, name, role), {})
        gui.wait(lambda: model.by_uid)
        (box,) = model.by_uid.values()
        model.delete(box)
        assert marks(gui, 2) == ([("ring_shadow", True)] if role == "resident" else [])
