import pytest
from PySide6.QtGui import QTextCharFormat

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.history import HistoryEventKind, report_history
from hrgr_app.services.reading import open_case
from hrgr_app.ui.reading.writing import NORMAL_REPORT, NormalReportDialog
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import NormalReport
from tests.support.drafts import draft_of
from tests.support.report_driver import (
    acknowledge_all,
    ask_to_sign,
    give_impression,
    lit,
    offer,
    press,
    tick,
    write,
)
from tests.support.window import select

MY_NORMAL = NormalReport("Heart size is normal.\nNo effusion. No pneumothorax.", "Normal chest.")


def contradict(gui, text):
    """Type a finding, and bring back the drafted denial that it takes out."""
    gui.type(text)
    gui.form.findings.undo()


def test_each_check_points_at_its_sentence_and_enter_passes_none(effusion_gui, workspace):
    gui, findings = effusion_gui, effusion_gui.form.findings
    assert ask_to_sign(gui) == ["unfilled_field"]
    press("Shift+Return")
    assert not gui.session.is_busy
    press("Return", "Return")
    assert "a right pleural effusion" in gui.findings

    contradict(gui, " Cardiomegaly.")
    gui.type(" The scar is unchanged. Her ribs are intact.")
    gui.type("Left pleural effusion. Small pneumoperitoneum.", gui.form.impression)
    kinds = ask_to_sign(gui)
    pointed = {}
    for kind in kinds:
        pointed[kind] = {*lit(findings), *lit(gui.form.impression)}
        press("Down")
    assert pointed == {
        "contradiction": {"The heart is normal in size.", "Cardiomegaly."},
        "side": {"There is a right pleural effusion.", "Left pleural effusion."},
        "critical_not_communicated": {"Small pneumoperitoneum."},
        "sex": {"Her ribs are intact."},
        "no_prior": {"The scar is unchanged."},
    }
    press("Return")
    assert (findings.textCursor().selectedText(), lit(findings)) == (gui.findings[:28], [])

    ask_to_sign(gui)
    press(*["Down"] * kinds.index("critical_not_communicated"), "Return")
    write("Dr. Lee")
    press("Return")
    gui.wait(lambda: not gui.form.communication.is_asking)
    assert "critical_not_communicated" not in ask_to_sign(gui)
    assert open_case(workspace, 1).signature is None
    acknowledge_all(gui)
    gui.wait_for_study(2)
    case = open_case(workspace, 1)
    assert ([each.call.person for each in case.critical.calls], case.critical.open) == (
        ["Dr. Lee"],
        (),
    )
    assert not gui.form.communication.isVisible()


def test_a_normal_study_takes_an_impression_and_the_signing_key(gui, workspace):
    press("Ctrl+I")
    assert gui.form.impression.toPlainText()
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Ctrl+Return")
    gui.wait_for_study(2)
    assert open_case(workspace, 1).signature.signer == "Reader One"


def test_each_problem_is_acknowledged_by_itself_and_recorded(gui, workspace):
    give_impression(gui)
    contradict(gui, " Large left pneumothorax.")
    gui.type("See above.", gui.form.impression)
    assert ask_to_sign(gui) == ["contradiction", "critical_not_communicated"]
    press("Shift+Return", "Up", "Shift+Return")
    assert not gui.session.is_busy
    assert lit(gui.form.findings) == ["Large left pneumothorax."]
    press("Shift+Return")
    gui.wait_for_study(2)
    trail = [(e.act.value, e.reader, e.detail) for e in audit_trail(workspace, 1)]
    assert [each for each in trail if each[0] in ("acknowledged", "signed")] == [
        ("acknowledged", "Reader One", "problem=contradiction finding=pneumothorax"),
        ("acknowledged", "Reader One", "problem=critical_not_communicated finding=pneumothorax"),
        ("signed", "Reader One", ""),
    ]
    events = [e for e in report_history(workspace, 1) if e.kind is HistoryEventKind.ACKNOWLEDGED]
    assert events[0].parts == {"problem": "A contradiction (Pneumothorax)"}


def test_a_macros_placeholders_block_signing_but_the_referrers_brackets_do_not(add_study, open_gui):
    add_study(1, ReasonForStudy="Cough [R05] ***")
    gui = open_gui()
    gui.wait_for_draft()
    assert gui.form.indication.toPlainText() == "Cough [R05] ***"
    gui.type(" The [Right/Left] hilum is [ ]. The trachea is ***.")
    assert ask_to_sign(gui) == ["unfilled_field"] * 3
    acknowledge_all(gui)
    press("Return", "2")
    write("normal")
    press("Tab")
    write("midline")
    assert gui.findings.endswith(" The Right hilum is normal. The trachea is midline.")
    gui.sign()


def test_my_normal_report_is_asked_for_once_and_cannot_bury_a_likely_finding(effusion_gui):
    gui = effusion_gui
    drafted = gui.findings
    press("Ctrl+Shift+N")
    dialog = gui.window.findChild(NormalReportDialog)
    dialog.findings.setPlainText(MY_NORMAL.findings)
    dialog.impression.setPlainText(MY_NORMAL.impression)
    dialog.accept()
    gui.activate()
    assert NormalReport(gui.findings, gui.form.impression.toPlainText()) == MY_NORMAL
    assert gui.window.jobs.settings.get(NORMAL_REPORT) == MY_NORMAL
    assert ask_to_sign(gui) == ["likely_denied"]
    press("Escape", "Ctrl+Z")
    assert gui.findings == drafted


