"""The Training page in the real window. Its processes are scripted."""

import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from hrgr_app.jobs import model_process, tuning
from hrgr_app.services.models import activate, model_damage, model_name, open_registry
from hrgr_app.services.training.device import preferred_device
from hrgr_app.services.training.runs import locked_run
from hrgr_app.ui.common.template_dialogs import ConfirmDialog
from hrgr_app.ui.training import verdict_panel
from hrgr_app.ui.training.controllers import ExcludedDialog
from hrgr_app.ui.training.model_changes import ModelHistoryDialog
from hrgr_app.ui.training.text import reason_text
from hrgr_core.evaluation.promotion import Evidence, Verdict, decide_verdict
from hrgr_core.training.tuning import events
from tests.support import scripted_model
from tests.support.accounts import reader_named
from tests.support.chinese_window import english_in, speaking_chinese
from tests.support.toy_site import BIG_HEART, NORMAL
from tests.support.training_window import TrainingWindow
from tests.support.tuned_site import damage

GPUS = ("cuda:0", "cuda:1")
DEVICES = {
    "auto": events.Started("cuda", "<b>X</b>.", GPUS),
    "cuda:1": events.Started("cpu", "Y failed its trial.", GPUS),
}


def saying(*said):
    return [sys.executable, "-c", f"print({b''.join(map(events.encode, said)).decode()!r})"]


@pytest.fixture
def open_page(qtbot, theme, site, monkeypatch):
    def worker(folder, _cache):
        return scripted_model.command("fail_to_load" if model_damage(folder) else "quote_templates")

    monkeypatch.setattr(model_process, "worker_command", worker)
    monkeypatch.setattr(tuning, "device_command", lambda name: saying(DEVICES[name]))
    guis = []

    def open_(workspace=site):
        reader_named(workspace, "Ann")
        guis.append(TrainingWindow(qtbot, workspace))
        return guis[-1]

    yield open_
    for gui in guis:
        gui.abandon()


def test_an_empty_workspace_says_what_is_missing_and_which_device_it_has(open_page, workspace):
    gui = open_page(workspace)
    assert gui.page.view is None
    panel = gui.show_training().run
    assert "Too few reports" in panel.advice.text()
    assert not gui.button("fine_tune").isEnabled()
    gui.wait(lambda: panel.device.reason.text() == "Trains on the GPU. <b>X</b>.")

    choices = panel.device.choices
    assert [choices.itemText(row) for row in range(4)] == ["Automatic", "GPU 1", "GPU 2", "CPU"]
    choices.setCurrentIndex(2)
    choices.activated.emit(2)
    gui.wait(lambda: panel.device.reason.text() == "Trains on the CPU. Y failed its trial.")
    assert (choices.currentText(), preferred_device()) == ("GPU 2", "cuda:1")


def test_a_search_for_a_gpu_that_crashes_says_so_and_offers_the_cpu(
    open_page, workspace, monkeypatch
):
    gui = open_page(workspace)
    monkeypatch.setattr(tuning, "device_command", lambda name: [sys.executable, "-c", "1 / 0"])
    device = gui.show_training().run.device
    gui.wait(lambda: device.reason.text().startswith("The search for a GPU failed"))
    assert device.choices.isVisible()
    assert device.choices.findData("cpu") > 0


def test_the_verdict_shows_both_models_scores_and_drafts(open_page, candidate, outcome):
    gui = open_page()
    verdict = gui.show_verdict()
    assert verdict.headline.text() == f"“{model_name(candidate)}” is better than “Starter model”"
    assert "“Starter model” stays in use." in verdict.status.text()
    row = gui.page.view.models.topLevelItem(0)
    assert row.text(0) == f"Fine-tuned model, {candidate.kept_at.astimezone():%Y-%m-%d %H:%M}"
    assert row.toolTip(0) == f"Model version {candidate.version}"
    name, old, new, change = (verdict.scores.topLevelItem(0).text(n) for n in range(4))
    assert (name, change[-6:]) == ("Edits per 100 words", "better")
    assert int(new.split()[0]) < int(old.split()[0])
    examples, pair = verdict.examples, outcome.drafts[-1]
    examples.buttons.buttons["previous"].click()
    shown = [box.toPlainText() for box in (examples.signed, examples.old, examples.new)]
    assert shown == [pair.signed, pair.active, pair.candidate]
    examples.buttons.buttons["open"].click()
    gui.wait_for_study(int(pair.study))
    assert gui.window.pages.is_reading


def test_a_stored_verdict_is_shown_in_chinese(open_page, candidate):
    with speaking_chinese():
        verdict = open_page().show_verdict()
        assert "原模型为" in verdict.status.text()
        assert english_in(verdict.scores) == {"措辞相似度（CIDEr）"}


def test_the_findings_in_a_reason_are_named_in_the_windows_language(candidate):
    _, reason = decide_verdict(Evidence(None, indescribable=("effusion", "hiatal_hernia")))
    model = replace(candidate, reason=reason.encode())
    assert reason_text(model).endswith("describe: pleural effusion, hiatal hernia.")
    with speaking_chinese():
        assert reason_text(model).startswith("新模型无法再描述：胸腔积液、")


