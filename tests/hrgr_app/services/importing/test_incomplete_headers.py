"""The views of one study, of which some say less of the patient than others."""

from datetime import date
from itertools import permutations

import pytest

from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.importing.redecoding import redecode_names
from hrgr_app.services.priors import priors_of
from hrgr_app.services.worklist import all_studies
from hrgr_core.translation import LANGUAGE_VARIABLE, Message
from hrgr_db import studies
from hrgr_db.records import Identity
from tests.support.images import phantom, write_dicom
from tests.support.integrity import integrity_problems
from tests.support.pacs import film

WHOLE = {"IssuerOfPatientID": "NORTH", "AccessionNumber": "A1"}
JANE = Identity("P001", "NORTH", "Doe, Jane", date(1970, 3, 15), "F")


@pytest.mark.both_databases
@pytest.mark.parametrize("empty", ["IssuerOfPatientID", "PatientBirthDate", "PatientName"])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_they_are_one_study_of_the_fully_named_patient(workspace, tmp_path, empty, order):
    import_paths(workspace, [film(tmp_path, 9, StudyDate="20200101", IssuerOfPatientID="NORTH")])
    less = WHOLE | {empty: "", "AccessionNumber": ""}
    views = [film(tmp_path, view=1, **less), film(tmp_path, view=2, **WHOLE)]
    for each in (*order, *order):
        receive_instance(workspace, views[each].read_bytes())
    earlier, entry = all_studies(workspace)
    assert (entry.study.patient.identity, entry.study.exam.accession) == (JANE, "A1")
    assert (len(entry.views), entry.needs_attention, earlier.needs_attention) == (2, False, False)
    assert (len(priors_of(workspace, entry.study.id)), integrity_problems(workspace.folder)) == (
        1,
        [],
    )


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_an_empty_birth_date_never_joins_two_people(workspace, tmp_path, order):
    born = ("", "19700315", "19510203")
    import_paths(workspace, [film(tmp_path, view=n, PatientBirthDate=born[n]) for n in order])
    entries = list(all_studies(workspace))
    dates = {str(each.study.patient.identity.birth_date) for each in entries}
    assert dates >= {"1970-03-15", "1951-02-03"}
    assert all(each.needs_attention for each in entries)


@pytest.mark.parametrize(
    "other", [{"PatientID": ""}, {"IssuerOfPatientID": "SOUTH"}, {"PatientName": "Roe^Ann"}]
)
def test_another_value_or_no_id_still_keeps_them_apart(workspace, tmp_path, other):
    views = [film(tmp_path, **WHOLE), film(tmp_path, view=2, **WHOLE | other)]
    assert import_paths(workspace, views).new_studies == 2


def test_reading_the_names_again_keeps_what_a_later_view_added(workspace, tmp_path):
    who = {"SpecificCharacterSet": "ISO_IR 192", "PatientName": "王^芳"}
    views = [film(tmp_path, PatientBirthDate="", **who), film(tmp_path, view=2, **who | WHOLE)]
    import_paths(workspace, views)
    assert redecode_names(workspace) == 0


def test_why_a_view_is_missing_is_stored_for_readers_of_any_language(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh_CN")
    file = write_dicom(tmp_path / "a.dcm", phantom(), NumberOfFrames=1001)
    study_id = import_paths(workspace, [file]).first_study
    with workspace.db.read() as tx:
        (missing,) = studies.images_of(tx, study_id)
    reason = Message.decode(missing.instance.problem)
    assert reason.in_language("en") == "the image has 1001 frames, over the limit of 1000"
    assert "1001" in str(reason) != reason.in_language("en")
    plain_text = "the file has no pixel data"  # As earlier versions stored it.
    assert Message.decode(plain_text).in_language("en") == plain_text != str(Message(plain_text))
