"""Whatever is wrong with a workspace, a command says so in one sentence and fails."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from hrgr_app.services import failures
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import DATABASE_NAME
from hrgr_core.model import model_files
from hrgr_core.reports.report import Report
from hrgr_resources import STARTER_MODEL
from tests.support import mishaps
from tests.support.images import write_dicom

READERS = (
    *("list", "draft film.dcm", "templates list", "templates mine", "templates export t.json"),
    *("models list", "models export starter m.zip", "models rollback", "finetune"),
    *("connections list", "connections remove pacs", "outbox list", "outbox send"),
    *("outbox retry 1", "outbox withdraw 1", "outbox add 1.2.3", "pacs find", "stations status"),
    *(
        "audit",
        "correct removed",
        "correct remove 1.2.3 --reason Phantom",
        "models activate starter",
    ),
)
WRITERS = (
    *("import film.dcm", "export 1.2.3 --format text --out report.txt", "models exclude 1.2.3"),
    *("export-research --out research", "connections station --ae-title HERE"),
)


@pytest.fixture
def folder(workspace, tmp_path, monkeypatch):
    """Closed, with one signed study. Commands run beside it."""
    import_paths(workspace, [write_dicom(tmp_path / "first.dcm", StudyInstanceUID="1.2.3")])
    signer = choose_user(workspace, "Ann")
    sign_report(workspace, open_case(workspace, 1).study, Report(impression="Clear."), signer)
    workspace.close()
    write_dicom(tmp_path / "film.dcm")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HRGR_WORKSPACE", str(workspace.folder))
    return workspace.folder


def unclear(hrgr, commands, *advice):
    """The commands that did not fail with one line that holds the advice."""
    outcomes = {command: hrgr(*command.split()) for command in commands}
    return {
        command: (code, err)
        for command, (code, _, err) in outcomes.items()
        if (code, len(err.splitlines())) != (1, 1) or not any(each in err for each in advice)
    }


def from_a_newer_version(file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (from_a_newer_version, "update HRGR"),
        (lambda file: file.write_bytes(b"a letter, " * 1000), "hrgr restore"),
        (lambda file: file.write_bytes(file.read_bytes()[:10_000]), "hrgr restore"),
        (lambda file: file.write_bytes(b""), "hrgr restore"),
        (lambda file: file.unlink(), "hrgr restore"),
    ],
    ids=["newer", "overwritten", "cut short", "empty", "deleted"],
)
def test_a_database_that_cannot_be_used_is_refused_and_left_as_it_is(hrgr, folder, spoil, advice):
    spoil(file := folder / DATABASE_NAME)
    before = file.exists() and file.read_bytes()
    assert unclear(hrgr, (*READERS, *WRITERS, "backup"), advice) == {}
    assert (file.exists() and file.read_bytes()) == before


@pytest.mark.parametrize("mishap", [mishaps.locked, mishaps.read_only])
def test_a_database_that_takes_no_writes_can_still_be_read(hrgr, folder, mishap):
    with mishap(folder):
        assert unclear(hrgr, WRITERS, mishaps.MISHAPS[mishap]) == {}
        assert "1.2.3" in hrgr("list")[1]
    assert hrgr("import", "film.dcm")[0] == 0


def test_a_full_disk_loses_nothing(hrgr, folder):
    with mishaps.full(folder):
        assert unclear(hrgr, (*WRITERS, "backup"), "not full", "free some space") == {}
    assert (hrgr("check")[0], hrgr("import", "film.dcm")[0]) == (0, 0)


def test_a_damaged_model_is_named_with_the_remedy(hrgr, folder, tmp_path, monkeypatch):
    model = shutil.copytree(STARTER_MODEL, tmp_path / "model")
    (model / "vocabulary.json").write_text("{}", encoding="utf-8")
    assert unclear(hrgr, ["models import model"], "vocabulary.json: the file is damaged; get") == {}
    monkeypatch.setattr(model_files, "STARTER_MODEL", model)
    assert unclear(hrgr, [f"draft film.dcm --model {model}"], "install HRGR again") == {}


def test_an_unforeseen_error_is_a_sentence_and_is_logged(hrgr, folder, monkeypatch):
    monkeypatch.setattr("hrgr_app.cli.studies.all_studies", lambda workspace: {}["Doe, Jane"])
    assert unclear(hrgr, ["list"], "went wrong (KeyError)") == {}
    log = (folder / failures.LOG_PATH).read_text(encoding="utf-8")
    assert ("hrgr_app.cli.studies:" in log, "Doe" in log) == (True, False)


def test_with_no_workspace_to_log_in_the_sentence_says_where(hrgr, monkeypatch):
    monkeypatch.setattr(failures._log, "file", None)
    monkeypatch.setattr("hrgr_core.nlp.labeller.label_sections", lambda *_: {}["Doe, Jane"])
    status, _, told = hrgr("label", "Clear.")
    assert (status, told.count("\n"), f"(KeyError in {__name__}:" in told) == (1, 1, True)
    assert ("hrgr.log" in told, "Doe" in told) == (False, False)


def test_the_log_stays_small_and_never_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(failures, "MAX_LOG_BYTES", 200)
    failures.log_to(tmp_path)
    for status in (*range(30), 29, 29):
        failures.log_exit("model", status)
    logs = sorted((tmp_path / "logs").iterdir())
    assert [(log.name, log.stat().st_size < 400) for log in logs] == [
        ("hrgr.log", True),
        ("hrgr.log.1", True),
    ]
    assert "".join(log.read_text(encoding="utf-8") for log in logs).count("status 29") == 1
    shutil.rmtree(tmp_path)
    failures.log_error(OSError())
    assert not tmp_path.exists()
