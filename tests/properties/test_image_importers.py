import io

import imagecodecs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pydicom import uid

from hrgr_app.services.importing.batches import inspect_file
from hrgr_core.imaging.dicom import parsing
from hrgr_core.imaging.dicom.parsing import parse_dataset
from hrgr_core.imaging.dicomdir import read_dicomdir
from hrgr_core.imaging.errors import ContentError
from hrgr_core.imaging.reading import read_image, verify_image
from tests.support.damage import cuts, damages, read_damaged, with_files
from tests.support.deliveries import write_disc, write_outside_report
from tests.support.images import item, phantom, pixel_values, write_dicom

UNCOMPRESSED = list(uid.UncompressedTransferSyntaxes)
COMPRESSED = [uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless]
SYNTAXES = st.sampled_from(UNCOMPRESSED + COMPRESSED)
UIDS = dict.fromkeys(("SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID"), "1.2.3")
PIXELS = arrays(
    st.sampled_from([np.uint8, np.uint16]),
    array_shapes(min_dims=2, max_dims=2, min_side=5, max_side=16),
)
WORDS = st.text("aZ09é肺𠮷<&%'-", min_size=1, max_size=8)
LOSSLESS = {".png": imagecodecs.png_encode, ".tif": imagecodecs.tiff_encode}
PICTURES = LOSSLESS | {".jpg": imagecodecs.jpeg8_encode}


def verified(path):
    return verify_image(path, path.read_bytes())


def outside_report(path):
    arrival = inspect_file(path, path.read_bytes(), None)
    if error := getattr(arrival, "error", None):
        raise error
    return arrival.report


@with_files
@given(pixels=PIXELS, syntax=SYNTAXES, patient=WORDS, padding=st.sampled_from([0, 16, 1000]))
def test_dicom_reads_back(new_folder, pixels, syntax, patient, padding):
    who = {"SpecificCharacterSet": "ISO_IR 192", "PatientID": patient}
    path = write_dicom(new_folder() / "a", pixels, syntax=syntax, **who)
    path.write_bytes(path.read_bytes() + bytes(padding))
    image = read_image(path)
    assert np.array_equal(pixel_values(image), pixels)
    assert image.header.patient_id == patient
    assert verified(path) == (image.header, image.pixel_hash)


@with_files
@given(syntax=SYNTAXES, damage=damages)
def test_damaged_dicom_that_is_imported_can_be_shown(new_folder, syntax, damage):
    path = write_dicom(new_folder() / "a", phantom(16, 16), syntax=syntax, **UIDS)
    if imported := read_damaged(path, damage, verified):
        image = read_image(path)
        assert imported == (image.header, image.pixel_hash)


@with_files
@given(syntax=SYNTAXES, cut=cuts)
def test_a_cut_dicom_is_whole_or_refused(new_folder, syntax, cut):
    path = write_dicom(new_folder() / "a", phantom(16, 16), syntax=syntax, **UIDS)
    whole = verified(path)
    assert read_damaged(path, [cut], verified) in (None, whole)


@with_files
@given(syntax=SYNTAXES, undefined=st.lists(st.booleans(), min_size=1, max_size=5))
def test_nesting_is_measured_however_it_is_encoded(new_folder, monkeypatch, syntax, undefined):
    content = item(CodeValue="1")
    for is_undefined in undefined:
        content.is_undefined_length_sequence_item = is_undefined
        content = item(ContentSequence=[item(CodeValue="2"), content])
        content["ContentSequence"].is_undefined_length = is_undefined
    nested = {"ContentSequence": content["ContentSequence"]}
    path = write_dicom(new_folder() / "a", phantom(8, 8), syntax=syntax, **nested)
    monkeypatch.setattr(parsing, "MAX_NESTING", len(undefined))
    assert "PixelData" in parse_dataset(io.BytesIO(path.read_bytes()), with_pixels=True)
    monkeypatch.setattr(parsing, "MAX_NESTING", len(undefined) - 1)
    with pytest.raises(ContentError, match="nested deeper"):
        parse_dataset(io.BytesIO(path.read_bytes()), with_pixels=False)


@with_files
@given(pixels=PIXELS, suffix=st.sampled_from(list(LOSSLESS)))
def test_a_picture_reads_back(new_folder, pixels, suffix):
    path = new_folder() / f"a{suffix}"
    path.write_bytes(LOSSLESS[suffix](pixels))
    assert np.array_equal(pixel_values(read_image(path)), pixels)


@with_files
@given(suffix=st.sampled_from(list(PICTURES)), damage=st.one_of(damages, cuts.map(lambda c: [c])))
def test_a_damaged_picture(new_folder, suffix, damage):
    """Only PNG has checksums, but a cut shows in any format."""
    path = new_folder() / f"a{suffix}"
    path.write_bytes(PICTURES[suffix]((phantom(24, 24) >> 4).astype(np.uint8)))
    whole = read_image(path)
    if image := read_damaged(path, damage, read_image):
        assert image.levels.shape == (image.header.rows, image.header.columns)
        if suffix == ".png" or all(kind == "cut" for kind, *_ in damage):
            assert image.pixel_hash == whole.pixel_hash


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    write_disc(disc := tmp_path_factory.mktemp("disc") / "disc")
    return disc / "DICOMDIR"


@with_files
@given(damage=damages, cut=cuts)
def test_a_damaged_index_promises_no_more_and_a_cut_one_is_noticed(new_folder, index, damage, cut):
    path, whole = new_folder() / "DICOMDIR", read_dicomdir(index)
    assert [(each.study_uid, each.patient_id) for each in whole] == [("1.2.3", "P001")] * 2
    path.write_bytes(index.read_bytes())
    assert len(read_damaged(path, damage, read_dicomdir) or ()) <= len(whole)
    path.write_bytes(index.read_bytes())
    assert read_damaged(path, [cut], read_dicomdir) in (None, whole)


@with_files
@given(
    lines=st.lists(st.lists(WORDS, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=3)
)
def test_an_outside_report_reads_back(new_folder, lines):
    text, utf8 = "\r\n".join(lines), {"SpecificCharacterSet": "ISO_IR 192"}
    report = outside_report(write_outside_report(new_folder() / "a", text, **utf8))
    assert report.text == "Finding: " + "\n".join(lines)


@with_files
@given(damage=damages, cut=cuts)
def test_half_an_outside_report_is_never_kept(new_folder, damage, cut):
    whole = outside_report(path := write_outside_report(new_folder() / "a", **UIDS))
    assert read_damaged(path, [cut], outside_report) in (None, whole)
    report = read_damaged(write_outside_report(path, **UIDS), damage, outside_report)
    assert report is None or (report.text and report.study_uid)
