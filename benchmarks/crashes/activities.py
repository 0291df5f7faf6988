"""Importing, and migrating a released workspace."""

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

# MERGED storing: Importing, and migrating a released workspace.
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


def importing(site: Site, random: Random, turn: int) -> Plan:
    sources = [site.dicom_folder(2), site.collection(2)]
    sources += [site.dicom_folder(2).zipped(), site.collection(2).zipped()]
    random.shuffle(sources)

    def drop_each(window: MainWindow, voice: Probe) -> None:
        voice.begin()
        for source in sources:
            start_import(window, voice, source)
            wait_or_fail(window, lambda: not window.importer.is_running)

    command = import_command(site.workspace, sources)
    variants = [("window", in_window(site.workspace, drop_each)), ("command", command)]
    variant, victim = variants[turn % 2]
    return Plan(variant, site.workspace, victim, command, _IMPORT_STEPS, seconds=0.02)


def start_import(window: MainWindow, voice: Probe, source: Source) -> None:
    def on_finished() -> None:
        window.importer.finished.disconnect(on_finished)
        if window.status.message.text().startswith("Import finished."):
            voice.told(source.facts)

    voice.tries(source.facts)
    window.importer.finished.connect(on_finished)
    window.importer.offer([source.path])


def import_command(workspace: Path, sources: Sequence[Source]) -> Script:
    def script(voice: Probe) -> None:
        voice.begin()
        for source in sources:
            voice.tries(source.facts)
            hrgr(workspace, "import", source.path)
            voice.told(source.facts)

    return script


def migration(site: Site, random: Random, turn: int) -> Plan:
    """An uninterrupted migration of a second copy gives the right result."""
    archives = sorted(_RELEASED.glob("workspace-*.zip"))
    archive = archives[turn % len(archives)]
    workspace, twin = site.new_folder(), site.new_folder()
    for folder in (workspace, twin):
        shutil.unpack_archive(archive, folder)

    def open_twin(voice: Probe) -> None:
        voice.begin()
        hrgr(twin, "list")

    steps = site.rehearse(open_twin).steps()
    migrated = {"schema": read_facts_and_schema(twin)["schema"]}

    def open_workspace(voice: Probe) -> None:
        voice.tries(migrated)
        voice.begin()
        hrgr(workspace, "list")
        voice.told(migrated)
        if not any(workspace.glob("backups/hrgr-*.sqlite")):
            raise RuntimeError("the workspace was migrated without a backup")

    steps[Step.CLOCK] -= 4  # The last few are too near the end.
    scripts = (open_workspace, open_workspace)
    return Plan(archive.stem, workspace, *scripts, steps, 0.005, read_facts_and_schema)


# MERGED reporting: Editing and signing reports.
_KEY_EVERY_MS = 60
_KEYS_IN_A_REPORT = 55
"""Over three seconds' worth, so that a save which waits for a pause is found out."""
_EDITING_STEPS = {Step.STATEMENT: 9, Step.BEFORE_COMMIT: 3, Step.AFTER_COMMIT: 3}
_SIGNING_STEPS = {Step.STATEMENT: 8, Step.BEFORE_COMMIT: 2, Step.AFTER_COMMIT: 2, Step.CLOCK: 10}


def typing_reports(site: Site, random: Random, turn: int) -> Plan:
    """Typing without a pause, through one study and on into the next."""
    variant = ("plain", "during an import", "plain", "in the model's draft")[turn % 4]
    studies = site.add_unread(2)
    imports = [site.collection(2), site.dicom_folder(6)] if variant == "during an import" else []

    def type_on(window: MainWindow, voice: Probe) -> None:
        _follow_the_report(window, voice)
        for study in studies:
            open_study(window, study)
            if variant == "in the model's draft" and study == studies[0]:
                wait_or_fail(window, lambda: not window.reading.drafting.is_waiting)
            words = "".join(f" Note {n} of study {study}." for n in range(9))
            for number, key in enumerate(words[:_KEYS_IN_A_REPORT]):
                _type(window, key)
                if number == 5:  # Opening the study has made its own writes by now.
                    voice.begin()
                if imports and number % 15 == 14:
                    start_import(window, voice, imports.pop())
                pause(_KEY_EVERY_MS)

    def recover(voice: Probe) -> None:
        import_command(site.workspace, imports)(voice)
        reopening(site.workspace, studies)(voice)

    victim = in_window(site.workspace, type_on)
    return Plan(variant, site.workspace, victim, recover, _EDITING_STEPS | {Step.CLOCK: 0}, 4.5)


