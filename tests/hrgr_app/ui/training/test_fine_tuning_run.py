"""A real run in the real window, with the real model process."""

import os
import re

import pytest

from hrgr_app.jobs.tuning import RunState, Tuning
from hrgr_app.services.training.runs import discard_run
from hrgr_app.ui.training.run_panel import RunProgress
from hrgr_core.training.tuning import events
from tests.support.accounts import reader_named
from tests.support.toy_site import NORMAL
from tests.support.training_window import TrainingWindow
from tests.support.window import PATIENCE_MS


def test_a_run_is_cancelled_resumed_judged_and_put_to_use(qtbot, theme, site, request):
    discard_run(site)
    reader_named(site, "Bo")
    gui = TrainingWindow(qtbot, site)
    request.addfinalizer(gui.abandon)
    tuning, view = gui.window.jobs.tuning, gui.show_training()
    gui.wait(lambda: "Trains on the" in view.run.device.reason.text() and gui.findings)
    assert gui.findings != NORMAL
    assert "Fine-tuning is worthwhile: 40 reports are new" in view.run.advice.text()

    times = []

    def cancel_after_the_wording(event):
        if event.stage == events.IMITATING and event.done == event.total:
            if hasattr(os, "getpriority"):
                niceness = os.getpriority(os.PRIO_PROCESS, tuning.process_id)
                assert niceness == min(os.nice(0) + 1, 19)
            times.append(view.run.progress.time_left.text())
            gui.button("cancel_run").click()

    tuning.advanced.connect(cancel_after_the_wording)
    gui.button("fine_tune").click()
    gui.wait(lambda: gui.page.run_controller.can_resume)
    assert (tuning.state, tuning.process_id, view.notices.notices()) == (RunState.IDLE, 0, [])
    assert re.fullmatch(r"About \d+ (s|min) left", times[0])
    losses = view.run.progress.loss.values
    assert losses[-1] < losses[0]

    stages = set()
    tuning.advanced.connect(lambda event: stages.add(event.stage))
    with qtbot.waitSignal(tuning.kept, timeout=PATIENCE_MS):
        gui.button("fine_tune").click()
        gui.window.pages.show_reading()
    assert events.IMITATING not in stages
    assert view.run.progress.reward.values
    assert gui.window.commands["show_training"].iconText() == "Training (done)"
    assert gui.findings != NORMAL

    assert "is better than" in gui.show_verdict().headline.text()
    gui.change_model("activate_model")
    gui.wait(lambda: gui.findings == NORMAL)


def test_the_curve_of_the_masks_takes_the_place_of_that_of_the_maps(qtbot, theme, workspace):
    tuning = Tuning(workspace, None)
    progress = RunProgress(tuning)
    qtbot.addWidget(progress)
    tuning.state = RunState.TRAINING
    for stage, losses in zip(events.IMAGE_STAGES, ([9.0, 8.0, 7.0], [0.1]), strict=True):
        for done, loss in enumerate(losses, 1):
            tuning.advanced.emit(events.Advanced(stage, done, 9, loss))
    tuning.close()
    assert progress.loss.values == pytest.approx([0.1])
    assert progress.stage.text() == "1 of 4: learning from the calipers"
