import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import imagecodecs
import pytest

from hrgr_app.services.doctor import checks
from hrgr_app.services.doctor.checks import check_decoders
from hrgr_app.services.doctor.workspace import check_workspace
from hrgr_app.services.workspace import DATABASE_NAME
from hrgr_core import system_libraries
from hrgr_core.imaging.dicom.decoder_plugin import SYNTAXES
from hrgr_db import models
from hrgr_db.models import ModelRecord
from hrgr_db.records import ModelOrigin
from hrgr_resources import STARTER_MODEL
from tests.support.nvidia import OLD_DRIVER, RTX_4070, fit_cards

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux's displays")


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def problems(results):
    return {each.topic: each for each in results if each.level != "ok"}


def set_revision(workspace, revision):
    workspace.close()
    with closing(sqlite3.connect(workspace.folder / DATABASE_NAME)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = ?", [revision])


@pytest.fixture
def shadow(tmp_path, monkeypatch):
    """Puts a broken package in front of the real one, for child processes."""

    def shadow(name, code):
        (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    return shadow


@on_linux
def test_a_computer_with_no_display_and_no_workspace_works_and_is_left_alone(hrgr, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    status, output, _ = hrgr("doctor", "--json")
    report = json.loads(output)
    assert (status, report["works"]) == (0, True)
    last = {each["topic"]: each for each in report["checks"]}
    assert {"hrgr", "qt", "fonts", "decoders", "torch", "gpu", "workspace", "disk"} <= set(last)
    assert (last["display"]["level"], last["qt"]["level"]) == ("warning", "ok")
    assert "the starter, drafted the sample" in last["model"]["text"]
    assert all(syntax.keyword in output for syntax in SYNTAXES)
    assert contents(Path.home()) == {}


@on_linux
def test_a_qt_that_aborts_and_a_torch_that_crashes_are_lines(hrgr, monkeypatch, shadow):
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    shadow("torch", "import os; os._exit(9)")
    status, output, errors = hrgr("doctor")
    failures = [line for line in output.splitlines() if line.startswith("FAILED")]
    assert (status, errors, len(failures)) == (1, "", 2)
    assert 'Could not find the Qt platform plugin "absent"' in failures[0]
    assert "status 9" in failures[1]


@on_linux
def test_a_missing_system_library_is_named_with_the_way_to_install_it(monkeypatch, shadow):
    shadow("PySide6", "raise ImportError('libEGL.so.1: cannot open shared object file')")
    monkeypatch.setattr(system_libraries, "_loads", lambda library: library != "libEGL.so.1")
    monkeypatch.setattr(system_libraries.shutil, "which", lambda name: name == "apt-get")
    qt = problems(checks.check_display())["qt"]
    assert qt.level == "failed"
    assert "libEGL.so.1: cannot open" in qt.text
    assert qt.remedy.endswith("apt-get install -y --no-install-recommends libegl1")


@on_linux
def test_missing_fonts_are_told(tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    fonts = [each for each in checks.check_display() if each.topic == "fonts"]
    assert [each.level for each in fonts] == ["failed", "warning"]
    assert "fonts-noto-cjk" in fonts[1].remedy


def test_a_windows_without_its_runtime_is_told_where_to_get_it(shadow):
    shadow("torch", "raise OSError('[WinError 126] Error loading c10.dll')")
    assert "vc_redist.x64.exe" in problems(checks.check_drafting(STARTER_MODEL))["torch"].remedy


@pytest.mark.parametrize(
    ("card", "remedy"),
    [(RTX_4070, "cu130 build, which `python run.py install`"), (OLD_DRIVER, "Update it to 525")],
)
def test_a_card_that_torch_does_not_see_gets_a_remedy(tmp_path, monkeypatch, card, remedy):
    found = {"torch": "2", "device": "cpu", "why": "", "fell_back": False, "problem": "None."}
    monkeypatch.setattr(checks, "_probe", lambda *_: found)
    fit_cards(tmp_path, monkeypatch)
    assert "gpu" not in problems(checks.check_drafting(STARTER_MODEL))
    fit_cards(tmp_path, monkeypatch, card)
    gpu = problems(checks.check_drafting(STARTER_MODEL))["gpu"]
    assert (gpu.level, card.name in gpu.text, remedy in gpu.remedy) == ("warning", True, True)


def test_a_missing_codec_names_its_transfer_syntaxes(monkeypatch):
    monkeypatch.setattr(imagecodecs.JPEGLS, "available", False)
    lack = problems(check_decoders())["decoders"]
    assert (lack.level, lack.text) == ("failed", "None for JPEGLSLossless, JPEGLSNearLossless")


def test_a_damaged_active_model_fails_with_the_way_back(workspace, monkeypatch):
    from hrgr_core.model.manifest import read_manifest
    from hrgr_core.model.worker import try_drafting

    record = ModelRecord("0" * 12, ModelOrigin.IMPORTED, path=f"models/{'0' * 12}")
    with workspace.db.write() as tx:
        models.register(tx, record, read_manifest(STARTER_MODEL), None)
        models.activate(tx, record.version, record.version, "Ann", is_rollback=False)
    _, active = check_workspace(workspace.folder)
    assert active == workspace.folder / record.path
    device = {"device": "cpu", "why": "", "fell_back": False}
    monkeypatch.setattr(checks, "_probe", lambda _, m, *images: try_drafting(Path(m), []) | device)
    model = problems(checks.check_drafting(active))["model"]
    assert model.level == "failed"
    assert "hrgr models rollback" in model.remedy


@pytest.mark.parametrize(("revision", "level"), [("0003", "ok"), ("9999", "failed")])
def test_another_format_is_told_and_not_migrated(workspace, revision, level):
    set_revision(workspace, revision)
    before = contents(workspace.folder)
    [told] = (each for each in check_workspace(workspace.folder)[0] if each.topic == "format")
    assert (told.level, told.text[:4]) == (level, revision)
    assert contents(workspace.folder) == before


def test_the_last_backup_is_told(hrgr, workspace):
    assert "backup" in problems(check_workspace(workspace.folder)[0])
    assert hrgr("backup", "--workspace", workspace.folder)[0] == 0
    assert "backup" not in problems(check_workspace(workspace.folder)[0])


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_an_open_folder_on_a_share_gets_warnings(workspace, monkeypatch):
    assert "privacy" not in problems(check_workspace(workspace.folder)[0])
    for path in (workspace.folder, workspace.images):
        path.chmod(0o755)
    monkeypatch.setattr("hrgr_app.services.doctor.workspace.is_on_network", lambda folder: True)
    seen = check_workspace(workspace.folder)[0]
    assert {"privacy", "disk"} <= set(problems(seen))
    assert all(each.level != "failed" for each in seen)


def test_a_file_that_is_no_database_or_no_folder_fails(tmp_path):
    (tmp_path / DATABASE_NAME).write_bytes(b"not a database" * 100)
    assert problems(check_workspace(tmp_path)[0])["workspace"].level == "failed"
    assert problems(check_workspace(tmp_path / DATABASE_NAME)[0])["disk"].level == "failed"


def test_images_without_a_database_are_no_new_workspace(tmp_path):
    (tmp_path / "images" / "00").mkdir(parents=True)
    (tmp_path / "images" / "00" / f"{'0' * 64}.dcm").touch()
    assert "lost its database" in problems(check_workspace(tmp_path)[0])["workspace"].text


@pytest.mark.only_on("postgresql")
def test_a_shared_workspace_is_told_without_calling_its_server(workspace):
    seen, _ = check_workspace(workspace.folder)
    assert "shared through PostgreSQL" in seen[0].text
    assert all(each.level != "failed" for each in seen)