def signing_reports(site: Site, random: Random, turn: int) -> Plan:
    studies, first_in_danger = site.add_unread(3), turn % 2

    def sign_each(window: MainWindow, voice: Probe) -> None:
        reading = window.reading
        _follow_the_report(window, voice)
        for number, study in enumerate(studies):
            open_study(window, study)
            wait_or_fail(window, lambda: reading.signing.is_armed)
            _type(window, f" The lungs are clear in study {study}.")
            signed = _on_screen(window, signed=True)
            voice.tries(signed)
            if number == first_in_danger:
                voice.begin()
            _sign(window, voice, signed)

    victim, recovery = in_window(site.workspace, sign_each), reopening(site.workspace, studies)
    variant = ("the first report", "the second report")[first_in_danger]
    return Plan(variant, site.workspace, victim, recovery, _SIGNING_STEPS, seconds=0.003)


def reopening(workspace: Path, studies: list[int]) -> Script:
    """Each study shows the text that is on disk, and takes keys at once unless it is signed."""

    def script(voice: Probe) -> None:
        stored = read_facts(workspace)

        def look(window: MainWindow, _voice: Probe) -> None:
            for study in studies:
                open_study(window, study)
                session, form = window.reading.session, window.reading.panel.form
                _, _, signed, working, _ = stored[f"study {session.case.study.exam.uid}"]
                if (signed or working) not in (None, form.findings.toPlainText()):
                    raise RuntimeError(f"study {study} opened with another text")
                if not (signed or session.is_editable):
                    raise RuntimeError(f"study {study} is still held by the dead window")

        in_window(workspace, look)(voice)

    return script


def _follow_the_report(window: MainWindow, voice: Probe) -> None:
    def on_state_changed() -> None:
        if panel.save_status.text() == "Saved":
            voice.told(_on_screen(window))

    panel = window.reading.panel
    panel.form.edited.connect(lambda: voice.tries(_on_screen(window)))
    window.reading.session.autosave.state_changed.connect(on_state_changed)


def _on_screen(window: MainWindow, *, signed: bool = False) -> Facts:
    study, form = window.reading.session.case.study, window.reading.panel.form
    patient = study.patient.identity.patient_id
    return study_fact(study.exam.uid, patient, form.findings.toPlainText(), signed=signed)


def _type(window: MainWindow, keys: str) -> None:
    editor = window.reading.panel.form.findings
    editor.moveCursor(QTextCursor.MoveOperation.End)
    QTest.keyClicks(editor, keys)


def _sign(window: MainWindow, voice: Probe, signed: Facts) -> None:
    reading, acknowledged = window.reading, []

    def on_signed() -> None:
        if window.status.message.text().startswith("Signed"):
            voice.told(signed)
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


# MERGED curating: Merging templates, and undoing that.
_COLOURS = ("red", "green", "blue", "grey")
_CHANGES = 12
_MERGING_STEPS = {Step.STATEMENT: 20, Step.BEFORE_COMMIT: 5, Step.AFTER_COMMIT: 5, Step.CLOCK: 25}


def merging(site: Site, random: Random, turn: int) -> Plan:
    name = "".join(random.choices(ascii_lowercase, k=8))
    ids = _create_templates(site, [f"{MARKER} {name} is {colour}." for colour in _COLOURS])

    def merge_and_undo(window: MainWindow, voice: Probe) -> None:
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
            voice.tries(wanted)
            voice.begin()
            window.templates.committed.connect(told := lambda facts=wanted: voice.told(facts))
            if pair:
                _merge(window, [ids[wording] for wording in pair], lead=pair[0])
            else:
                run_command(window, "undo_template")
            _settle(window)
            window.templates.committed.disconnect(told)

    victim = in_window(site.workspace, merge_and_undo)
    recovery = in_window(site.workspace, lambda window, _: _show_templates(window))
    return Plan("window", site.workspace, victim, recovery, _MERGING_STEPS, seconds=0.005)


