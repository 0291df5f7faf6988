"""The receiver, with DCMTK's storescu as the sender."""

import errno
import os
import socket
from contextlib import closing
from dataclasses import replace

import pytest
from pydicom import dcmread, uid
from pynetdicom import AE

from hrgr_app.services.backup import copy_workspace
from hrgr_app.services.pacs.nodes import local_node, save_local_node
from hrgr_app.services.pacs.receiving import CannotReceiveError, ReceiverController
from hrgr_app.services.reading import open_case
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError, HrgrError
from hrgr_core.imaging.reading import read_image
from hrgr_core.interop.dicom.structured_report import SR_CLASSES
from hrgr_core.interop.network import association
from hrgr_core.interop.network.association import TRANSFER_SYNTAXES
from hrgr_core.interop.network.nodes import LocalNode
from hrgr_db import database
from tests.support.corrections import remove
from tests.support.deliveries import write_outside_report, write_rejection_note
from tests.support.images import write_structured_report
from tests.support.pacs import film, storescu, switch_receiver_on
from tests.support.servers import Relay

STORED = "Received Store Response (Success)"


@pytest.fixture
def problems():
    return []


@pytest.fixture
def receiver(workspace, problems):
    with closing(ReceiverController(workspace, problems.append)) as opened:
        yield opened


@pytest.fixture
def listen(workspace, receiver):
    def start(*caller, **changes):
        station = switch_receiver_on(workspace, *caller, **changes)
        receiver.follow_settings()
        return station.port

    return start


def files_on_disk(workspace):
    return [file for file in workspace.images.rglob("*") if file.is_file()]


def stored_files(workspace):
    cases = (open_case(workspace, entry.study.id) for entry in all_studies(workspace))
    return [workspace.image_file(image) for case in cases for image in case.images]


def test_it_is_off_until_switched_on_and_then_on_loopback_only(workspace, receiver, listen):
    receiver.follow_settings()
    assert receiver.listening_as is None
    with pytest.raises(HrgrError, match="at least one allowed sender"):
        save_local_node(workspace, LocalNode(receives=True))
    port = listen()
    listener = receiver._scp._server.socket
    assert listener.getsockname() == ("127.0.0.1", port)
    save_local_node(workspace, replace(local_node(workspace), receives=False))
    receiver.follow_settings()
    assert listener.fileno() == -1


@pytest.mark.both_databases
def test_it_belongs_to_one_station_and_one_window(workspace, receiver, listen, monkeypatch):
    listen()
    with closing(ReceiverController(workspace, pytest.fail)) as second:
        with pytest.raises(CannotReceiveError, match="Another program or window is using port"):
            second.follow_settings()
        with monkeypatch.context() as patch:
            patch.setenv("HRGR_STATION", "next door")
            second.follow_settings()
            assert second.listening_as is None
        receiver.close()
        second.follow_settings()
        assert second.listening_as


def test_only_listed_callers_get_in(workspace, listen, problems, tmp_path):
    file, port = film(tmp_path), listen("MODALITY@127.0.0.1")
    assert "Calling AE Title Not Recognized" in storescu(port, file, calling="OTHER")
    assert "Called AE Title Not Recognized" in storescu(port, file, called="OTHER")
    assert "Calling AE Title Not Recognized" in storescu(listen("MODALITY@127.0.0.9"), file)
    assert problems[0] == "OTHER at 127.0.0.1 was turned away: it is not an allowed sender."
    assert stored_files(workspace) == []
    assert storescu(listen("MODALITY@127.0.0.1"), file, file).count(STORED) == 2
    assert (len(stored_files(workspace)), len(problems)) == (1, 3)


def test_each_transfer_syntax_is_stored_as_it_was_sent(workspace, listen, tmp_path):
    options = {
        uid.ImplicitVRLittleEndian: "-xi",
        uid.ExplicitVRLittleEndian: "-xe",
        uid.ExplicitVRBigEndian: "-xb",
        uid.DeflatedExplicitVRLittleEndian: "-xd",
        uid.JPEGExtended12Bit: "-xx",
        uid.JPEGLosslessSV1: "-xs",
        uid.JPEGLSLossless: "-xt",
        uid.JPEG2000Lossless: "-xv",
        uid.RLELossless: "-xr",
    }
    port, sent = listen(), []
    for study, (syntax, option) in enumerate(options.items(), 1):
        sent.append(film(tmp_path, study, syntax=syntax))
        assert STORED in storescu(port, "--required", option, sent[-1])
    stored = stored_files(workspace)
    assert [dcmread(file).file_meta.TransferSyntaxUID for file in stored] == list(options)
    assert [read_image(f).pixel_hash for f in stored] == [read_image(f).pixel_hash for f in sent]
    assert {uid.HTJ2K, uid.JPEGBaseline8Bit, uid.JPEGLSNearLossless} < set(TRANSFER_SYNTAXES)


