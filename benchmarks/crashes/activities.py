"""The seven activities during which the app is killed. Each returns the plan for one kill."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from random import Random
from string import ascii_lowercase

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from benchmarks.crashes.app_run import Probe, Script, Step
from benchmarks.crashes.driving import (
    click,
    hrgr,
    in_window,
    open_dialog,
    open_study,
    pause,
    press_enter,
    run_command,
    wait_or_fail,
)
from benchmarks.crashes.facts import (
    MARKER,
    Facts,
    groups_fact,
    read_facts,
    read_facts_and_schema,
    study_fact,
)
from benchmarks.crashes.site import Plan, Site, Source
from hrgr_app.jobs.tuning import RunState
from hrgr_app.services.models import ModelRegistry, open_registry
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import PAGE_TOPIC
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.templates import editing
from tests.support.tuned_site import copy_of

_RELEASED = Path(__file__).parents[2] / "tests" / "released"
_IMPORT_STEPS = {
    Step.STATEMENT: 40,
    Step.BEFORE_COMMIT: 8,
    Step.AFTER_COMMIT: 8,
    Step.FILE_OPENED: 18,
    Step.BEFORE_RENAME: 12,
    Step.AFTER_RENAME: 12,
    Step.CLOCK: 80,
}
_KEY_EVERY_MS = 60
_KEYS_IN_A_REPORT = 55
"""Over three seconds' worth, so that a save which waits for a pause is found out."""
_EDITING_STEPS = {Step.STATEMENT: 9, Step.BEFORE_COMMIT: 3, Step.AFTER_COMMIT: 3}
_SIGNING_STEPS = {Step.STATEMENT: 8, Step.BEFORE_COMMIT: 2, Step.AFTER_COMMIT: 2, Step.CLOCK: 10}
_COLOURS = ("red", "green", "blue", "grey")
_CHANGES = 12
_MERGING_STEPS = {Step.STATEMENT: 20, Step.BEFORE_COMMIT: 5, Step.AFTER_COMMIT: 5, Step.CLOCK: 25}
_SWITCHES = 8
_SWITCH_STEPS = {Step.STATEMENT: 12, Step.BEFORE_COMMIT: 3, Step.AFTER_COMMIT: 3, Step.CLOCK: 15}
_KEEPING_STEPS = {Step.FILE_OPENED: 1, Step.AFTER_RENAME: 2, Step.STATEMENT: 1}
_TRAINING_VARIANTS = ("command", "window, running", "command", "window, keeping", "command")


