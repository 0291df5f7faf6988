from dataclasses import replace

import pytest
from pydicom import dcmread, uid

from hrgr_app.services.export.release import assemble_report
from hrgr_app.services.importing.documents import inspect_report
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.importing.receiving import receive_instance
from hrgr_app.services.importing.redecoding import redecode_names
from hrgr_app.services.priors import priors_of
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.settings import FALLBACK_ENCODING
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import all_studies
from hrgr_core.errors import FileError
from hrgr_core.interop.dicom.instances import encode_file
from hrgr_core.interop.dicom.structured_report import structured_report
from hrgr_core.interop.outgoing_report import OutgoingAddendum
from hrgr_core.reports.report import Report
from hrgr_db import training_examples, users
from hrgr_db.records import Status
from tests.support.deliveries import write_outside_report
from tests.support.images import item, phantom, write_dicom

OLD = {"StudyInstanceUID": "1.2.1", "StudyDate": "20230105"}


@pytest.fixture
def films(tmp_path):
    return lambda **who: [
        write_dicom(tmp_path / "old.dcm", **OLD, **who),
        write_dicom(tmp_path / "new.dcm", phantom(seed=1), StudyInstanceUID="1.2.2", **who),
    ]


@pytest.fixture
def report(tmp_path):
    def write(text="Small left effusion.", **attributes):
        return write_outside_report(tmp_path / uid.generate_uid(), text, **OLD | attributes)

    return write


def prior(workspace):
    (current,) = (each.study for each in all_studies(workspace) if each.study.exam.uid == "1.2.2")
    (only,) = priors_of(workspace, current.id)
    return only


def replacing(sop_uid):
    series = item(ReferencedSOPSequence=[item(ReferencedSOPInstanceUID=sop_uid)])
    return {"PredecessorDocumentsSequence": [item(ReferencedSeriesSequence=[series])]}


@pytest.mark.both_databases
@pytest.mark.parametrize("order", [1, -1])
def test_before_or_after_its_images_it_is_the_priors_and_not_ours(workspace, films, report, order):
    file = report("Effusion.\r\nNo mass.", PatientBirthDate="")
    first, _ = (import_paths(workspace, paths) for paths in [[file], films()][::order])
    assert ["once its study's images arrive" in w for w in first.warnings] == [True][: order + 1]
    earlier = prior(workspace)
    (outside,) = earlier.outside
    assert outside.text.endswith("Effusion.\nNo mass.")
    assert (outside.is_final, outside.authors) == (True, ("Far, Ada",))
    assert (workspace.folder / outside.path).read_bytes() == file.read_bytes()
    assert (earlier.report, earlier.study.status) == (None, Status.UNREAD)
    with workspace.db.read() as tx:
        assert training_examples.list_examples(tx) == []
    again = import_paths(workspace, [file])
    assert (again.duplicates, again.new_reports, prior(workspace)) == (1, 0, earlier)


def test_in_one_import_with_its_images_there_is_nothing_to_warn_of(workspace, films, report):
    result = import_paths(workspace, [report(), *films()])
    assert (result.new_reports, result.warnings, len(prior(workspace).outside)) == (1, [], 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "other",
    [
        {"PatientID": "P002"},
        {"PatientID": ""},
        {"PatientName": "Roe^Joan"},
        {"PatientBirthDate": "19710315"},
        {"IssuerOfPatientID": "B"},
    ],
)
def test_it_is_never_shown_on_another_patient(workspace, films, report, other, order):
    deliveries = [[report(**other)], films(IssuerOfPatientID="A")][::order]
    _, second = (import_paths(workspace, paths) for paths in deliveries)
    assert prior(workspace).outside == ()
    assert "name different patients" in second.warnings[0]


@pytest.mark.parametrize(
    "attributes",
    [
        {"SOPClassUID": uid.XRayRadiationDoseSRStorage},
        {"SOPClassUID": uid.EnhancedSRStorage, "title_code": "113701"},
        {"SOPClassUID": uid.ChestCADSRStorage},
        {"SOPClassUID": uid.KeyObjectSelectionDocumentStorage},
    ],
)
def test_a_machines_record_is_no_report(workspace, films, report, attributes):
    file = report(**attributes)
    assert [error.path for error in import_paths(workspace, [file, *films()]).left_out] == [file]
    assert receive_instance(workspace, file.read_bytes()).other_objects == 1
    assert prior(workspace).outside == ()