@pytest.mark.parametrize("pdu_bytes", [4096, 131072])
def test_a_film_is_whole_however_it_is_cut_up(workspace, listen, tmp_path, pdu_bytes):
    files = [film(tmp_path, study, size=500) for study in (1, 2)]
    assert storescu(listen(), "--max-send-pdu", pdu_bytes, *files).count(STORED) == 2
    assert list(map(dcmread, stored_files(workspace))) == list(map(dcmread, files))


def test_callers_that_speak_no_dicom_keep_nobody_out(workspace, listen, tmp_path):
    port = listen()
    for _ in range(20):
        with socket.create_connection(("127.0.0.1", port), 20) as monitor:
            monitor.shutdown(socket.SHUT_WR)
            assert monitor.recv(1) == b""
    with socket.create_connection(("127.0.0.1", port), 20) as mistaken:
        mistaken.sendall(b"\x0bMSH|^~\\&|RIS|meant for another port\r\x1c\r")
        assert mistaken.recv(1) == b"\x07"  # A-ABORT
    assert STORED in storescu(port, film(tmp_path))


def test_a_full_disk_is_not_acknowledged(workspace, listen, problems, tmp_path, monkeypatch):
    def fill(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file, port = film(tmp_path), listen()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill)
        assert "(Refused: OutOfResources)" in storescu(port, file)
    assert "could not be stored" in problems[0]
    assert (stored_files(workspace), files_on_disk(workspace)) == ([], [])
    assert STORED in storescu(port, file)


@pytest.mark.only_on("sqlite")
def test_an_image_that_cannot_be_committed_is_not_acknowledged(
    workspace, problems, tmp_path, monkeypatch
):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0)
    port = switch_receiver_on(workspace).port
    with (
        Workspace(workspace.folder) as other,
        closing(ReceiverController(other, problems.append)) as receiver,
    ):
        receiver.follow_settings()
        with workspace.db.write() as tx:
            tx.connection()
            assert "(Refused: OutOfResources)" in storescu(port, film(tmp_path))
    assert "locked" in problems[0]
    assert stored_files(workspace) == []


def test_what_is_not_stored_is_not_acknowledged(workspace, listen, problems, tmp_path):
    port = listen()
    assert "(Error: CannotUnderstand)" in storescu(port, film(tmp_path, PixelData=b"\0" * 64))
    assert "was refused: the pixel data is damaged or cut short" in problems[0]
    assert len(open_case(workspace, 1).missing) == 1
    assert stored_files(workspace) == []


@pytest.mark.parametrize(
    "other",
    [
        {"SOPClassUID": uid.XRayRadiationDoseSRStorage},
        {"SOPClassUID": uid.GrayscaleSoftcopyPresentationStateStorage},
        {"SOPClassUID": uid.EncapsulatedPDFStorage},
        {"SOPClassUID": uid.KeyObjectSelectionDocumentStorage},
        {"SOPClassUID": uid.BasicTextSRStorage},
        {"SOPClassUID": uid.SegmentationStorage, "Modality": "SEG", "Rows": 2, "Columns": 2},
        {"SOPClassUID": "1.2.840.10008.5.1.4.1.1.8"},
    ],
    ids=["dose", "state", "pdf", "key images", "no text", "segmentation", "retired"],
)
def test_no_other_object_keeps_the_lateral_from_coming(
    workspace, listen, problems, tmp_path, other
):
    between = write_structured_report(tmp_path / "other.dcm", StudyInstanceUID="1.2.1", **other)
    files = (film(tmp_path), between, film(tmp_path, view=2))
    assert storescu(listen(), "--required", *files).count(STORED) == 3
    (entry,) = all_studies(workspace)
    assert (len(entry.views), entry.needs_attention, problems) == (2, False, [])
    copy = copy_workspace(workspace, tmp_path / "copy")
    assert (len(files_on_disk(workspace)), copy.new_files) == (3, 3)


