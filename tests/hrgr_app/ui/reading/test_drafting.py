from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case, save_report
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db.records import Status


def open_and_do(gui, study_id, act):
    """`act` runs the moment that the study opens, so before its draft can arrive."""
    gui.session.opened.connect(act)
    gui.session.open(study_id)
    gui.wait_for_study(study_id)
    gui.session.opened.disconnect(act)


def test_a_draft_appears_by_itself_and_leaves_the_study_unread(gui, workspace):
    assert "Study 1 has 1 views." in gui.findings
    assert gui.panel.draft_status.text() == "Drafted by the model"
    gui.close()
    case = open_case(workspace, 1)
    assert (case.study.status, case.offer.draft.model) == (Status.UNREAD, "scripted-1")


def test_a_late_draft_leaves_typed_text_and_can_be_added_below(gui):
    open_and_do(gui, 2, lambda: gui.type("Mine."))
    gui.wait_for_draft()
    assert gui.findings == "Mine."
    assert "A draft is ready" in gui.notices()

    gui.window.commands["insert_draft"].trigger()
    assert gui.findings.startswith("Mine.\nThe heart is normal in size. Study 2")
    gui.form.findings.undo()
    assert gui.findings == "Mine."


def test_a_late_draft_leaves_a_composition(gui):
    compose = QInputMethodEvent("jie", [])
    open_and_do(gui, 2, lambda: QApplication.sendEvent(gui.form.findings, compose))
    gui.wait_for_draft()
    assert (gui.findings, gui.form.findings.composition()) == ("", "jie")


def test_typing_an_impression_does_not_keep_the_draft_out(gui):
    open_and_do(gui, 2, lambda: gui.type("Normal.", gui.form.impression))
    gui.wait_for_draft()
    assert "Study 2" in gui.findings
    assert gui.form.impression.toPlainText() == "Normal."


def test_a_draft_never_lands_on_the_next_patient(gui, add_study):
    add_study(3)
    seen = []
    gui.form.findings.textChanged.connect(
        lambda: seen.append((gui.session.case.study.id, gui.findings))
    )

    def move_on():
        if gui.session.case.study.id == 2:
            gui.session.open(3)

    gui.session.opened.connect(move_on)
    gui.session.open(2)
    gui.wait_for_study(3)
    gui.wait_for_draft()
    assert "Study 3" in gui.findings
    assert all(f"Study {study}" in text for study, text in seen if text)


def test_an_untouched_draft_is_redone_when_a_view_arrives(gui, add_study):
    add_study(1, seed=1, ViewPosition="LL")
    gui.window.jobs.events.look_for_changes()
    gui.wait(lambda: "has 2 views" in gui.findings)
    assert "A view arrived" not in gui.notices()


def test_an_edited_draft_is_kept_and_flagged_when_a_view_arrives(gui, add_study):
    gui.type(" Mine.")
    edited = gui.findings
    add_study(1, seed=1, ViewPosition="LL")
    gui.window.jobs.events.look_for_changes()
    gui.wait(lambda: "A view arrived after this report was begun" in gui.notices())
    gui.wait_for_draft()
    assert gui.findings == edited


def test_a_declined_draft_says_why_and_the_report_can_be_written(add_study, open_gui, workspace):
    add_study(1)
    gui = open_gui("decline")
    gui.wait_for_draft()
    assert (gui.findings, gui.notices()) == ("", "This is not a chest radiograph.")
    assert gui.panel.draft_status.text() == "The model offers no draft"
    gui.type("A knee.")
    gui.sign()
    assert open_case(workspace, 1).report.findings.text == "A knee."


def test_a_model_that_keeps_dying_leaves_the_report_editable(add_study, open_gui):
    add_study(1)
    gui = open_gui("crash")
    gui.wait_for_draft()
    assert "No draft. The model stopped" in gui.notices()
    gui.type("Clear.")
    assert gui.findings == "Clear."


def test_a_saved_technique_survives_opening_with_prefetched_images(gui, workspace):
    saved = Report(findings=SourcedText.typed("Mine."), technique="Supine, by hand.")
    gui.wait(lambda: gui.reading.images.prefetch.held)
    shown = []
    gui.session.opened.connect(lambda: shown.append(gui.reading.images.is_complete))
    save_report(workspace, open_case(workspace, 2).study, saved, None)
    gui.session.open(2)
    gui.wait_for_study(2)
    assert (shown, gui.form.technique.toPlainText()) == ([True], saved.technique)
