"""The reader's habits in the real window: going back, reopening, undoing, spelling and sizes."""

from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case
from hrgr_db.records import Status
from tests.support.report_desk import press


def test_a_report_is_reopened_by_its_key_unless_it_has_been_copied(gui, workspace):
    signed = gui.findings
    gui.sign()
    gui.wait_for_study(2)
    gui.wait_for_draft()
    assert gui.reading.reopening.button.isVisible()
    gui.type(" Second patient.")
    press("Ctrl+Shift+J")
    gui.wait_for_study(1)
    assert (gui.findings, gui.session.is_editable) == (signed, True)
    assert not gui.reading.reopening.button.isVisible()
    assert open_case(workspace, 2).report.findings.text.endswith("Second patient.")

    gui.type(" Rotated.")
    gui.sign()
    gui.wait(lambda: gui.session.case.signature)
    gui.window.commands["copy_report"].trigger()
    gui.wait(lambda: "Rotated." in QApplication.clipboard().text())
    press("Ctrl+Shift+J")
    gui.wait(lambda: "was not reopened" in gui.notices())
    assert open_case(workspace, 1).study.status is Status.SIGNED