def _create_templates(site: Site, wordings: list[str]) -> dict[str, str]:
    """Gives their ids."""
    with Workspace(site.workspace) as workspace:
        library = open_library(workspace).library
        for wording in wordings:
            edit = editing.create(library, editing.TemplateForm(wording))
            library = make_change(workspace, library, edit, "Benchmark").library
    return {each.wording: each.id for each in library if each.wording in wordings}


def _show_templates(window: MainWindow) -> None:
    run_command(window, "show_templates")
    _settle(window)


def _merge(window: MainWindow, ids: list[str], lead: str) -> None:
    page = window.templates_view
    page.library.templates.table.select(ids)
    run_command(window, "merge_templates")
    picker = open_dialog(page)
    picker.search.setText(lead)
    picker.accept()
    wait_or_fail(window, lambda: open_dialog(page) or not page.edits.is_busy)
    if warning := open_dialog(page):
        click(warning.accept_button)


def _settle(window: MainWindow) -> None:
    page = window.templates_view

    def shows_the_library() -> bool:
        return bool(page.mining.result and page.mining.result.curation is window.templates.curation)

    wait_or_fail(window, lambda: not page.edits.is_busy and shows_the_library())


# MERGED learning: Fine-tuning, and activating a model.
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

    def resume(voice: Probe) -> None:
        voice.tries(trained)
        hrgr(site.workspace, "models", "list")  # It keeps a model that was all but kept.
        if not trained.keys() <= {f"model {each.version}" for each in _shelf(site).models}:
            hrgr(site.workspace, "finetune")
        voice.told(trained)

    return Plan(variant, site.workspace, victim, resume, steps, 0.1, spares_children=is_running)


def _finetune(workspace: Path, trained: Facts) -> Script:
    def script(voice: Probe) -> None:
        voice.tries(trained)
        voice.begin()
        hrgr(workspace, "finetune")
        voice.told(trained)

    return script


def _train_in_window(workspace: Path, trained: Facts, advances: int | None) -> Script:
    """The danger begins after so many `advances`, or else once the candidate is being kept."""

    def train(window: MainWindow, voice: Probe) -> None:
        tuning, heard, kept = window.background.tuning, [], []
        tuning.advanced.connect(heard.append)
        tuning.advanced.connect(lambda: len(heard) == advances and voice.begin())
        tuning.state_changed.connect(lambda: tuning.state is RunState.KEEPING and voice.begin())
        tuning.kept.connect(lambda model: kept.append(voice.told({f"model {model.version}": True})))
        _show_training(window)
        voice.tries(trained)
        run_command(window, "fine_tune")
        wait_or_fail(window, lambda: kept)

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

    def by_command(voice: Probe) -> None:
        for _ in range(_SWITCHES):
            version, facts = choose(_shelf(site))
            voice.tries(facts)
            voice.begin()
            hrgr(site.workspace, "models", *(["activate", version] if version else ["rollback"]))
            voice.told(facts)

    def by_buttons(window: MainWindow, voice: Probe) -> None:
        _show_training(window)
        keeper = window.training.keeper
        for done in range(len(first.activations), len(first.activations) + _SWITCHES):
            wait_or_fail(window, lambda n=done: len(keeper.shelf.activations) == n)
            _switch(window, voice, *choose(keeper.shelf))

    def reopen(window: MainWindow, _voice: Probe) -> None:
        _show_training(window)
        wait_or_fail(window, lambda: window.templates.is_loaded)
        shelf = window.training.keeper.shelf
        if shelf.activations and window.templates.curation.model.name != shelf.active.version:
            raise RuntimeError("the window does not draft with the active model")

    variants = [("window", in_window(site.workspace, by_buttons)), ("command", by_command)]
    variant, victim = variants[turn % 2]
    recovery = in_window(site.workspace, reopen)
    return Plan(variant, site.workspace, victim, recovery, _SWITCH_STEPS, seconds=0.005)


def _switch(window: MainWindow, voice: Probe, version: str | None, facts: Facts) -> None:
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
    wait_or_fail(window, lambda: acknowledged)
    page.keeper.changed.disconnect(on_changed)


def _show_training(window: MainWindow) -> None:
    run_command(window, "show_training")
    wait_or_fail(window, lambda: window.training.trainer.overview)


def _shelf(site: Site) -> ModelRegistry:
    with Workspace(site.workspace) as workspace:
        return open_registry(workspace)
