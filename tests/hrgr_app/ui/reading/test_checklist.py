import pytest
from PySide6.QtTest import QTest

from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.ui.editor.checklist import Checklist, ChecklistItem
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.templates.editing import LibraryEditor
from tests.support.report_driver import (
    ask_to_sign,
    checklist_lines,
    click_finding,
    press,
    tick,
    ticked,
    write,
)


def wait_for_model(gui):
    gui.wait(lambda: gui.window.jobs.model.state is ModelState.READY)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("pneumot ", ["Pneumothorax"]),
        ("eff ", ["Pleural effusion"]),
        ("pleural th ", ["Pleural thickening"]),
        ("eff fr ", ["Pleural effusion", "Free air"]),
        ("pneumonia ", []),
    ],
)
def test_typing_a_word_and_a_space_ticks_that_finding_and_no_other(qtbot, theme, typed, expected):
    checklist, toggled = Checklist(), []
    qtbot.addWidget(checklist)
    titles = ("Pneumothorax", "Free air", "Pleural effusion", "Pleural thickening")
    checklist.show_groups([("Findings", [ChecklistItem(title, title) for title in titles])])
    checklist.toggled.connect(lambda entry, _: toggled.append(entry.key))
    QTest.keyClicks(checklist, typed)
    assert toggled == expected


def test_ticks_redraft_around_typed_text_and_are_signed_with_the_report(effusion_gui, workspace):
    gui = effusion_gui
    assert checklist_lines(gui)[:5] == [
        "Assessed by the model",
        "Pleural effusion 72%",
        "Cardiomegaly <1%",
        "Not assessed: look for these yourself",
        "Pneumothorax",
    ]
    assert ticked(gui) == {"effusion"}
    wait_for_model(gui)

    click_finding(gui, "cardiomegaly")
    gui.type(" Typed meanwhile.")
    assert gui.reading.checklist.is_waiting
    tick(gui, "effusion")
    assert gui.findings == "There is cardiomegaly. No pneumothorax. Typed meanwhile."

    before = gui.document.report()
    tick(gui, "scoliosis")
    assert ticked(gui) == {"cardiomegaly", "scoliosis"}
    press("Escape", "Ctrl+Z")
    assert (gui.document.report(), ticked(gui)) == (before, {"cardiomegaly"})

    gui.sign()
    case = open_case(workspace, 1)
    assert case.report.ticks == {"cardiomegaly": True, "effusion": False}
    assert [draft.described for draft in case.redrafts.values()] == [("cardiomegaly",)]
    assert gui.document.report().ticks == {}


def test_the_keyboard_names_a_chips_finding_and_goes_on_to_its_field(effusion_gui):
    gui, in_focus = effusion_gui, []
    gui.panel.findings_in_focus.connect(in_focus.append)
    press("Ctrl+L")
    write("eff")
    assert in_focus[-1] == ("effusion",)
    press("Escape", "1")
    assert "There is a left pleural effusion." in gui.findings


def test_a_tick_on_its_way_lands_on_its_own_patient_before_the_next_opens(gui, workspace):
    click_finding(gui, "cardiomegaly")
    assert gui.reading.checklist.is_waiting
    gui.session.open(2)
    gui.wait_for_study(2)
    gui.wait_for_draft()
    left = open_case(workspace, 1).report
    assert stated_findings(left.findings.text, gui.document.language) == {"cardiomegaly"}
    assert (ticked(gui), gui.document.has_untouched_findings()) == (set(), True)

    click_finding(gui, "pneumothorax")
    assert ask_to_sign(gui)[0] in ("unfilled_field", "critical_not_communicated")
    assert "No pneumothorax" not in gui.findings


def test_without_a_model_a_tick_still_writes_and_names_the_sentence_that_it_left(
    add_study, open_gui
):
    add_study(1)
    gui = open_gui("fail_to_load")
    gui.wait_for_draft()
    gui.type("No effusion.")
    tick(gui, "effusion")
    assert gui.findings.startswith("No effusion. ")
    assert ticked(gui) == {"effusion"}
    assert "your own sentence says otherwise, and was left: “No effusion.”" in gui.notices()


def test_a_new_template_is_in_the_checklist_at_once(gui):
    gui.type(" Mine.")
    store = gui.window.templates
    editor = LibraryEditor(store.curation.library)
    editor.create("There is an azygos fissure.")
    store.commit(store.curation.library, editor.finish("Create"), lambda failure: None)
    gui.wait(lambda: "There is an azygos fissure." in checklist_lines(gui))
    key = next(e.key for e in gui.panel.checklist.chips if e and "azygos" in e.title)
    tick(gui, key)
    assert "There is an azygos fissure." in gui.findings
    tick(gui, key)
    assert "azygos" not in gui.findings


def test_reading_first_shows_nothing_of_the_model_until_asked(effusion_gui):
    gui, in_focus = effusion_gui, []
    gui.panel.findings_in_focus.connect(in_focus.append)
    gui.window.jobs.settings.set(READ_FIRST, True)
    press("Ctrl+L")
    write("cardio ")
    own = gui.findings
    assert ticked(gui) == {"cardiomegaly"}
    assert not any("%" in line for line in checklist_lines(gui))
    assert not any(in_focus)

    press("Ctrl+D")
    assert (gui.findings, "Pleural effusion 72%" in checklist_lines(gui)) == (own, True)
    press("Ctrl+D")
    added = "There is a [right|left|bilateral] pleural effusion. No pneumothorax."
    assert gui.findings == f"{own}\n{added}"

    gui.session.open(2)
    gui.wait_for_study(2)
    gui.wait_for_draft()
    assert gui.findings == ""
    press("Ctrl+D")
    assert "Study 2" in gui.findings
