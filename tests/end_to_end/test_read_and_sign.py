"""The real window, the real model process and a real film."""

import os
import signal

import pytest
from PySide6.QtCore import Qt

from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.export.report_dialogs import ExportOptionsDialog
from hrgr_core.imaging.sample import sample_study
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.reports.provenance import TYPED, Fate
from hrgr_core.reports.questions import draft_with_questions
from hrgr_db.records import Status
from tests.support.drafts import fates_of
from tests.support.export_window import copied, run, save_as, shown
from tests.support.report_driver import (
    acknowledge_all,
    answer_every_question,
    press,
    tick,
    ticked,
    write,
)
from tests.support.window import WindowDriver, select


@pytest.fixture
def launch(qtbot, qapp, tmp_path):
    apply_theme(qapp)
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)  # No test can work those.
    launched = []

    def start(*paths):
        workspace = Workspace(tmp_path / "workspace")
        choose_user(workspace, "Reader One")
        launched.append((WindowDriver(qtbot, workspace, paths), workspace))
        return launched[-1][0]

    yield start
    for gui, workspace in launched:
        gui.abandon()
        workspace.close()


def fill_fields(gui):
    """Whichever the model's draft has: the first choice, or no measurement."""
    answer_every_question(gui)
    while fields := fields_in(gui.findings):
        press("Ctrl+Home", "Tab")
        press(*(["1"] if fields[0].choices else ["Down", "Return"]))
        assert len(fields_in(gui.findings)) == len(fields) - 1


def sign_in_spite_of_problems(gui):
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Ctrl+Return")
    if gui.panel.confirmation.isVisible():
        acknowledge_all(gui)
    gui.wait(lambda: gui.session.case.signature)


def test_a_corrected_report_is_signed_kept_and_exported(launch, qtbot, tmp_path):
    gui = launch(sample_study())
    gui.wait_for_draft()
    offered = gui.document.draft.draft
    assert offered.model == gui.window.jobs.model.version
    index, template = next(
        (index, sentence)
        for index, sentence in enumerate(offered.sentences)
        if sentence.template and not sentence.guesses
    )
    fill_fields(gui)

    select(gui.form.findings, template.text)
    cursor = gui.form.findings.textCursor()
    cursor.setPosition(cursor.selectionEnd() - 1)
    gui.form.findings.setTextCursor(cursor)
    qtbot.keyClicks(gui.form.findings, " on this film")
    gui.type("No acute disease.", gui.form.impression)
    on_screen = gui.document.report()
    sign_in_spite_of_problems(gui)
    gui.close()

    gui = launch()
    gui.wait(lambda: gui.window.worklist.model.entry(0))
    gui.session.open(gui.window.worklist.model.entry(0).study.id)
    gui.wait_for_draft()
    case, findings = gui.session.case, gui.form.findings.sourced_text()
    assert (case.study.status, case.signature.signer) == (Status.SIGNED, "Reader One")
    assert (gui.document.report(), case.draft.draft) == (on_screen, offered)
    assert [text for text, origin in findings.pieces() if origin == TYPED] == [" on this film"]
    remains = [(text, o.template) for text, o in findings.pieces() if o.sentence == index]
    assert remains == [(template.text[:-1], template.template), (".", template.template)]
    fates = fates_of(offered, findings)
    assert (fates.pop(index), set(fates) - {Fate.KEPT}) == (Fate.EDITED, set())
    assert gui.form.findings.isReadOnly()

    assert all(each in copied(gui) for each in (" on this film", "Reader One"))
    run(gui, "export_report")
    shown(gui, ExportOptionsDialog).button.click()
    save_as(gui, tmp_path / "报告 1.pdf")
    assert (tmp_path / "报告 1.pdf").read_bytes().startswith(b"%PDF")


def test_when_the_model_dies_the_report_stays_editable_and_the_draft_still_comes(launch):
    gui = launch(sample_study())
    model = gui.window.jobs.model
    killed = []

    def kill_once():
        if gui.reading.drafting.is_waiting and not killed:
            killed.append(model.process_id)
            os.kill(model.process_id, signal.SIGTERM)

    gui.session.opened.connect(kill_once)
    gui.wait(lambda: model.state is ModelState.RESTARTING)
    gui.type("Typed meanwhile.", gui.form.impression)
    gui.wait_for_draft()
    assert model.process_id not in (0, *killed)
    assert gui.findings == draft_with_questions(gui.document.draft.draft).text != ""
    assert gui.form.impression.toPlainText() == "Typed meanwhile."


def test_with_the_real_model_each_tick_is_described_and_the_keyboard_alone_signs(launch):
    gui = launch(sample_study())
    gui.wait_for_draft()
    gui.type(" This remark is mine.")
    for finding in FINDINGS[:12]:
        for _ in range(2):
            expected = ticked(gui) ^ {finding}
            tick(gui, finding)
            assert ticked(gui) == expected
            assert "This remark is mine." in gui.findings
            problems = check_report(gui.document.report().sections, gui.document.language)
            assert ProblemKind.CONTRADICTION not in [problem.kind for problem in problems]
    assert gui.document.redrafts

    wanted = not ticked(gui) & {"effusion"}
    press("Escape", "Ctrl+L")
    write("effusion ")
    gui.wait(lambda: not gui.reading.checklist.is_waiting)
    press("Escape")
    fill_fields(gui)
    press("Ctrl+I")
    sign_in_spite_of_problems(gui)
    assert gui.session.case.report.ticks["effusion"] == wanted
    assert gui.session.case.report.impression
