"""A morning's work with the real model and a real run, watched for what leaves the workspace."""

import logging
import os
import socket
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer

from hrgr_app.cli.main import main
from hrgr_app.services.crash_recovery import find_unsaved_texts
from hrgr_app.services.failures import LOG_PATH, reporting_uncaught_errors
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.shell.startup_notices import SecondWindowNotice
from hrgr_core.templates import editing
from tests.support import mishaps, tuned_site
from tests.support.images import cut_short, phantom, write_dicom
from tests.support.observing import Observer, network_sockets
from tests.support.window import PATIENCE_MS, WindowDriver

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads modes and /proc")

NAME, ID, WORDS = "Quillfeather", "ZX81734", "Xylophone"
PATIENT = {"PatientName": f"{NAME}^Zenobia", "PatientID": ID, "StudyInstanceUID": "1.2.3"}


@pytest.fixture
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def a_disc(folder):
    """Named after its patient, as are its files, of which two are bad."""
    folder.mkdir()
    write_dicom(folder / f"{NAME}.dcm", **PATIENT)
    cut_short(write_dicom(folder / f"{NAME}-cut.dcm", phantom(seed=1), PatientName=NAME))
    (folder / f"{NAME}.png").write_text(f"{NAME} {WORDS}", encoding="utf-8")
    with zipfile.ZipFile(folder.with_suffix(".zip"), "w") as packed:
        for file in folder.iterdir():
            packed.write(file, f"{NAME}/{file.name}")
    return folder.with_suffix(".zip")


def read_and_sign(gui, disc):
    with gui.qtbot.waitSignal(gui.window.importer.finished, timeout=PATIENCE_MS) as finished:
        gui.window.importer.start([disc])
    assert len(finished.args[0].left_out) == 2
    workspace = gui.window.jobs.workspace
    (study,) = (each.study.id for each in all_studies(workspace) if each.study.exam.uid == "1.2.3")
    gui.session.open(study)
    gui.wait_for_study(study)
    gui.wait_for_draft()
    with mishaps.locked(workspace.folder):
        gui.type(f" {WORDS} sign.")
        gui.wait(lambda: "not saved" in gui.notices() and find_unsaved_texts(workspace))
        assert open_to_others(workspace.folder) == []
    QTimer.singleShot(0, lambda: {}[f"{NAME} {WORDS}"])
    gui.wait(lambda: "KeyError" in gui.notices())
    gui.window.jobs.database.submit(Path(NAME, ID).read_bytes, print)
    gui.wait(lambda: gui.reading.signing.is_armed and gui.session.autosave.is_idle)
    with gui.qtbot.waitSignal(gui.reading.signing.signed, timeout=PATIENCE_MS):
        gui.reading.signing.request()
        gui.panel.confirmation.confirmed.emit()


def curate_and_fine_tune(gui):
    """Returns the network sockets that the model and the run held meanwhile."""
    store, jobs, sockets = gui.window.templates, gui.window.jobs, set()
    library = store.curation.library
    edit = editing.add_wordings(library, next(iter(library)).id, [f"{WORDS} lungs."])
    with gui.qtbot.waitSignal(store.committed, timeout=PATIENCE_MS):
        store.commit(library, edit, lambda _: None)

    def look(event):
        if event.done == event.total:
            assert open_to_others(jobs.workspace.folder) == []
            for process in (jobs.model, jobs.tuning):
                sockets.update(network_sockets(process.process_id))

    jobs.tuning.advanced.connect(look)
    with gui.qtbot.waitSignal(jobs.tuning.kept, timeout=PATIENCE_MS):
        jobs.tuning.start("Ann", None)
    return sockets


def run_commands(folder, out):
    exports = (
        f"export 1.2.3 --format {kind} --out {out}/r.{kind}" for kind in ("pdf", "sr", "hl7")
    )
    for command in (*exports, "templates mine", "outbox send", "backup", "check", "restore"):
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), "--workspace", str(folder)])
        assert stop.value.code == 0, command


def open_to_others(folder):
    found = []
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in (".", *folders, *files)):
            try:
                found += [path] if path.stat().st_mode & 0o077 else []
            except FileNotFoundError:
                continue
    return found


def secrets_in(text):
    return [secret for secret in (NAME, ID, WORDS) if secret.lower() in text.lower()]


@pytest.mark.qt_no_exception_capture
@pytest.mark.usefixtures("_usual_umask")
def test_nothing_of_a_patient_leaves_the_workspace(
    qtbot, qapp, qtlog, toy_model, toy_collection, tmp_path, monkeypatch, capfd, caplog, request
):
    apply_theme(qapp)
    caplog.set_level(logging.WARNING)
    tuned_site.use_toy_starter(monkeypatch, toy_model)
    disc, folder, out = a_disc(tmp_path / NAME), tmp_path / "workspace", tmp_path / "exports"
    out.mkdir()
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    sockets_before = network_sockets(os.getpid())

    with Observer(tmp_path / "observed", monkeypatch) as observer:
        with Workspace(folder) as workspace:
            tuned_site.import_site(workspace, toy_collection, out / "site.csv")
            choose_user(workspace, "Ann")
            gui = WindowDriver(qtbot, workspace)
            request.addfinalizer(gui.abandon)
            SecondWindowNotice(
                gui.window.jobs.workspace,
                gui.window.jobs.lister,
                gui.window.jobs.events,
                gui.window.notifier,
                gui.window,
            ).look()
            with reporting_uncaught_errors(gui.window.uncaught.emit):
                gui.wait_for_draft()
                read_and_sign(gui, disc)
            sockets = curate_and_fine_tune(gui) | network_sockets(os.getpid())
            gui.close()
        run_commands(folder, out)

    assert (observer.seen("network"), sockets - sockets_before) == ([], set())
    started = "\n".join(observer.seen("started"))
    assert all(child in started for child in ("serve-model", "fine-tune"))
    log = (folder / LOG_PATH).read_text(encoding="utf-8")
    assert all(failure in log for failure in ("SQLITE_BUSY", "KeyError", "ENOENT"))
    said = [capfd.readouterr().err, caplog.text, *(each.message for each in qtlog.records)]
    assert secrets_in("\n".join([log, started, observer.children_said(), *said])) == []

    written = map(Path, observer.seen("wrote"))
    elsewhere = {file for file in written if not any(map(file.is_relative_to, (folder, out)))}
    elsewhere |= {*temporary.rglob("*"), *Path.home().rglob("*")}
    for file in (each for each in elsewhere if "__pycache__" not in each.parts):
        content = file.read_bytes() if file.is_file() else b""
        assert secrets_in(f"{file} {content.decode(errors='ignore')}") == []
        # Python tries the temporary folder with a file that it deletes at once.
        assert file.exists() or temporary in (file, file.parent), "it is gone, and was not searched"

    made = {each.name for each in folder.iterdir()}
    assert made >= {"backups", "cache", "images", "logs", "models", "unsaved"}
    assert open_to_others(folder) == []


def test_the_observer_would_see_a_socket(tmp_path, monkeypatch):
    """They are made, and never bound or connected."""
    with Observer(tmp_path / "observed", monkeypatch) as observer:
        socket.socket().close()
        subprocess.run([sys.executable, "-c", "import socket; socket.socket().close()"], check=True)
    assert len(observer.seen("network")) == 2