def importing(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill during an import, in the window or on the command line."""
    sources = [site.dicom_folder(2), site.collection(2)]
    sources += [site.dicom_folder(2).zipped(), site.collection(2).zipped()]
    random.shuffle(sources)

    def drop_each(window: MainWindow, probe: Probe) -> None:
        probe.begin()
        for source in sources:
            start_import(window, probe, source)
            wait_or_fail(window, lambda: not window.importer.is_running)

    command = import_command(site.workspace, sources)
    variants = [("window", in_window(site.workspace, drop_each)), ("command", command)]
    variant, victim = variants[turn % 2]
    return Plan(variant, site.workspace, victim, command, _IMPORT_STEPS, seconds=0.02)


def start_import(window: MainWindow, probe: Probe, source: Source) -> None:
    def on_finished() -> None:
        window.importer.finished.disconnect(on_finished)
        if window.status.message.text().startswith("Import finished."):
            probe.acknowledged(source.facts)

    probe.requested(source.facts)
    window.importer.finished.connect(on_finished)
    window.importer.offer([source.path])


def import_command(workspace: Path, sources: Sequence[Source]) -> Script:
    def script(probe: Probe) -> None:
        probe.begin()
        for source in sources:
            probe.requested(source.facts)
            hrgr(workspace, "import", source.path)
            probe.acknowledged(source.facts)

    return script


def migration(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill while a released workspace is migrated. A second copy gives the right result."""
    archives = sorted(_RELEASED.glob("workspace-*.zip"))
    archive = archives[turn % len(archives)]
    workspace, twin = site.new_folder(), site.new_folder()
    for folder in (workspace, twin):
        shutil.unpack_archive(archive, folder)

    def open_twin(probe: Probe) -> None:
        probe.begin()
        hrgr(twin, "list")

    steps = site.run_to_end(open_twin).steps()
    migrated = {"schema": read_facts_and_schema(twin)["schema"]}

    def open_workspace(probe: Probe) -> None:
        probe.requested(migrated)
        probe.begin()
        hrgr(workspace, "list")
        probe.acknowledged(migrated)
        if not any(workspace.glob("backups/hrgr-*.sqlite")):
            raise RuntimeError("the workspace was migrated without a backup")

    steps[Step.CLOCK] -= 4  # The last few are too near the end.
    scripts = (open_workspace, open_workspace)
    return Plan(archive.stem, workspace, *scripts, steps, 0.005, read_facts_and_schema)


def typing_reports(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill while typing without a pause, through one study and on into the next."""
    variant = ("plain", "during an import", "plain", "in the model's draft")[turn % 4]
    studies = site.add_unread(2)
    imports = [site.collection(2), site.dicom_folder(6)] if variant == "during an import" else []

    def type_on(window: MainWindow, probe: Probe) -> None:
        _follow_the_report(window, probe)
        for study in studies:
            open_study(window, study)
            if variant == "in the model's draft" and study == studies[0]:
                wait_or_fail(window, lambda: not window.reading.drafting.is_waiting)
            words = "".join(f" Note {n} of study {study}." for n in range(9))
            for number, key in enumerate(words[:_KEYS_IN_A_REPORT]):
                _type(window, key)
                if number == 5:  # Opening the study has made its own writes by now.
                    probe.begin()
                if imports and number % 15 == 14:
                    start_import(window, probe, imports.pop())
                pause(_KEY_EVERY_MS)

    def recover(probe: Probe) -> None:
        import_command(site.workspace, imports)(probe)
        reopening(site.workspace, studies)(probe)

    victim = in_window(site.workspace, type_on)
    return Plan(variant, site.workspace, victim, recover, _EDITING_STEPS | {Step.CLOCK: 0}, 4.5)


def signing_reports(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill while reports are signed."""
    studies, first_in_danger = site.add_unread(3), turn % 2

    def sign_each(window: MainWindow, probe: Probe) -> None:
        reading = window.reading
        _follow_the_report(window, probe)
        for number, study in enumerate(studies):
            open_study(window, study)
            wait_or_fail(window, lambda: reading.signing.is_armed)
            _type(window, f" The lungs are clear in study {study}.")
            signed = _on_screen(window, signed=True)
            probe.requested(signed)
            if number == first_in_danger:
                probe.begin()
            _sign(window, probe, signed)

    victim, recovery = in_window(site.workspace, sign_each), reopening(site.workspace, studies)
    variant = ("the first report", "the second report")[first_in_danger]
    return Plan(variant, site.workspace, victim, recovery, _SIGNING_STEPS, seconds=0.003)


def reopening(workspace: Path, studies: list[int]) -> Script:
    """Return a script that checks that each study shows its stored text and can be edited."""

    def script(probe: Probe) -> None:
        stored = read_facts(workspace)

        def look(window: MainWindow, _probe: Probe) -> None:
            for study in studies:
                open_study(window, study)
                session, form = window.reading.session, window.reading.panel.form
                _, _, signed, working, _ = stored[f"study {session.case.study.exam.uid}"]
                if (signed or working) not in (None, form.findings.toPlainText()):
                    raise RuntimeError(f"study {study} opened with another text")
                if not (signed or session.is_editable):
                    raise RuntimeError(f"study {study} is still held by the dead window")

        in_window(workspace, look)(probe)

    return script


def merging(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill while templates are merged, and merges undone."""
    name = "".join(random.choices(ascii_lowercase, k=8))
    ids = _create_templates(site, [f"{MARKER} {name} is {colour}." for colour in _COLOURS])

    def merge_and_undo(window: MainWindow, probe: Probe) -> None:
        _show_templates(window)
        states = [{wording: {wording} for wording in ids}]
        for change in range(1, _CHANGES + 1):
            groups, pair = dict(states[-1]), []
            if len(states) == 1 or (len(groups) > 1 and random.random() < 0.7):
                pair = random.sample(sorted(groups), 2)
                groups[pair[0]] = groups[pair[0]] | groups.pop(pair[1])
                states.append(groups)
            else:
                states.pop()
            wanted = groups_fact(name, states[-1].values(), len(ids) + change)
            probe.requested(wanted)
            probe.begin()
            window.templates.committed.connect(
                told := lambda facts=wanted: probe.acknowledged(facts)
            )
            if pair:
                _merge(window, [ids[wording] for wording in pair], lead=pair[0])
            else:
                run_command(window, "undo_template")
            _settle(window)
            window.templates.committed.disconnect(told)

    victim = in_window(site.workspace, merge_and_undo)
    recovery = in_window(site.workspace, lambda window, _: _show_templates(window))
    return Plan("window", site.workspace, victim, recovery, _MERGING_STEPS, seconds=0.005)


def training(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill during fine-tuning. An uninterrupted run in a copy gives the right result."""
    twin = copy_of(site.workspace, site.new_folder() / "workspace")
    steps = site.run_to_end(_finetune(twin, {})).steps()
    before = read_facts(site.workspace)
    trained = {key: value for key, value in read_facts(twin).items() if key not in before}
    variant = _TRAINING_VARIANTS[turn % len(_TRAINING_VARIANTS)]
    victim, is_running = _finetune(site.workspace, trained), variant == "window, running"
    steps[Step.CLOCK] -= 8  # The last few are too near the end.
    if variant != "command":
        advances = random.randint(1, 20) if is_running else None
        steps = {Step.CLOCK: 0} if advances else _KEEPING_STEPS
        victim = _train_in_window(site.workspace, trained, advances)

    def resume(probe: Probe) -> None:
        probe.requested(trained)
        hrgr(site.workspace, "models", "list")  # It keeps a model that was all but kept.
        if not trained.keys() <= {f"model {each.version}" for each in _registry(site).models}:
            hrgr(site.workspace, "finetune")
        probe.acknowledged(trained)

    return Plan(variant, site.workspace, victim, resume, steps, 0.1, spares_children=is_running)


def activation(site: Site, random: Random, turn: int) -> Plan:
    """Plan a kill while models are activated and rolled back."""
    if len(_registry(site).models) < 2:
        site.run_to_end(_finetune(site.workspace, {}))
    first = _registry(site)

    def choose(registry: ModelRegistry) -> tuple[str | None, Facts]:
        """The model to activate, or None to roll back."""
        others = [model for model in registry.models if model.version != registry.active.version]
        rolls_back = registry.previous and random.random() < 0.4
        model = registry.previous if rolls_back else random.choice(others)
        facts: Facts = {"active": [model.version, len(registry.activations) + 1]}
        return None if rolls_back else model.version, facts

    def by_command(probe: Probe) -> None:
        for _ in range(_SWITCHES):
            version, facts = choose(_registry(site))
            probe.requested(facts)
            probe.begin()
            hrgr(site.workspace, "models", *(["activate", version] if version else ["rollback"]))
            probe.acknowledged(facts)

    def by_buttons(window: MainWindow, probe: Probe) -> None:
        _show_training(window)
        controller = window.training.model_controller
        for done in range(len(first.activations), len(first.activations) + _SWITCHES):
            wait_or_fail(window, lambda n=done: len(controller.registry.activations) == n)
            _switch(window, probe, *choose(controller.registry))

    def reopen(window: MainWindow, _probe: Probe) -> None:
        _show_training(window)
        wait_or_fail(window, lambda: window.templates.is_loaded)
        registry = window.training.model_controller.registry
        if registry.activations and window.templates.curation.model.name != registry.active.version:
            raise RuntimeError("the window does not draft with the active model")

    variants = [("window", in_window(site.workspace, by_buttons)), ("command", by_command)]
    variant, victim = variants[turn % 2]
    recovery = in_window(site.workspace, reopen)
    return Plan(variant, site.workspace, victim, recovery, _SWITCH_STEPS, seconds=0.005)


def _create_templates(site: Site, wordings: list[str]) -> dict[str, str]:
    """Create templates, and return their ids by wording."""
    with Workspace(site.workspace) as workspace:
        library = open_library(workspace).library
        for wording in wordings:
            edit = editing.create(library, editing.TemplateForm(wording))
            library = make_change(workspace, library, edit, "Benchmark").library
    return {each.wording: each.id for each in library if each.wording in wordings}


def _follow_the_report(window: MainWindow, probe: Probe) -> None:
    def on_state_changed() -> None:
        if panel.save_status.text() == "Saved":
            probe.acknowledged(_on_screen(window))

    panel = window.reading.panel
    window.reading.session.edited.connect(lambda: probe.requested(_on_screen(window)))
    window.reading.session.autosave.state_changed.connect(on_state_changed)


def _on_screen(window: MainWindow, *, signed: bool = False) -> Facts:
    study, form = window.reading.session.case.study, window.reading.panel.form
    patient = study.patient.identity.patient_id
    return study_fact(study.exam.uid, patient, form.findings.toPlainText(), signed=signed)


def _type(window: MainWindow, keys: str) -> None:
    editor = window.reading.panel.form.findings
    editor.moveCursor(QTextCursor.MoveOperation.End)
    QTest.keyClicks(editor, keys)


def _sign(window: MainWindow, probe: Probe, signed: Facts) -> None:
    reading, acknowledged = window.reading, []

    def on_signed() -> None:
        if window.status.message.text().startswith("Signed"):
            probe.acknowledged(signed)
            acknowledged.append(signed)

    reading.signing.signed.connect(on_signed)
    question = reading.panel.confirmation
    while not (acknowledged or reading.session.is_busy):  # A late draft makes it wait again.
        wait_or_fail(window, lambda: reading.signing.is_armed)
        press_enter(Qt.KeyboardModifier.ControlModifier)
        for _ in question.problems if question.isVisible() else ():
            press_enter(Qt.KeyboardModifier.ShiftModifier)
    wait_or_fail(window, lambda: acknowledged and not reading.session.is_busy)
    reading.signing.signed.disconnect(on_signed)


def _show_templates(window: MainWindow) -> None:
    run_command(window, "show_templates")
    _settle(window)


def _merge(window: MainWindow, ids: list[str], lead: str) -> None:
    page = window.pages.templates_page.view
    page.library.templates.table.select(ids)
    run_command(window, "merge_templates")
    picker = open_dialog(page)
    picker.search.setText(lead)
    picker.accept()
    wait_or_fail(window, lambda: open_dialog(page) or not page.edits.is_busy)
    if warning := open_dialog(page):
        click(warning.accept_button)


def _settle(window: MainWindow) -> None:
    page = window.pages.templates_page.view

    def shows_the_library() -> bool:
        return bool(page.mining.result and page.mining.result.curation is window.templates.curation)

    wait_or_fail(window, lambda: not page.edits.is_busy and shows_the_library())


def _finetune(workspace: Path, trained: Facts) -> Script:
    def script(probe: Probe) -> None:
        probe.requested(trained)
        probe.begin()
        hrgr(workspace, "finetune")
        probe.acknowledged(trained)

    return script


def _train_in_window(workspace: Path, trained: Facts, advances: int | None) -> Script:
    """The danger begins after so many `advances`, or else once the candidate is being kept."""

    def train(window: MainWindow, probe: Probe) -> None:
        tuning, heard, kept = window.jobs.tuning, [], []
        tuning.advanced.connect(heard.append)
        tuning.advanced.connect(lambda: len(heard) == advances and probe.begin())
        tuning.state_changed.connect(lambda: tuning.state is RunState.KEEPING and probe.begin())
        tuning.kept.connect(
            lambda model: kept.append(probe.acknowledged({f"model {model.version}": True}))
        )
        _show_training(window)
        probe.requested(trained)
        run_command(window, "fine_tune")
        wait_or_fail(window, lambda: kept)

    return in_window(workspace, train)


def _switch(window: MainWindow, probe: Probe, version: str | None, facts: Facts) -> None:
    page, acknowledged = window.training, []

    def on_changed() -> None:
        if any("drafts from now on" in notice.text for notice in page.view.notices.notices()):
            probe.acknowledged(facts)
            acknowledged.append(facts)

    page.view.notices.put(PAGE_TOPIC)
    page.model_controller.changed.connect(on_changed)
    probe.requested(facts)
    probe.begin()
    if version:
        page.view.models.go_to(
            [each.version for each in page.model_controller.registry.models].index(version)
        )
    run_command(window, "activate_model" if version else "roll_back")
    dialog = open_dialog(page)
    dialog.reason.setText("To try it")
    click(dialog.accept_button)
    wait_or_fail(window, lambda: acknowledged)
    page.model_controller.changed.disconnect(on_changed)


def _show_training(window: MainWindow) -> None:
    run_command(window, "show_training")
    wait_or_fail(window, lambda: window.training.run_controller.overview)


def _registry(site: Site) -> ModelRegistry:
    with Workspace(site.workspace) as workspace:
        return open_registry(workspace)
