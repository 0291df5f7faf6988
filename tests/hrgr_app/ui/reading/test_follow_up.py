import pytest
from PySide6.QtWidgets import QApplication

from hrgr_app.services.corrections import plan_move
from hrgr_app.services.layouts import change_layouts
from hrgr_app.services.reading import open_case, save_report, sign_addendum, sign_report
from hrgr_app.services.users import choose_user
from hrgr_app.ui.editor.follow_up import DevicePicker
from hrgr_app.ui.editor.marks import Mark, marked_ranges
from hrgr_core.drafts import Draft, DraftSentence, Guess, Source
from hrgr_core.errors import HrgrError
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Report
from hrgr_db.records import Identity
from tests.support.report_driver import ask_to_sign, offer, press

DEVICES = (
    "The endotracheal tube ends 4 cm above the carina. An enteric tube ends in the stomach. "
    "A new right internal jugular line ends in the superior vena cava."
)
NAMELESS = {"PatientName": "", "PatientBirthDate": ""}
SOME_DEVICE = "A tube, catheter or implanted device projects over the chest."


@pytest.fixture
def series(add_study, workspace, open_gui):
    """Opens a patient's last film. Each earlier one is a day older, with the given findings."""

    def open_(*earlier, is_signed=True, attributes=()):
        reader, last = choose_user(workspace, "Reader One"), len(earlier) + 1
        for number in range(1, last + 1):
            same = {"PatientID": "ICU", "PatientName": "Doe^Jo", "StudyDate": f"2024030{number}"}
            add_study(number, seed=number, **same | dict(attributes).get(number, {}))
        for number, findings in enumerate(earlier, 1):
            store = sign_report if is_signed else save_report
            report = Report(findings=SourcedText.typed(findings))
            store(workspace, open_case(workspace, number).study, report, reader)
        texts = ("The heart is normal in size.", SOME_DEVICE, "No pneumothorax.")
        sentences = tuple(DraftSentence(each, Source.GENERATED) for each in texts)
        offer(workspace, Draft("scripted-1", sentences, likely=("device",)), last)
        gui = open_gui()
        gui.wait_for_draft()
        visit(gui, last)
        return gui

    return open_


def visit(gui, study_id):
    gui.session.open(study_id)
    gui.wait_for_study(study_id)
    gui.wait_for_draft()
    gui.wait(lambda: gui.reading.priors.study_id == study_id and gui.reading.priors.is_settled)
    gui.form.findings.setFocus()


def unconfirmed(gui):
    ranges = marked_ranges(gui.document.drafts, gui.document.findings)
    return [gui.findings[each.start : each.end] for each in ranges if Mark.CARRIED in each.marks]


@pytest.mark.parametrize(
    ("marks", "count"), [(["Alt+1", "Alt+1", "Alt+1"], 6), (["Shift+F3"], 4)], ids=["each", "all"]
)
def test_an_unchanged_film_with_three_devices_takes_at_most_six_keys(
    series, workspace, marks, count
):
    gui = series(f"{DEVICES} No pneumothorax.")
    keys = ["F3", *marks, "Ctrl+I", "Ctrl+Return"]
    press(*keys[:-1])
    gui.wait(lambda: gui.reading.signing.is_armed)
    with gui.qtbot.waitSignal(gui.reading.signing.signed):
        press(keys[-1])
        assert not gui.panel.confirmation.isVisible(), gui.panel.confirmation.problems

    case = open_case(workspace, 2)
    assert len(keys) == count
    assert case.signature
    assert case.report.impression
    assert case.report.comparison == "Chest radiograph of 2024-03-01."
    assert case.report.findings.text == (
        "The heart is normal in size. No pneumothorax. "
        "The endotracheal tube ends above the carina, unchanged. "
        "An enteric tube ends in the stomach, unchanged. "
        "A right internal jugular line ends in the superior vena cava, unchanged."
    )