def test_activation_redoes_an_untouched_draft_and_never_written_text(open_page, candidate):
    gui = open_page()
    gui.wait_for_draft()
    first_process = gui.window.jobs.model.process_id
    assert "Two views were taken." not in gui.findings
    gui.show_verdict()
    gui.change_model("activate_model")
    gui.wait(lambda: "Two views were taken." in gui.findings)
    assert gui.window.jobs.model.process_id != first_process

    gui.window.pages.show_reading()
    gui.type(" My own words.")
    written = gui.findings
    gui.show_training()
    gui.wait(gui.button("roll_back").isEnabled)
    with gui.qtbot.waitSignal(gui.window.templates.changed):
        gui.change_model("roll_back", "It <b>misses</b> effusions")
    gui.wait_for_database()
    gui.wait_for_draft()
    assert gui.findings == written
    assert not gui.window.templates.library.match("Two views were taken.")

    view = gui.window.training.view
    gui.wait(lambda: view.models.topLevelItem(0).text(1) == "Rolled back")
    assert "Reason: “It <b>misses</b> effusions”" in view.verdict.status.text()
    gui.button("model_history").click()
    table = gui.window.findChild(ModelHistoryDialog).table
    reasons = [table.topLevelItem(row).text(4) for row in (0, 1)]
    assert reasons == ["It <b>misses</b> effusions", "It was judged better than the model in use."]


def test_a_model_that_is_not_recommended_needs_a_second_word(open_page, site, outcome):
    with locked_run(site) as run:
        run.finish(replace(outcome, verdict=Verdict.WORSE, reason="It misses more."))
    gui = open_page()
    assert "is worse than" in gui.show_verdict().headline.text()
    gui.button("activate_model").click()
    dialog = gui.window.findChild(ConfirmDialog)
    assert "not recommended. It misses more." in dialog.notices.notices()[0].text
    assert open_registry(site).activations == ()
    assert not dialog.accept_button.isEnabled()
    dialog.reason.setText("To try it")
    with gui.qtbot.waitSignal(gui.window.jobs.active_model.changed):
        dialog.accept_button.click()
    assert open_registry(site).activations[0].author == "Ann"


@pytest.mark.parametrize("file", ["agent.safetensors", "model.json"])
def test_a_damaged_active_model_has_a_way_back(open_page, site, candidate, file):
    activate(site, candidate.version, "Ann")
    damage(site.folder / candidate.path / file)
    gui = open_page()
    gui.wait(lambda: gui.window.notices.notices() and gui.reading.drafting.failure)
    (notice,) = gui.window.notices.notices()
    assert "The model in use is damaged" in notice.text
    notice.on_click()
    gui.wait(lambda: gui.findings)
    assert gui.window.notices.notices() == []
    assert open_registry(site).active.version == candidate.parent


@pytest.mark.parametrize(
    ("said", "shown"),
    [((), "The training process stopped"), ((events.Failed("The disk is full."),), "disk is full")],
)
def test_a_run_that_fails_says_so_and_can_go_on(open_page, site, monkeypatch, said, shown):
    monkeypatch.setattr(tuning, "tuning_command", lambda *_: saying(*said))
    gui = open_page()
    view = gui.show_training()
    gui.press(Qt.Key.Key_F5)
    gui.wait(lambda: view.notices.notices() and gui.page.run_controller.can_resume)
    assert shown in view.notices.notices()[0].text
    assert (gui.button("fine_tune").text(), len(open_registry(site).models)) == ("Resume", 1)
    gui.button("discard_run").click()
    gui.wait(lambda: gui.button("fine_tune").text() == "Fine-tune")
    assert not (site.folder / "run").exists()


def test_the_blind_comparison_names_no_model_and_gives_the_rate(
    open_page, candidate, outcome, monkeypatch
):
    monkeypatch.setattr(verdict_panel, "MIN_SECONDS_BETWEEN_VOTES", 0)
    gui = open_page()
    verdict = gui.show_verdict()
    verdict.compare.click()
    gui.wait(lambda: gui.window.findChild(verdict_panel.BlindDialog))
    dialog = gui.window.findChild(verdict_panel.BlindDialog)
    assert not verdict.examples.isVisible()
    dialog.activateWindow()
    gui.wait(dialog.isActiveWindow)
    gui.press("0")
    for _ in (rest := outcome.drafts[1:]):
        gui.press("1" if dialog.drafts[0].toPlainText() in (NORMAL, BIG_HEART) else "2")
    gui.wait(verdict.preference.text)
    assert f"preferred in {len(rest)} of {len(rest)}: 100%" in verdict.preference.text()
    assert verdict.preference.text().endswith("No preference: 1.")


def test_the_export_asks_for_a_file(open_page, candidate, tmp_path):
    gui = open_page()
    gui.show_verdict()
    gui.button("export_model").click()
    chooser = gui.window.findChild(QFileDialog)
    chooser.fileSelected.emit(str(tmp_path / "model.zip"))
    chooser.reject()
    gui.wait((tmp_path / "model.zip").exists)


def test_the_open_study_is_excluded_and_included_again(open_page):
    gui = open_page()
    gui.wait_for_draft()
    gui.session.open(3)
    gui.wait_for_study(3)
    gui.window.commands.update_enabled()
    gui.window.commands["exclude_study"].trigger()
    gui.wait(lambda: gui.page.exclusions.ids == {3})
    view = gui.show_training()
    assert view.run.left_out.text() == "Left out: 1 excluded."
    gui.button("excluded_studies").click()
    gui.wait(lambda: gui.window.findChild(ExcludedDialog))
    dialog = gui.window.findChild(ExcludedDialog)
    assert dialog.table.topLevelItem(0).text(1) == "p2"
    dialog.include.click()
    gui.wait(view.run.left_out.isHidden)
