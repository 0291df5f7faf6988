"""Models out and in."""

import hashlib
import json
import sys
import zipfile

import pytest

from hrgr_app.services.approved_words import change_approved_words
from hrgr_app.services.models import open_registry
from hrgr_app.services.templates import make_change, open_library
from hrgr_app.services.training.model_transfer import export_model, import_model
from hrgr_app.services.training.runs import locked_run
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.model import model_files
from hrgr_core.model.model_files import unpack, verify
from hrgr_core.templates import editing
from tests.support.toy_site import site_report
from tests.support.tuned_site import (
    copy_of,
    damage,
    import_site,
    train_without_keeping,
    use_toy_starter,
)


@pytest.fixture
def folder(trained_site, tmp_path):
    return copy_of(trained_site[0] / "run" / "candidate", tmp_path / "model")


def zipped(folder, inside="", **extra):
    with zipfile.ZipFile(archive := folder.with_suffix(".zip"), "w") as packed:
        for file in folder.iterdir():
            packed.write(file, inside + file.name)
        for name, content in extra.items():
            packed.writestr(name, content)
    return archive


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))


def test_a_model_travels_to_another_workspace_without_its_reports(
    site, candidate, workspace, tmp_path
):
    export_model(site, candidate.version, archive := tmp_path / "模型 1.zip")
    assert set(zipfile.ZipFile(archive).namelist()) == {*model_files.SIZE_LIMITS, "CARD.md"}
    imported = import_model(workspace, archive, "Bo")
    model, registry = imported.model, open_registry(workspace)
    assert (model.origin, model.author, model.parent) == ("imported", "Bo", candidate.parent)
    assert (model.verdict, imported.was_known, registry.active == model) == (None, False, False)
    assert verify(workspace.folder / model.path) == verify(site.folder / candidate.path)


def test_no_name_reaches_an_exported_model(
    workspace, toy_model, toy_collection, tmp_path, monkeypatch
):
    use_toy_starter(monkeypatch, toy_model)
    more = " Kowalski protocol was used. As Long advises, a galaxy sign is sought."
    more += " Vexillary views were taken."
    import_site(workspace, toy_collection, tmp_path / "site.csv", lambda n: site_report(n) + more)
    change_approved_words(workspace, approve=["vexillary"])
    library = open_library(workspace).library
    make_change(
        workspace,
        library,
        editing.create(library, editing.TemplateForm("Ask Okafor about it.")),
        "Ann",
    )
    outcome = train_without_keeping(workspace)
    with locked_run(workspace) as run:
        version = run.finish(outcome).version
    export_model(workspace, version, archive := tmp_path / "model.zip")
    with zipfile.ZipFile(archive) as packed:
        names = [name for name in packed.namelist() if not name.endswith(".safetensors")]
        text = b"".join(map(packed.read, names)).decode().lower()
    assert [word for word in ("kowalski", "okafor", "as long", "galaxy") if word in text] == []
    assert "vexillary views were taken" in text
    assert sys.platform == "win32" or archive.stat().st_mode & 0o077 == 0

    # It is now like a model that was tuned before reports were masked.
    change_approved_words(workspace, withdraw=["vexillary"])
    with pytest.raises(HrgrError, match=r"may be names: Vexillary\b"):
        export_model(workspace, version, tmp_path / "refused.zip")
    assert not (tmp_path / "refused.zip").exists()


def test_an_export_that_fails_leaves_nothing(site, candidate, tmp_path):
    with pytest.raises(FileError, match="inside the workspace"):
        export_model(site, candidate.version, site.folder / "hrgr.sqlite")
    (out := tmp_path / "out" / "a folder").mkdir(parents=True)
    with pytest.raises(FileError, match="cannot be written"):
        export_model(site, candidate.version, out)
    assert list(out.parent.iterdir()) == [out]


def test_only_a_models_own_files_leave_an_archive(folder, tmp_path):
    strays = {"../escaped": "x", str(tmp_path / "absolute"): "x", "my model/code.pkl": "x"}
    archive = zipped(folder, "my model/", **strays)
    before = set(tmp_path.iterdir())
    unpack(archive, tmp_path / "unpacked")
    assert set(tmp_path.iterdir()) - before == {tmp_path / "unpacked"}
    assert {f.name for f in (tmp_path / "unpacked").iterdir()} == {f.name for f in folder.iterdir()}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: damage(f / "agent.safetensors"), r"model\.zip.agent\.safetensors: .* damaged"),
        (lambda f: (f / "vocabulary.json").unlink(), "has no vocabulary.json"),
        (lambda f: (f / "model.json").unlink(), "exactly one model"),
        (lambda f: edit_manifest(f, format=99), "newer version"),
        (lambda f: edit_manifest(f, version="../images"), "version is not valid"),
        (lambda f: (f / "templates.json").write_bytes(b" " * 2**21), "over the limit of 1 MB"),
    ],
)
def test_an_unsound_model_is_refused_and_leaves_nothing(
    workspace, folder, monkeypatch, spoil, cause
):
    monkeypatch.setitem(model_files.SIZE_LIMITS, "templates.json", 2**20)
    spoil(folder)
    with pytest.raises(FileError, match=cause):
        import_model(workspace, zipped(folder), "Bo")
    assert not any(path.is_dir() for path in workspace.models.iterdir())
    assert len(open_registry(workspace).models) == 1


def test_an_archive_that_cannot_be_read_is_named(workspace, folder):
    damage(archive := zipped(folder))
    with pytest.raises(FileError, match=r"model\.zip: this is not a model's zip file"):
        import_model(workspace, archive, "Bo")
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_BZIP2) as packed:
        packed.write(folder / "model.json", "model.json")
    with pytest.raises(FileError, match="unusual way"):
        import_model(workspace, archive, "Bo")
    with pytest.raises(FileError, match="no such file"):
        import_model(workspace, folder / "gone.zip", "Bo")


def test_a_model_with_true_checksums_must_also_run(workspace, folder):
    (folder / "vocabulary.json").write_bytes(b"[]")
    checksums = {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in folder.iterdir()}
    edit_manifest(folder, checksums=checksums)
    with pytest.raises(FileError, match="does not load and draft"):
        import_model(workspace, folder / "model.json", "Bo")
    assert len(open_registry(workspace).models) == 1


def test_an_altered_model_cannot_pass_for_one_that_is_here(site, candidate, workspace, folder):
    edit_manifest(folder, credit="Altered.")
    with pytest.raises(FileError, match="differs from the model"):
        import_model(site, folder, "Bo")
    edit_manifest(folder, version=open_registry(workspace).find("starter").version)
    with pytest.raises(FileError, match="differs from the model"):
        import_model(workspace, folder, "Bo")
