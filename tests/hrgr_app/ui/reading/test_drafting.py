from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication

from hrgr_app.services.reading import open_case, save_report
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db.records import Status


def open_and_do(desk, study_id, act):
    """`act` runs the moment that the study opens, so before its draft can arrive."""
    desk.session.opened.connect(act)
    desk.session.open(study_id)
    desk.wait_for_study(study_id)
    desk.session.opened.disconnect(act)


def test_a_draft_appears_by_itself_and_leaves_the_study_unread(desk, workspace):
    assert "Study 1 has 1 views." in desk.findings
    assert desk.panel.draft_status.text() == "Drafted by the model"
    desk.close()
    case = open_case(workspace, 1)
    assert (case.study.status, case.offer.draft.model) == (Status.UNREAD, "scripted-1")


def test_a_late_draft_leaves_typed_text_and_can_be_added_below(desk):
    open_and_do(desk, 2, lambda: desk.type("Mine."))
    desk.wait_for_draft()
    assert desk.findings == "Mine."
    assert "A draft is ready" in desk.notices()

    desk.window.commands["insert_draft"].trigger()
    assert desk.findings.startswith("Mine.\nThe heart is normal in size. Study 2")
    desk.form.findings.undo()
    assert desk.findings == "Mine."


def test_a_late_draft_leaves_a_composition(desk):
    compose = QInputMethodEvent("jie", [])
    open_and_do(desk, 2, lambda: QApplication.sendEvent(desk.form.findings, compose))
    desk.wait_for_draft()
    assert (desk.findings, desk.form.findings.composition()) == ("", "jie")


def test_typing_an_impression_does_not_keep_the_draft_out(desk):
    open_and_do(desk, 2, lambda: desk.type("Normal.", desk.form.impression))
    desk.wait_for_draft()
    assert "Study 2" in desk.findings
    assert desk.form.impression.toPlainText() == "Normal."


def test_a_draft_never_lands_on_the_next_patient(desk, add_study):
    add_study(3)
    seen = []
    desk.form.findings.textChanged.connect(
        lambda: seen.append((desk.session.case.study.id, desk.findings))
    )

    def move_on():
        if desk.session.case.study.id == 2:
            desk.session.open(3)

    desk.session.opened.connect(move_on)
    desk.session.open(2)
    desk.wait_for_study(3)
    desk.wait_for_draft()
    assert "Study 3" in desk.findings
    assert all(f"Study {study}" in text for study, text in seen if text)


def test_an_untouched_draft_is_redone_when_a_view_arrives(desk, add_study):
    add_study(1, seed=1, ViewPosition="LL")
    desk.window.jobs.events.look_for_changes()
    desk.wait(lambda: "has 2 views" in desk.findings)
    assert "A view arrived" not in desk.notices()


def test_an_edited_draft_is_kept_and_flagged_when_a_view_arrives(desk, add_study):
    desk.type(" Mine.")
    edited = desk.findings
    add_study(1, seed=1, ViewPosition="LL")
    desk.window.jobs.events.look_for_changes()
    desk.wait(lambda: "A view arrived after this report was begun" in desk.notices())
    desk.wait_for_draft()
    assert desk.findings == edited


def test_a_declined_draft_says_why_and_the_report_can_be_written(add_study, open_desk, workspace):
    add_study(1)
    desk = open_desk("decline")
    desk.wait_for_draft()
    assert (desk.findings, desk.notices()) == ("", "This is not a chest radiograph.")
    assert desk.panel.draft_status.text() == "The model offers no draft"
    desk.type("A knee.")
    desk.sign()
    assert open_case(workspace, 1).report.findings.text == "A knee."


def test_a_model_that_keeps_dying_leaves_the_report_editable(add_study, open_desk):
    add_study(1)
    desk = open_desk("crash")
    desk.wait_for_draft()
    assert "No draft. The model stopped" in desk.notices()
    desk.type("Clear.")
    assert desk.findings == "Clear."


def test_a_saved_technique_survives_opening_with_prefetched_images(desk, workspace):
    saved = Report(findings=SourcedText.typed("Mine."), technique="Supine, by hand.")
    desk.wait(lambda: desk.reading.images.prefetch.held)
    shown = []
    desk.session.opened.connect(lambda: shown.append(desk.reading.images.is_complete))
    save_report(workspace, open_case(workspace, 2).study, saved, None)
    desk.session.open(2)
    desk.wait_for_study(2)
    assert (shown, desk.form.technique.toPlainText()) == ([True], saved.technique)
