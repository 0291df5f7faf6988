"""The real window, the real model process and a real film."""

import os
import signal

import pytest

from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_core.imaging.sample import sample_study
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.fields import fields_in
from hrgr_core.reports.problems import ProblemKind
from hrgr_core.reports.provenance import TYPED, Fate
from hrgr_core.reports.questions import draft_with_questions
from hrgr_db.records import Status
from tests.support.drafts import fates_of
from tests.support.report_desk import (
    acknowledge_all,
    answer_every_question,
    press,
    tick,
    ticked,
    write,
)
from tests.support.window import Desk, select


@pytest.fixture
def launch(qtbot, qapp, tmp_path):
    apply_theme(qapp)
    launched = []

    def start(*paths):
        workspace = Workspace(tmp_path / "workspace")
        choose_user(workspace, "Reader One")
        launched.append((Desk(qtbot, workspace, paths), workspace))
        return launched[-1][0]

    yield start
    for desk, workspace in launched:
        desk.abandon()
        workspace.close()


def fill_fields(desk):
    """Whichever the model's draft has: the first choice, or no measurement."""
    answer_every_question(desk)
    while fields := fields_in(desk.findings):
        press("Ctrl+Home", "Tab")
        press(*(["1"] if fields[0].choices else ["Down", "Return"]))
        assert len(fields_in(desk.findings)) == len(fields) - 1


def sign_in_spite_of_problems(desk):
    desk.wait(lambda: desk.reading.signing.is_armed)
    press("Ctrl+Return")
    if desk.panel.confirmation.isVisible():
        acknowledge_all(desk)
    desk.wait(lambda: desk.session.case.signature)


def test_a_corrected_and_signed_report_survives_a_restart(launch, qtbot):
    desk = launch(sample_study())
    desk.wait_for_draft()
    offered = desk.document.draft.draft
    assert offered.model == desk.window.jobs.model.version
    index, template = next(
        (index, sentence)
        for index, sentence in enumerate(offered.sentences)
        if sentence.template and not sentence.guesses
    )
    fill_fields(desk)

    select(desk.form.findings, template.text)
    cursor = desk.form.findings.textCursor()
    cursor.setPosition(cursor.selectionEnd() - 1)
    desk.form.findings.setTextCursor(cursor)
    qtbot.keyClicks(desk.form.findings, " on this film")
    desk.type("No acute disease.", desk.form.impression)
    on_screen = desk.document.report()
    sign_in_spite_of_problems(desk)
    desk.close()

    desk = launch()
    desk.wait(lambda: desk.window.worklist.model.entry(0))
    desk.session.open(desk.window.worklist.model.entry(0).study.id)
    desk.wait_for_draft()
    case, findings = desk.session.case, desk.form.findings.sourced_text()
    assert (case.study.status, case.signature.signer) == (Status.SIGNED, "Reader One")
    assert (desk.document.report(), case.draft.draft) == (on_screen, offered)
    assert [text for text, origin in findings.pieces() if origin == TYPED] == [" on this film"]
    remains = [(text, o.template) for text, o in findings.pieces() if o.sentence == index]
    assert remains == [(template.text[:-1], template.template), (".", template.template)]
    fates = fates_of(offered, findings)
    assert (fates.pop(index), set(fates) - {Fate.KEPT}) == (Fate.EDITED, set())
    assert desk.form.findings.isReadOnly()


def test_when_the_model_dies_the_report_stays_editable_and_the_draft_still_comes(launch):
    desk = launch(sample_study())
    model = desk.window.jobs.model
    killed = []

    def kill_once():
        if desk.reading.drafting.is_waiting and not killed:
            killed.append(model.process_id)
            os.kill(model.process_id, signal.SIGTERM)

    desk.session.opened.connect(kill_once)
    desk.wait(lambda: model.state is ModelState.RESTARTING)
    desk.type("Typed meanwhile.", desk.form.impression)
    desk.wait_for_draft()
    assert model.process_id not in (0, *killed)
    assert desk.findings == draft_with_questions(desk.document.draft.draft).text != ""
    assert desk.form.impression.toPlainText() == "Typed meanwhile."


def test_with_the_real_model_each_tick_is_described_and_the_keyboard_alone_signs(launch):
    desk = launch(sample_study())
    desk.wait_for_draft()
    desk.type(" This remark is mine.")
    for finding in FINDINGS[:12]:
        for _ in range(2):
            expected = ticked(desk) ^ {finding}
            tick(desk, finding)
            assert ticked(desk) == expected
            assert "This remark is mine." in desk.findings
            problems = check_report(desk.document.report().sections, desk.document.language)
            assert ProblemKind.CONTRADICTION not in [problem.kind for problem in problems]
    assert desk.document.redrafts

    wanted = not ticked(desk) & {"effusion"}
    press("Escape", "Ctrl+L")
    write("effusion ")
    desk.wait(lambda: not desk.reading.checklist.is_waiting)
    press("Escape")
    fill_fields(desk)
    press("Ctrl+I")
    sign_in_spite_of_problems(desk)
    assert desk.session.case.report.ticks["effusion"] == wanted
    assert desk.session.case.report.impression
