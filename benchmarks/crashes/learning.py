"""Fine-tuning, and activating a model."""

from pathlib import Path
from random import Random

from benchmarks.crashes.driving import (
    click,
    hrgr,
    in_window,
    open_dialog,
    run_command,
    wait_or_complain,
)
from benchmarks.crashes.facts import Facts, read_facts
from benchmarks.crashes.lives import Script, Voice
from benchmarks.crashes.moments import Step
from benchmarks.crashes.site import Plan, Site
from hrgr_app.jobs.tuning import RunState
from hrgr_app.services.models import ModelRegistry, open_registry
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.main_window import MainWindow
from hrgr_app.ui.notices import PAGE_TOPIC
from tests.support.tuned_site import copy_of

_SWITCHES = 8
_SWITCH_STEPS = {Step.STATEMENT: 12, Step.BEFORE_COMMIT: 3, Step.AFTER_COMMIT: 3, Step.CLOCK: 15}
_KEEPING_STEPS = {Step.FILE_OPENED: 1, Step.AFTER_RENAME: 2, Step.STATEMENT: 1}
_TRAINING_VARIANTS = ("command", "window, running", "command", "window, keeping", "command")


def training(site: Site, random: Random, turn: int) -> Plan:
    """An uninterrupted run in a copy gives the right result: a version hashes all its weights."""
    twin = copy_of(site.workspace, site.new_folder() / "workspace")
    steps = site.rehearse(_finetune(twin, {})).steps()
    before = read_facts(site.workspace)
    trained = {key: value for key, value in read_facts(twin).items() if key not in before}
    variant = _TRAINING_VARIANTS[turn % len(_TRAINING_VARIANTS)]
    victim, is_running = _finetune(site.workspace, trained), variant == "window, running"
    steps[Step.CLOCK] -= 8  # The last few are too near the end.
    if variant != "command":
        advances = random.randint(1, 20) if is_running else None
        steps = {Step.CLOCK: 0} if advances else _KEEPING_STEPS
        victim = _train_in_window(site.workspace, trained, advances)

    def resume(voice: Voice) -> None:
        voice.tries(trained)
        hrgr(site.workspace, "models", "list")  # It keeps a model that was all but kept.
        if not trained.keys() <= {f"model {each.version}" for each in _shelf(site).models}:
            hrgr(site.workspace, "finetune")
        voice.told(trained)

    return Plan(variant, site.workspace, victim, resume, steps, 0.1, spares_children=is_running)


def _finetune(workspace: Path, trained: Facts) -> Script:
    def script(voice: Voice) -> None:
        voice.tries(trained)
        voice.begin()
        hrgr(workspace, "finetune")
        voice.told(trained)

    return script


def _train_in_window(workspace: Path, trained: Facts, advances: int | None) -> Script:
    """The danger begins after so many `advances`, or else once the candidate is being kept."""

    def train(window: MainWindow, voice: Voice) -> None:
        tuning, heard, kept = window.background.tuning, [], []
        tuning.advanced.connect(heard.append)
        tuning.advanced.connect(lambda: len(heard) == advances and voice.begin())
        tuning.state_changed.connect(lambda: tuning.state is RunState.KEEPING and voice.begin())
        tuning.kept.connect(lambda model: kept.append(voice.told({f"model {model.version}": True})))
        _show_training(window)
        voice.tries(trained)
        run_command(window, "fine_tune")
        wait_or_complain(window, lambda: kept)

    return in_window(workspace, train)


def activation(site: Site, random: Random, turn: int) -> Plan:
    if len(_shelf(site).models) < 2:
        site.rehearse(_finetune(site.workspace, {}))
    first = _shelf(site)

    def choose(shelf: ModelRegistry) -> tuple[str | None, Facts]:
        """The model to activate, or None to roll back."""
        others = [model for model in shelf.models if model.version != shelf.active.version]
        rolls_back = shelf.previous and random.random() < 0.4
        model = shelf.previous if rolls_back else random.choice(others)
        facts: Facts = {"active": [model.version, len(shelf.activations) + 1]}
        return None if rolls_back else model.version, facts

    def by_command(voice: Voice) -> None:
        for _ in range(_SWITCHES):
            version, facts = choose(_shelf(site))
            voice.tries(facts)
            voice.begin()
            hrgr(site.workspace, "models", *(["activate", version] if version else ["rollback"]))
            voice.told(facts)

    def by_buttons(window: MainWindow, voice: Voice) -> None:
        _show_training(window)
        keeper = window.training.keeper
        for done in range(len(first.activations), len(first.activations) + _SWITCHES):
            wait_or_complain(window, lambda n=done: len(keeper.shelf.activations) == n)
            _switch(window, voice, *choose(keeper.shelf))

    def reopen(window: MainWindow, _voice: Voice) -> None:
        _show_training(window)
        wait_or_complain(window, lambda: window.templates.is_loaded)
        shelf = window.training.keeper.shelf
        if shelf.activations and window.templates.curation.model.name != shelf.active.version:
            raise RuntimeError("the window does not draft with the active model")

    variants = [("window", in_window(site.workspace, by_buttons)), ("command", by_command)]
    variant, victim = variants[turn % 2]
    recovery = in_window(site.workspace, reopen)
    return Plan(variant, site.workspace, victim, recovery, _SWITCH_STEPS, seconds=0.005)


def _switch(window: MainWindow, voice: Voice, version: str | None, facts: Facts) -> None:
    page, acknowledged = window.training, []

    def on_changed() -> None:
        if any("drafts from now on" in notice.text for notice in page.view.notices.notices()):
            voice.told(facts)
            acknowledged.append(facts)

    page.view.notices.put(PAGE_TOPIC)
    page.keeper.changed.connect(on_changed)
    voice.tries(facts)
    voice.begin()
    if version:
        page.view.models.go_to([each.version for each in page.keeper.shelf.models].index(version))
    run_command(window, "activate_model" if version else "roll_back")
    if doubt := open_dialog(page):
        click(doubt.accept_button)
    wait_or_complain(window, lambda: acknowledged)
    page.keeper.changed.disconnect(on_changed)


def _show_training(window: MainWindow) -> None:
    run_command(window, "show_training")
    wait_or_complain(window, lambda: window.training.trainer.overview)


def _shelf(site: Site) -> ModelRegistry:
    with Workspace(site.workspace) as workspace:
        return open_registry(workspace)
