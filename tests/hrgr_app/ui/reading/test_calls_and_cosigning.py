import pytest
from PySide6.QtCore import QDate

from hrgr_app.services.export.release import ExportFormat, ExportRequest
from hrgr_app.services.export.reports import export_report
from hrgr_app.services.leases import current_leases
from hrgr_app.services.reading import open_case, sign_addendum, sign_report
from hrgr_app.ui.corrections.audit_trail import AuditTrailDialog
from hrgr_app.ui.worklist.dialogs import CosignedReportsDialog, CriticalResultsDialog
from hrgr_core.reports.critical import Method, Outcome
from hrgr_core.reports.report import Report
from hrgr_db.records import Status
from tests.support.accounts import reader_named
from tests.support.pacs import cells, opened
from tests.support.report_driver import ask_to_sign, give_impression, press, write


def press_sign(gui):
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Ctrl+Return")


def test_a_page_without_an_answer_stays_on_the_list_until_somebody_is_reached(
    add_study, open_gui, workspace
):
    add_study(1, ReferringPhysicianName="Lee^Kim", ReferringPhysicianTelephoneNumbers="555-0142")
    add_study(2)
    gui = open_gui()
    gui.wait_for_draft()
    box, rows, count = (
        gui.form.communication,
        gui.window.worklist.model,
        gui.window.reminders.critical,
    )
    give_impression(gui)
    gui.type(" Large left pneumothorax.")
    assert ask_to_sign(gui) == ["critical_not_communicated"]
    press("Return")
    assert (box.heading.text(), box.referral.text()) == (
        "Not yet told: pneumothorax",
        "Referrer: Lee, Kim · 555-0142",
    )
    write("Paged Dr Lee, no answer")
    press("Ctrl+Return")
    gui.wait(gui.panel.confirmation.isVisible)
    press("Shift+Return")
    gui.wait_for_study(2)
    gui.wait(lambda: count.isVisible() and rows.entry(1).study.status is Status.SIGNED)
    assert (count.text(), box.isVisible()) == ("1 critical", False)
    assert "Not yet told: pneumothorax" in rows.data(rows.index(1))

    press("Ctrl+Shift+W")
    write("For the second patient")
    listed = opened(gui, CriticalResultsDialog, "critical_results")
    gui.wait(lambda: cells(listed.table))
    assert cells(listed.table)[0][2:] == [
        "P1",
        "pneumothorax",
        "Signed",
        "Lee, Kim",
        "555-0142",
        "1",
    ]
    listed.open_button.click()
    gui.wait_for_study(1)
    gui.activate()
    press("Ctrl+Shift+W")
    write("Dr Wu")
    press("Return")
    gui.wait(lambda: count.isHidden() and not rows.entry(1).critical)
    made = [each.call for each in open_case(workspace, 1).critical.calls]
    assert [(each.person, each.method, each.outcome) for each in made] == [
        ("Paged Dr Lee, no answer", Method.PAGER, Outcome.NOT_REACHED),
        ("Dr Wu", Method.TELEPHONE, Outcome.REACHED),
    ]
    gui.session.open(2)
    gui.wait_for_study(2)
    assert (box.person.text(), open_case(workspace, 2).critical.calls) == (
        "For the second patient",
        (),
    )

    trail = opened(gui, AuditTrailDialog, "whole_audit_trail")
    gui.wait(lambda: trail.reader.count() == 2)
    trail.reader.setCurrentIndex(1)
    trail.only_overridden.setChecked(True)
    gui.wait(lambda: [row[1] for row in cells(trail.table)] == ["Problem acknowledged"])
    for day in trail.days:
        day.setDate(QDate(2020, 1, 1))
    trail.is_dated.setChecked(True)
    gui.wait(lambda: trail.outcome.text() == "No entry matches.")


@pytest.fixture
def sit_down(open_gui, workspace, monkeypatch):
    """A function that opens a window for a reader with a role, and closes the last one."""
    guis = []

    def open_(name, role):
        if guis:
            guis.pop().close()
        monkeypatch.setenv("LOGNAME", name)
        reader_named(workspace, name, role)
        guis.append(open_gui(reader=name))
        guis[0].wait(lambda: guis[0].window.reader.user)
        return guis[0]

    return open_


