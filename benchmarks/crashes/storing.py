"""Importing, and migrating a released workspace."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.crashes.driving import hrgr, in_window, wait_or_complain
from benchmarks.crashes.facts import read_facts_and_schema
from benchmarks.crashes.lives import Script, Voice
from benchmarks.crashes.moments import Step
from benchmarks.crashes.site import Plan, Site, Source
from hrgr_app.ui.main_window import MainWindow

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

    def drop_each(window: MainWindow, voice: Voice) -> None:
        voice.begin()
        for source in sources:
            start_import(window, voice, source)
            wait_or_complain(window, lambda: not window.importer.is_running)

    command = import_command(site.workspace, sources)
    variants = [("window", in_window(site.workspace, drop_each)), ("command", command)]
    variant, victim = variants[turn % 2]
    return Plan(variant, site.workspace, victim, command, _IMPORT_STEPS, seconds=0.02)


def start_import(window: MainWindow, voice: Voice, source: Source) -> None:
    def on_finished() -> None:
        window.importer.finished.disconnect(on_finished)
        if window.status.message.text().startswith("Import finished."):
            voice.told(source.facts)

    voice.tries(source.facts)
    window.importer.finished.connect(on_finished)
    window.importer.offer([source.path])


def import_command(workspace: Path, sources: Sequence[Source]) -> Script:
    def script(voice: Voice) -> None:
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

    def open_twin(voice: Voice) -> None:
        voice.begin()
        hrgr(twin, "list")

    steps = site.rehearse(open_twin).steps()
    migrated = {"schema": read_facts_and_schema(twin)["schema"]}

    def open_workspace(voice: Voice) -> None:
        voice.tries(migrated)
        voice.begin()
        hrgr(workspace, "list")
        voice.told(migrated)
        if not any(workspace.glob("backups/hrgr-*.sqlite")):
            raise RuntimeError("the workspace was migrated without a backup")

    steps[Step.CLOCK] -= 4  # The last few are too near the end.
    scripts = (open_workspace, open_workspace)
    return Plan(archive.stem, workspace, *scripts, steps, 0.005, read_facts_and_schema)
