"""A Chinese site's work in the real window, with the real model and training processes."""

import re

import pytest

from hrgr_app.services.settings import REPORT_LANGUAGE
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.provenance import TYPED
from tests.support import tuned_site
from tests.support.chinese_site import BIG_HEART, as_drafted, chinese_report, english_words
from tests.support.chinese_window import speaking_chinese
from tests.support.curating import TemplatesDriver
from tests.support.input_method import enter
from tests.support.report_driver import ask_to_sign, checklist_lines, press, tick, ticked
from tests.support.training_window import TrainingWindow
from tests.support.window import PATIENCE_MS, select

ENGLISH, CHINESE = language("en"), language("zh")
FIRST, SECOND = tuned_site.SIGNED + 1, tuned_site.SIGNED + 2


@pytest.fixture
def gui(qtbot, qapp, toy_model, toy_collection, tmp_path, monkeypatch):
    """An English starter, 40 old Chinese reports, and two unread studies, in a Chinese window."""
    apply_theme(qapp)
    tuned_site.use_toy_starter(monkeypatch, toy_model)
    with Workspace(tmp_path / "workspace") as workspace, speaking_chinese():
        tuned_site.import_site(workspace, toy_collection, tmp_path / "site.csv", chinese_report)
        choose_user(workspace, "王医生")
        opened = TrainingWindow(qtbot, workspace)
        go_to(opened, FIRST)
        yield opened
        opened.abandon()


def go_to(gui, study):
    gui.session.open(study)
    gui.wait_for_study(study)
    gui.wait_for_draft()


def switch(gui, code):
    gui.window.jobs.settings.set(REPORT_LANGUAGE, code)
    gui.wait(lambda: gui.window.templates.library.language.code == code)
    gui.wait_for_database()
    gui.wait_for_draft()


def test_a_site_drafts_edits_signs_mines_and_fine_tunes_in_chinese(gui, qtbot):
    assert language_of(gui.findings) is ENGLISH
    switch(gui, "zh")
    gui.wait(lambda: language_of(gui.form.comparison.toPlainText()) is CHINESE)
    assert (gui.document.language, english_words(gui.findings)) == (CHINESE, [])
    assert any(CHINESE.finding_name("effusion") in line for line in checklist_lines(gui))

    tick(gui, "effusion")
    assert gui.document.redrafts
    assert english_words(gui.findings) == []
    editor = gui.form.findings
    editor.setFocus()
    select(editor, "[左侧|右侧|双侧]")
    enter("右侧", "you'ce")
    press("Ctrl+Home")
    enter("胸廓对称，", "xiong'kuo'dui'chen")
    press("Ctrl+I")
    assert "右侧胸腔积液" in gui.form.impression.toPlainText()
    on_screen = gui.document.report()
    gui.sign()
    go_to(gui, FIRST)
    signed = gui.session.case
    assert (signed.signature.signer, signed.report.sections) == ("王医生", on_screen.sections)
    typed = [text for text, origin in signed.report.findings.pieces() if origin == TYPED]
    assert (typed[0], english_words(signed.report.findings.text)) == ("胸廓对称，", [])

    go_to(gui, SECOND)
    driver = TemplatesDriver(gui)
    suggested = driver.page.suggestions.listed[0]
    assert (suggested.text, len(suggested.studies)) == ("胸廓对称。", tuned_site.SIGNED + 1)
    driver.press("Ctrl+PgDown", "A")
    driver.settle()
    mined = driver.library.match("胸廓对称。").id

    gui.show_training()
    run, endings = gui.window.jobs.tuning, []
    for ending in (run.kept, run.failed):
        ending.connect(endings.append)
    gui.button("fine_tune").click()
    qtbot.waitUntil(lambda: bool(endings), timeout=5 * PATIENCE_MS)
    assert getattr(endings[0], "verdict", endings[0]) is Verdict.BETTER
    assert english_words(re.sub("[0-9a-f]{12}", "", gui.show_verdict().status.text())) == []
    gui.change_model("activate_model")
    gui.wait(lambda: gui.findings == as_drafted(BIG_HEART))
    assert gui.document.draft.draft.sentences[0].template == mined


def test_a_report_that_was_begun_stays_in_its_language(gui):
    go_to(gui, SECOND)  # It now has a stored English draft.
    go_to(gui, FIRST)
    gui.type(" This remark is mine.")
    begun = gui.findings
    switch(gui, "zh")
    assert (gui.findings, gui.document.language) == (begun, ENGLISH)

    go_to(gui, SECOND)
    assert english_words(gui.findings) == []
    go_to(gui, FIRST)
    assert (gui.findings, gui.reading.drafting.answer.language) == (begun, "en")
    tick(gui, "cardiomegaly")
    assert gui.document.redrafts
    assert ticked(gui) == {"cardiomegaly"}
    gui.form.findings.setFocus()
    press("Ctrl+I")
    assert "".join(gui.document.report().sections.values()).isascii()
    gui.type(" The heart is normal in size.")
    assert "contradiction" in ask_to_sign(gui)

    go_to(gui, 1)
    switch(gui, "en")
    assert gui.document.language is CHINESE
    assert "opacity" in ticked(gui)
