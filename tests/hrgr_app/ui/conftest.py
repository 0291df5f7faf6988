import pytest

from hrgr_app.jobs import model_process
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.ui.common.theme import apply_theme
from tests.support import scripted_model
from tests.support.accounts import reader_named
from tests.support.drafts import guessing_draft
from tests.support.images import phantom, write_dicom
from tests.support.report_driver import offer
from tests.support.window import WindowDriver


@pytest.fixture(scope="session")
def theme(qapp):
    apply_theme(qapp)


@pytest.fixture
def add_study(workspace, tmp_path):
    """A function that adds a study. They are numbered from 1, each of its own patient."""

    def add(number, seed=0, **attributes):
        defaults = {
            "PatientID": f"P{number}",
            "PatientName": f"Patient^Number{number}",
            "StudyInstanceUID": f"1.2.{number}",
        }
        file = tmp_path / f"{number}-{seed}.dcm"
        import_paths(workspace, [write_dicom(file, phantom(seed=seed), **defaults | attributes)])

    return add


@pytest.fixture
def open_gui(qtbot, theme, workspace, monkeypatch):
    """The real window on the test's workspace, with a scripted process in the model's place."""
    guis = []

    def open_(behaviour="draft", reader="Reader One", **options):
        command = scripted_model.command(behaviour)
        monkeypatch.setattr(model_process, "worker_command", lambda model, cache: command)
        if reader:
            reader_named(workspace, reader)
        guis.append(WindowDriver(qtbot, workspace, **options))
        return guis[-1]

    yield open_
    for gui in guis:
        gui.abandon()


@pytest.fixture
def gui(add_study, open_gui):
    """Two unread studies, the first of them open with its draft."""
    add_study(1)
    add_study(2)
    opened = open_gui()
    opened.wait_for_draft()
    return opened


@pytest.fixture
def effusion_gui(add_study, open_gui, workspace):
    """Two studies. The open one has `guessing_draft`."""
    add_study(1, PatientSex="M")
    add_study(2)
    offer(workspace, guessing_draft())
    gui = open_gui()
    gui.wait_for_draft()
    return gui