def test_an_attending_cosigns_in_one_key_or_changes_and_grades_and_the_resident_sees_it(
    add_study, sit_down, workspace
):
    add_study(1)
    add_study(2)
    gui = sit_down("Rita", "resident")
    for study in (1, 2):
        gui.wait_for_study(study)
        gui.wait_for_draft()
        assert gui.panel.sign_button.text() == "Sign as preliminary (Ctrl+Enter)"
        give_impression(gui)
        press_sign(gui)
    gui.wait(lambda: gui.panel.review.note.text() == "It waits for an attending.")
    assert not gui.panel.review.is_grading
    export_report(workspace, ExportRequest(2, ExportFormat.TEXT))

    gui = sit_down("Ann", "attending")
    gui.wait_for_study(1)
    gui.wait(lambda: gui.window.reminders.to_cosign.text() == "2 to co-sign")
    assert gui.panel.sign_button.text() == "Co-sign (Ctrl+Enter)"
    press_sign(gui)
    gui.wait_for_study(2)
    gui.wait_for_draft()
    review = gui.panel.review
    assert review.changes.isHidden()
    gui.type(" Right rib fracture.")
    assert review.changes.toPlainText().endswith("Right rib fracture.")
    press("Ctrl+Shift+S", "Ctrl+Shift+S", "Ctrl+Shift+S")
    gui.qtbot.keyClicks(review.comment, "Count the ribs.")
    assert ask_to_sign(gui) == ["change_not_communicated"]
    press("Return")
    write("Dr Lee")
    gui.sign()
    gui.wait(
        lambda: gui.panel.signature.text().startswith("Reported by Rita, and co-signed by Ann")
    )
    assert open_case(workspace, 2).critical.open == ()

    gui = sit_down("Rita", "resident")
    count = gui.window.reminders.cosigned
    gui.wait(lambda: count.text() == "2 co-signed")
    count.click()
    listed = opened(gui, CosignedReportsDialog)
    gui.wait(count.isHidden)
    assert [row[2:] for row in cells(listed.table)] == [
        ["P2", "Ann", "Changed", "Major discrepancy"],
        ["P1", "Ann", "Not changed", ""],
    ]
    assert listed.details.text() == "Ann: Count the ribs."
    assert "Right rib fracture." in listed.changes.toPlainText()


def test_a_residents_addendum_is_put_before_the_attending(add_study, sit_down, workspace):
    add_study(1)
    signer = reader_named(workspace, "Bo")
    sign_report(workspace, open_case(workspace, 1).study, Report(impression="Clear."), signer)
    gui = sit_down("Rita", "resident")
    rita = gui.window.reader.user
    gui.session.open(1)
    gui.wait_for_study(1)
    press("Ctrl+Shift+A")
    write("A scar. ")
    press("Ctrl+Return")
    gui.wait(gui.panel.review.isVisible)
    assert open_case(workspace, 1).addenda == ()

    gui = sit_down("Ann", "attending")
    gui.window.commands["to_cosign"].trigger()
    rows = gui.window.worklist.model
    gui.wait(lambda: rows.query.is_narrowed and "Addendum to co-sign" in rows.data(rows.index(0)))
    gui.session.open(1)
    gui.wait_for_study(1)
    assert (gui.panel.addenda.editor.toPlainText(), gui.panel.addenda.button.text()) == (
        "A scar.",
        "Co-sign",
    )
    gui.type(" Apical.", gui.panel.addenda.editor)
    press_sign(gui)
    gui.wait(lambda: "Addendum by Rita, co-signed by Ann" in gui.panel.addenda.signed.toPlainText())
    case = open_case(workspace, 1)
    assert (case.addenda[0].text, case.working_addenda) == ("A scar. Apical.", {})
    assert not gui.reading.addenda.is_writing

    sign_addendum(workspace, 1, "A mass.", rita)
    gui.session.refresh()
    review = gui.panel.review
    gui.wait(review.decline_button.isVisible)
    gui.qtbot.keyClicks(review.comment, "A nipple.")
    review.decline_button.click()
    gui.wait(lambda: review.heading.text() == "Ann declined an addendum by Rita")
    assert (gui.reading.addenda.is_writing, len(open_case(workspace, 1).addenda)) == (False, 1)


def test_an_administrator_can_look_but_neither_writes_nor_holds_the_study(
    add_study, sit_down, workspace
):
    add_study(1)
    gui = sit_down("Boss", "administrator")
    gui.wait_for_draft()
    gui.window.commands.update_enabled()
    assert (gui.form.findings.isReadOnly(), current_leases(workspace)) == (True, {})
    assert not any(gui.window.commands[each].isEnabled() for each in ("sign", "told", "park"))
