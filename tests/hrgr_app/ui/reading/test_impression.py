"""The impression in the window, and the keys that a study takes from opening to signed."""

import pytest
from PySide6.QtWidgets import QMenu

from hrgr_app.services.reading import open_case
from hrgr_app.services.recommendations import peek_at_recommendations
from hrgr_app.ui.reading.impression import RecommendationsDialog
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.reports.recommendations import Recommendation
from tests.support.drafts import asking_draft, draft_of
from tests.support.report_driver import ask_to_sign, offer, press, write

NORMAL = "No acute cardiopulmonary abnormality."
NORMAL_DRAFT = draft_of("heart", "clear", "no-fluid", "no-air")


@pytest.fixture
def open_with(add_study, open_gui, workspace):
    def open_(draft):
        add_study(1, ViewPosition="PA")
        add_study(2)
        offer(workspace, draft)
        gui = open_gui()
        gui.wait_for_draft()
        gui.wait(lambda: gui.reading.signing.is_armed)
        return gui

    return open_


def test_a_normal_study_is_signed_with_its_impression_within_two_keys(open_with, workspace):
    gui, keys = open_with(NORMAL_DRAFT), ["Ctrl+Return"]
    assert gui.form.impression.placeholderText().startswith(NORMAL)
    press(*keys)
    gui.wait_for_study(2)
    case = open_case(workspace, 1)
    assert (case.signature.signer, case.report.impression) == ("Reader One", NORMAL)
    assert len(keys) <= 2


def test_an_answered_question_needs_the_impression_asked_for_and_seen(open_with, workspace):
    gui = open_with(asking_draft())
    press("F8", "F8")
    assert gui.form.impression.placeholderText() == ""
    assert ask_to_sign(gui) == ["empty_impression"]
    press("Return")
    assert (gui.form.impression.toPlainText(), gui.session.is_busy) == (NORMAL, False)
    assert open_case(workspace, 1).signature is None


def test_a_missed_pneumothorax_takes_at_most_ten_keys_before_the_call(open_with, workspace):
    gui = open_with(NORMAL_DRAFT)
    keys = ["Ctrl+L", "P", "N", "Space", "Escape", "1", "2", "Ctrl+I", "Ctrl+Return", "Return"]
    press(*keys)
    assert len(keys) <= 10
    assert gui.form.communication.person.hasFocus()
    write("Dr. Lee, by phone")
    gui.sign()
    case = open_case(workspace, 1)
    report = case.report
    assert case.critical.open == ()
    assert "There is a small right pneumothorax." in report.findings.text
    assert "No pneumothorax" not in report.findings.text
    assert (report.impression, case.critical.calls[0].call.person) == (
        "Small right pneumothorax.",
        "Dr. Lee, by phone",
    )


def test_a_sites_recommendation_is_offered_and_added_only_when_chosen(open_with, workspace):
    gui = open_with(NORMAL_DRAFT)
    gui.reading.impression.edit_recommendations()
    dialog = gui.window.findChild(RecommendationsDialog)
    dialog.add_button.click()
    subject, wording = dialog.rows[-1]
    subject.setCurrentIndex(subject.findData("granuloma"))
    wording.setText("Refer to the [chest|lung] clinic & recheck.")
    dialog.accept()
    gui.activate()
    assert gui.form.recommend_button.isHidden()

    gui.type(" New granuloma.")
    gui.wait(gui.form.recommend_button.isVisible)
    assert (gui.form.impression.toPlainText(), gui.form.impression.placeholderText()) == ("", "")
    press("Ctrl+Shift+I")
    gui.qtbot.keyClick(gui.panel.findChild(QMenu, "recommendations"), "1")
    gui.activate()
    press("2")
    assert gui.form.impression.toPlainText() == (
        "New granuloma.\nRefer to the lung clinic & recheck."
    )
    gui.wait(gui.form.recommend_button.isHidden)
    gui.wait_for_database()
    assert peek_at_recommendations(workspace.folder, gui.document.language)[-1] == Recommendation(
        "granuloma", "Refer to the [chest|lung] clinic & recheck."
    )


def test_an_annotation_on_the_other_side_is_raised(open_with):
    gui, sentence = open_with(NORMAL_DRAFT), "There is a left rib fracture."
    gui.type(f" {sentence}")
    press("Ctrl+I")
    box = Annotation(gui.session.case.images[0].id, AnnotationKind.BOX, ((2, 2), (9, 9)))
    annotations = gui.reading.viewer.panel.grid.annotations
    annotations.add(box)
    annotations.link(box.uid, sentence, "")
    assert ask_to_sign(gui) == ["side"]
    assert "on the patient's right" in gui.panel.confirmation.problems[0].message