def test_my_normal_report_never_takes_away_or_denies_a_ticked_finding(gui):
    gui.window.jobs.settings.set(NORMAL_REPORT, MY_NORMAL)
    tick(gui, "cardiomegaly")
    gui.form.normal_button.click()
    assert gui.findings == "There is cardiomegaly. No effusion. No pneumothorax."
    assert gui.form.impression.toPlainText() == ""


def test_the_impression_key_keeps_own_words_and_its_outdated_result_is_caught(effusion_gui):
    gui, impression = effusion_gui, effusion_gui.form.impression
    press("Ctrl+I")
    assert impression.toPlainText() == ""
    write("1")
    gui.type("Follow up.", impression)
    press("Ctrl+I")
    assert impression.toPlainText().lower() == "left pleural effusion.\nfollow up."

    gui.type(" There is a right lung nodule.")
    assert ask_to_sign(gui) == ["omission", "contradiction"]
    assert "findings have changed" in gui.panel.confirmation.problems[1].message
    press("Return", "Ctrl+I")
    assert impression.toPlainText().lower().split("\n") == [
        "1. left pleural effusion.",
        "2. right lung nodule.",
        "follow up.",
    ]
    gui.sign()


def test_a_likely_finding_that_arrives_during_the_question_is_raised(effusion_gui, monkeypatch):
    gui = effusion_gui
    give_impression(gui)
    select(gui.form.findings, "a [right|left|bilateral]")
    write("no")
    gui.type(" The scar is unchanged.")
    with monkeypatch.context() as not_yet:
        not_yet.setattr(type(gui.document), "latest_draft", None)
        assert ask_to_sign(gui) == ["no_prior"]
    press("Shift+Return")
    assert not gui.session.is_busy
    assert [problem.kind for problem in gui.panel.confirmation.problems] == [
        "likely_denied",
        "no_prior",
    ]


def test_an_outdated_impression_is_caught_after_the_study_was_left(gui):
    press("Ctrl+I")
    gui.type(" There is mild atelectasis.")
    for study_id in (2, 1):
        gui.session.open(study_id)
        gui.wait_for_study(study_id)
    assert ask_to_sign(gui) == ["contradiction"]
    assert "findings have changed" in gui.panel.confirmation.problems[0].message


def waved(editor):
    text, wave = editor.toPlainText(), QTextCharFormat.UnderlineStyle.WaveUnderline
    runs = editor.document().firstBlock().layout().formats()
    return [text[r.start : r.start + r.length] for r in runs if r.format.underlineStyle() == wave]


def test_a_denial_is_marked_as_soon_as_its_finding_is_typed(gui):
    gui.type(" Small left pneumothorax")
    assert waved(gui.form.findings) == ["No pneumothorax."]
    assert gui.form.legend.contradiction.isVisible()
    assert "Pneumothorax is denied" in gui.form.legend.contradiction.text()
    select(gui.form.findings, " No pneumothorax.")
    press("Delete")
    assert (waved(gui.form.findings), gui.form.legend.contradiction.isVisible()) == ([], False)


@pytest.mark.parametrize(("lost", "kind"), [(1, "view_not_shown"), (2, "draft_without_view")])
def test_a_stored_draft_is_not_signed_as_if_its_views_were_seen(
    add_study, open_gui, workspace, lost, kind
):
    add_study(1)
    add_study(1, seed=1, ViewPosition="LL")
    offer(workspace, draft_of("heart", "clear"))
    for image in open_case(workspace, 1).images[:lost]:
        workspace.image_file(image).unlink()
    gui = open_gui()
    gui.wait_for_draft()
    assert "A view is missing" in gui.notices()
    give_impression(gui)
    assert ask_to_sign(gui) == [kind]
    press("Shift+Return")
    assert gui.session.is_busy == (lost == 1)
    if lost == 2:
        press("Return")
        write("The images cannot be opened.")
        assert ask_to_sign(gui) == ["view_not_shown"]
        press("Shift+Return")
    gui.wait(lambda: gui.session.case.signature)


def test_importing_a_lost_view_again_puts_it_up(add_study, open_gui, workspace, tmp_path):
    add_study(1)
    workspace.image_file(open_case(workspace, 1).images[0]).unlink()
    gui = open_gui()
    gui.wait_for_draft()
    assert "A view is missing" in gui.notices()
    gui.window.importer.start([tmp_path / "1-0.dcm"])
    gui.wait(lambda: gui.reading.images.radiographs)
    assert "A view is missing" not in gui.notices()


def test_a_new_question_lights_up_nothing_for_the_last_ones_problems(gui):
    drafted = gui.findings
    contradict(gui, " The scar is unchanged. Cardiomegaly.")
    assert ask_to_sign(gui)[-2:] == ["no_prior", "empty_impression"]
    press("Escape")
    gui.form.findings.replace(len(drafted), len(gui.findings), SourcedText.typed(" No mass."))
    gui.type("[ ]", gui.form.impression)
    assert (ask_to_sign(gui), lit(gui.form.findings)) == (["unfilled_field"], [])