def test_a_vendors_private_objects_and_radiographs_are_taken(workspace, listen, tmp_path):
    """storescu sends no class that it does not know."""
    private = write_structured_report(tmp_path / "other.dcm", SOPClassUID="1.2.999.1")
    datasets, sender = (
        [dcmread(private), dcmread(film(tmp_path, SOPClassUID="1.2.999.2"))],
        AE("MODALITY"),
    )
    for each in datasets:
        sender.add_requested_context(each.SOPClassUID, uid.ExplicitVRLittleEndian)
    association = sender.associate("127.0.0.1", listen(), ae_title="HRGR")
    statuses = [association.send_c_store(each).Status for each in datasets]
    association.release()
    assert (statuses, len(stored_files(workspace)), len(files_on_disk(workspace))) == ([0, 0], 1, 2)


def test_a_removed_study_that_is_sent_again_is_told_of(workspace, listen, problems, tmp_path):
    port, frontal = listen(), film(tmp_path)
    storescu(port, frontal)
    remove(workspace, 1)
    assert storescu(port, frontal, film(tmp_path, view=2)).count(STORED) == 2
    assert ("was sent again" in problems[0], "and is back" in problems[1]) == (True, True)
    (entry,) = all_studies(workspace)
    assert (len(entry.views), entry.study.is_sent_again) == (2, True)


def test_a_rejection_note_sets_a_received_image_aside(workspace, listen, problems, tmp_path):
    note = write_rejection_note(tmp_path / "note.dcm", "1.2.1.1.1")
    assert storescu(listen(), "--required", film(tmp_path), note).count(STORED) == 2
    assert (stored_files(workspace), "was rejected" in problems[0]) == ([], True)


def test_every_kind_of_report_that_can_be_imported_is_received(listen, problems, tmp_path):
    port = listen()
    files = [write_outside_report(tmp_path / k, SOPClassUID=k) for k in SR_CLASSES]
    assert storescu(port, "--required", *files).count(STORED) == len(files)
    assert problems == []


def test_half_an_image_or_an_endless_one_leaves_nothing(workspace, listen, tmp_path, monkeypatch):
    file, port = film(tmp_path, size=800), listen()
    with Relay(port, up=500_000, then=lambda: None) as relay:
        assert STORED not in storescu(relay.port, file)
    with monkeypatch.context() as patch:
        patch.setattr(association, "MAX_FILE_BYTES", 0)
        assert STORED not in storescu(port, file)
    assert (list(all_studies(workspace)), files_on_disk(workspace)) == ([], [])
    assert STORED in storescu(port, file)


def test_over_tls_a_caller_needs_a_certificate_and_a_silent_one_holds_nobody_up(
    workspace, receiver, listen, problems, tmp_path, authority, stranger
):
    def send(holder):
        secure = ["+tls", holder["private_key"], holder["certificate"], "-pw"]
        return storescu(port, *secure, "+cf", authority.certificate, file)

    file = film(tmp_path, size=400)
    port = listen(receives_over_tls=True, **authority.issue("station"))
    with socket.create_connection(("127.0.0.1", port), 20) as silent:
        assert STORED not in storescu(port, file)
        assert STORED not in send(stranger.issue("modality"))
        assert stored_files(workspace) == []
        assert STORED in send(authority.issue("modality"))
        receiver.close()
        assert silent.recv(1) == b""
    assert set(problems) == {"A caller at 127.0.0.1 was turned away: it did not agree on TLS."}


def test_certificates_that_cannot_work_are_named_on_saving(workspace, tmp_path, authority):
    own, other = authority.issue("station"), authority.issue("other")
    for changes, said in [
        ({"authority": str(tmp_path / "absent.pem")}, "absent.pem: there is no such file"),
        ({"authority": own["private_key"]}, "station.key: this cannot be read as certificates"),
        ({"private_key": other["private_key"]}, "station.crt: .* with its own key"),
    ]:
        with pytest.raises(FileError, match=said):
            save_local_node(workspace, LocalNode(**own | changes))
    assert local_node(workspace) == LocalNode()
