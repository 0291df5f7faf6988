import pytest

from hrgr_app.services.audit import audit_trail, record_viewing
from hrgr_app.services.leases import new_holder, take_over
from hrgr_app.services.models import activate, roll_back
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.templates import make_change, open_library, reverse_change
from hrgr_app.services.training.model_transfer import export_model
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.templates.editing import retire
from hrgr_db import audit
from hrgr_db.errors import DatabaseError
from tests.support.accounts import reader_named
from tests.support.corrections import audit_actions, move, trail_problems
from tests.support.exporting import CHINESE, Clinic
from tests.support.released import unpack_released


def test_curating_and_changing_the_model_are_entered(site, candidate, tmp_path):
    reader, before = reader_named(site, "Cora Curator"), len(audit_actions(site))
    library = open_library(site).library
    edit = retire(library, [next(iter(library)).id])
    reverse_change(site, make_change(site, library, edit, reader.name).revision, reader.name)
    activate(site, candidate.version, reader.name)
    roll_back(site, reader.name)
    export_model(site, candidate.version, tmp_path / "model.zip")
    entries = list(audit_trail(site))[before:]
    expected = ["curated", "curated", "activated", "rolled_back", "exported_model"]
    assert [(each.act, each.reader) for each in entries] == [(a, reader.name) for a in expected]
    assert entries[2].facts["model"] == candidate.version


def test_a_released_workspace_checks_clean_and_its_trail_survives_the_move(tmp_path, cluster):
    with Workspace(unpack_released(tmp_path / "old")) as old:
        assert (audit_actions(old), trail_problems(old)) == ([], ())
        clinic = Clinic(old, tmp_path)
        study = clinic.mark_preliminary(
            clinic.add(), CHINESE + "\x00", ticks={"b": True, "a": False}
        )
        take_over(old, study, new_holder(), reader_named(old, "王芳"))
        clinic.amend(clinic.sign(study, CHINESE + "\x00\x01"), "𠮷")
        move(old, study)
        hashes = [entry.hash for entry in audit_trail(old)]
        assert ("took_over" in audit_actions(old, study), trail_problems(old)) == (True, ())
        move_to_server(old, cluster.empty_database(), None, lambda reason: None)
    with Workspace(tmp_path / "old") as shared:
        record_viewing(shared, study)
        assert [entry.hash for entry in audit_trail(shared)][:-2] == hashes
        assert (audit_actions(shared)[-2:], trail_problems(shared)) == (
            ["moved_to_server", "viewed"],
            (),
        )


def test_without_its_entry_nothing_is_signed_or_exported_but_reading_goes_on(
    workspace, tmp_path, monkeypatch
):
    def refuse(*arguments):
        raise DatabaseError("The disk is full.")

    clinic = Clinic(workspace, tmp_path)
    study = clinic.write(clinic.add())
    monkeypatch.setattr(audit, "record_all", refuse)
    record_viewing(workspace, study)
    for act in (clinic.sign, lambda study: clinic.export(study, "text")):
        with pytest.raises(HrgrError, match="disk is full"):
            act(study)
    assert (clinic.case(study).signature, audit_actions(workspace, study)) == (None, ["imported"])
