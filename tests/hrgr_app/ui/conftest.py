import pytest

from hrgr_app.jobs import model_process
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.users import choose_user
from hrgr_app.ui.common.theme import apply_theme
from tests.support import scripted_model
from tests.support.drafts import guessing_draft
from tests.support.images import phantom, write_dicom
from tests.support.report_desk import offer
from tests.support.window import Desk


@pytest.fixture(scope="session")
def theme(qapp):
    apply_theme(qapp)


@pytest.fixture
def add_study(workspace, tmp_path):
    """Studies are numbered from 1, and each is of its own patient."""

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
def open_desk(qtbot, theme, workspace, monkeypatch):
    """The real window on the test's workspace, with a scripted process in the model's place."""
    desks = []

    def open_(behaviour="draft", reader="Reader One", **options):
        command = scripted_model.command(behaviour)
        monkeypatch.setattr(model_process, "worker_command", lambda model, cache: command)
        if reader:
            choose_user(workspace, reader)
        desks.append(Desk(qtbot, workspace, **options))
        return desks[-1]

    yield open_
    for desk in desks:
        desk.abandon()


@pytest.fixture
def desk(add_study, open_desk):
    """Two unread studies, the first of them open with its draft."""
    add_study(1)
    add_study(2)
    opened = open_desk()
    opened.wait_for_draft()
    return opened


@pytest.fixture
def effusion_desk(add_study, open_desk, workspace):
    """Two studies. The open one has `guessing_draft`."""
    add_study(1, PatientSex="M")
    add_study(2)
    offer(workspace, guessing_draft())
    desk = open_desk()
    desk.wait_for_draft()
    return desk