@pytest.mark.parametrize(
    "flag",
    [
        {"VerificationFlag": "UNVERIFIED"},
        {"VerificationFlag": None},
        {"CompletionFlag": "PARTIAL"},
        {"PreliminaryFlag": "PRELIMINARY"},
    ],
)
def test_one_that_is_not_final_never_displaces_one_that_is(workspace, films, report, flag):
    files = [report("Mass.", SOPInstanceUID="1.9"), report("Normal.", **replacing("1.9"), **flag)]
    import_paths(workspace, [*films(), *files])
    shown = [(each.text.split()[-1], each.is_final) for each in prior(workspace).outside]
    assert shown == [("Mass.", True), ("Normal.", False)]


@pytest.mark.parametrize(("text", "count"), [("Mass. Addendum: old.", 1), ("Addendum: old.", 2)])
def test_a_new_version_hides_only_what_it_repeats(workspace, films, report, text, count):
    files = [report("Mass.", SOPInstanceUID="1.9"), report(text, **replacing("1.9"))]
    import_paths(workspace, [*films(), *files])
    outside = prior(workspace).outside
    assert (outside[0].text.endswith(text), len(outside)) == (True, count)


def test_our_own_report_coming_back_is_no_second_one(workspace, films):
    old = next(iter(import_paths(workspace, films()).studies))
    signer = choose_user(workspace, "Reader One")
    sign_report(workspace, open_case(workspace, old).study, Report(impression="Normal."), signer)
    ours = assemble_report(workspace, old)
    result = receive_instance(workspace, encode_file(structured_report(ours)))
    assert (result.duplicates, result.new_reports, prior(workspace).outside) == (1, 0, ())

    another_sites = replace(ours, signed_at=ours.signed_at.replace(year=2024, day=1))
    receive_instance(workspace, encode_file(structured_report(another_sites)))
    assert len(prior(workspace).outside) == 1

    addendum = OutgoingAddendum("Reader Two", another_sites.signed_at, "A nodule after all.")
    receive_instance(
        workspace, encode_file(structured_report(replace(another_sites, addenda=(addendum,))))
    )
    (amended,) = prior(workspace).outside
    assert amended.text == "Addendum: A nodule after all.\nImpression: Normal."


@pytest.mark.parametrize("undefined_lengths", [False, True])
def test_a_cut_file_never_gives_half_a_report(report, undefined_lengths):
    file = report()
    dataset = dcmread(file)
    dataset.ContentSequence.append(dcmread(report("Pneumothorax.")).ContentSequence[0])
    dataset["ContentSequence"].is_undefined_length = undefined_lengths
    for node in dataset.ContentSequence:
        node.is_undefined_length_sequence_item = undefined_lengths
    dataset.save_as(file)
    whole = file.read_bytes()
    assert inspect_report(file, whole, None).report.text.endswith("effusion.\nPneumothorax.")
    for size in range(len(whole) - 300, len(whole), 2):
        with pytest.raises(FileError):
            inspect_report(file, whole[:size], None)


def test_it_follows_its_patient_when_the_fallback_encoding_changes(workspace, films, report):
    who = {"PatientName": "张三丰".encode("gbk")}
    import_paths(workspace, [*films(**who), report("心影增大。".encode("gbk"), **who)])
    with workspace.db.write() as tx:
        users.store_settings(tx, None, {FALLBACK_ENCODING.name: "gbk"})
    redecode_names(workspace)
    assert prior(workspace).outside[0].text.endswith("心影增大。")


def test_real_reports(workspace, shared_data):
    result = import_paths(workspace, sorted((shared_data / "dicom").glob("sr_*.dcm")))
    assert (result.new_reports, result.left_out, list(all_studies(workspace))) == (3, [], [])