def test_carried_text_stays_marked_and_unsignable_after_undo_and_reopening(series, workspace):
    gui = series(DEVICES)
    press("F3", "Alt+1", "Alt+1", "Ctrl+Z")
    waiting = unconfirmed(gui)
    assert len(waiting) == 2
    visit(gui, 1)
    assert not gui.panel.follow_up.isVisible()
    visit(gui, 2)

    assert unconfirmed(gui) == waiting
    assert gui.panel.follow_up.isVisible()
    assert ask_to_sign(gui).count("unfilled_field") == 2
    case, reader = open_case(workspace, 2), choose_user(workspace, "Reader One")
    with pytest.raises(HrgrError, match="carried from the prior"):
        sign_report(workspace, case.study, case.report, reader)
    moved = plan_move(workspace, 2, Identity("OTHER", name="Roe, Al")).carried_over(case.report)
    assert moved.findings.text == "The heart is normal in size. No pneumothorax."

    press("Escape", "Shift+F3", "Ctrl+I")
    sign_addendum(workspace, 1, "The line is on the left.", reader)
    gui.session.refresh()
    gui.wait(lambda: gui.reading.priors.reports[0].addenda and gui.reading.priors.is_settled)
    assert ask_to_sign(gui) == ["no_prior"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"is_signed": False}, "no report that was signed"),
        ({"attributes": {1: {"PatientName": "Roe^Al"}}}, "no earlier chest film"),
        ({"attributes": {1: NAMELESS, 2: NAMELESS}}, "Only a patient ID"),
    ],
)
def test_nothing_is_carried_from_a_doubtful_prior(series, options, reason):
    gui = series(DEVICES, **options)
    before = gui.findings
    press("F3")
    assert gui.findings == before
    assert reason in gui.notices()


def test_the_latest_chest_film_hangs_and_only_what_was_shown_is_cited(series):
    others = {3: {"BodyPartExamined": "HAND"}, 4: {"StudyDescription": "XR knee"}}
    gui = series("Old.", DEVICES, "A hand.", "A knee.", attributes=others)
    assert gui.reading.priors.beside.study.id == 2
    assert gui.form.comparison.toPlainText() == "Chest radiograph of 2024-03-02."
    gui.reading.viewer.panel.perform("older")
    gui.wait(lambda: "2024-03-02 and 2024-03-01" in gui.form.comparison.toPlainText())

    gui.window.commands["hang_prior"].trigger()
    visit(gui, 1)
    visit(gui, 5)
    assert gui.reading.priors.beside is None
    assert gui.form.comparison.toPlainText() == "None."
    press("F3")
    gui.wait(lambda: unconfirmed(gui))
    assert gui.form.comparison.toPlainText() == "Chest radiograph of 2024-03-02."


def test_the_picker_names_the_device_and_a_bad_position_is_critical(series):
    gui = series()
    assert "Which line or tube?" in gui.notices()
    press("Ctrl+T")
    picker = gui.window.findChild(DevicePicker)
    picker.activateWindow()
    gui.wait(lambda: QApplication.focusWidget() is picker.devices)
    press("3", "Return")
    assert picker.sides.hasFocus()  # No side is taken for granted.
    press("2", "5")
    gui.activate()

    assert SOME_DEVICE not in gui.findings
    assert "Which line" not in gui.notices()
    assert "right central venous catheter is malpositioned" in gui.findings
    assert gui.form.communication.isVisible()
    assert "critical_not_communicated" in ask_to_sign(gui)


def test_typing_at_the_top_of_a_headed_draft_leaves_the_first_heading_its_line(series, workspace):
    change_layouts(workspace, None, lambda layouts: layouts.using("Headed"))
    gui = series()
    gui.qtbot.keyClicks(gui.form.findings, "Rotated film.")
    assert gui.findings.splitlines()[:2] == ["Rotated film.", f"LINES AND TUBES: {SOME_DEVICE}"]


def test_one_key_says_that_there_are_no_lines_or_tubes(add_study, workspace, open_gui):
    change_layouts(workspace, None, lambda layouts: layouts.using("Headed"))
    add_study(1)
    aorta = DraftSentence(
        "Tortuous aorta.", Source.GENERATED, guesses=(Guess(0, 0, ("mild", "marked")),)
    )
    offer(workspace, Draft("scripted-1", (aorta,), described=("aorta",)), 1)
    gui = open_gui()
    gui.wait_for_draft()
    gui.form.findings.setFocus()
    assert gui.findings.startswith("LINES AND TUBES: […]\n")
    press("Tab", "1")
    assert gui.findings.startswith("LINES AND TUBES: None.\n")
    press("1")
    assert "HEART AND MEDIASTINUM: Mild tortuous aorta." in gui.findings
