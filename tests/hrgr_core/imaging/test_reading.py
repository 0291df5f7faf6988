import pickle

import numpy as np
import pydicom
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydicom import uid
from pydicom.encaps import encapsulate, get_frame
from pydicom.pixels import convert_color_space

from hrgr_core.errors import FileError
from hrgr_core.imaging import errors
from hrgr_core.imaging.display import first_view
from hrgr_core.imaging.errors import (
    ImageFileError,
    NonImageDicomError,
    NotAnImageError,
    UnreadablePixelsError,
)
from hrgr_core.imaging.radiograph import Caveat
from hrgr_core.imaging.reading import read_header, read_image
from hrgr_core.imaging.sample import sample_study
from tests.support.images import (
    cut_short,
    phantom,
    pixel_values,
    write_dicom,
    write_structured_report,
)

COMPRESSED = [uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless]
LOSSLESS = [*uid.UncompressedTransferSyntaxes, *COMPRESSED]


def by_keyword(syntax):
    return syntax.keyword


@pytest.mark.parametrize("syntax", LOSSLESS, ids=by_keyword)
def test_lossless_encodings_give_the_same_pixels_and_hash(tmp_path, syntax):
    image = read_image(write_dicom(tmp_path / "a", syntax=syntax))
    assert np.array_equal(pixel_values(image), phantom())
    assert image.pixel_hash == read_image(write_dicom(tmp_path / "b")).pixel_hash
    assert image.pixel_hash != read_image(write_dicom(tmp_path / "c", phantom(seed=1))).pixel_hash


@pytest.mark.parametrize(
    ("syntax", "pixels"),
    [(uid.JPEGBaseline8Bit, (phantom() >> 4).astype(np.uint8)), (uid.JPEGExtended12Bit, phantom())],
)
def test_lossy_jpeg(tmp_path, syntax, pixels):
    image = read_image(write_dicom(tmp_path / "a", pixels, syntax=syntax))
    assert np.abs(pixel_values(image) - pixels).mean() < 2
    assert image.header.lossy


@pytest.mark.parametrize(
    ("syntax", "photometric"),
    [
        (uid.ExplicitVRLittleEndian, "RGB"),
        (uid.ExplicitVRLittleEndian, "YBR_FULL"),
        (uid.RLELossless, "RGB"),
        (uid.JPEGLSLossless, "RGB"),
        (uid.JPEG2000Lossless, "YBR_RCT"),
        (uid.JPEGBaseline8Bit, "YBR_FULL_422"),
    ],
)
def test_colour_becomes_its_luminance(tmp_path, syntax, photometric):
    rgb = np.zeros((32, 48, 3), np.uint8)
    for channel in range(3):
        rgb[:, 16 * channel : 16 * channel + 16, channel] = 255
    stored = convert_color_space(rgb, "RGB", "YBR_FULL") if photometric == "YBR_FULL" else rgb
    path = write_dicom(tmp_path / "a", stored, syntax=syntax, PhotometricInterpretation=photometric)
    image = read_image(path)
    assert pixel_values(image)[16, 8::16] == pytest.approx([76, 150, 29], abs=2)
    assert image.caveats == (Caveat.COLOUR,)


def test_white_stays_white_in_32_bit_colour(tmp_path):
    rgb = np.array([[[1, 0, 0], [1, 1, 1]]], np.uint32) * (2**32 - 1)
    assert first_view(read_image(write_dicom(tmp_path / "a", rgb))).tolist() == [[0, 255]]


@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_a_file_without_preamble_is_told_by_its_content(tmp_path, syntax):
    path = write_dicom(tmp_path / "misnamed.png", syntax=syntax, bare=True)
    assert np.array_equal(pixel_values(read_image(path)), phantom())


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, *COMPRESSED], ids=by_keyword)
def test_frames(tmp_path, syntax):
    path = write_dicom(tmp_path / "a", np.stack([phantom(), phantom(seed=1)]), syntax=syntax)
    assert read_header(path).frames == 2
    assert np.array_equal(pixel_values(read_image(path, frame=1)), phantom(seed=1))
    with pytest.raises(FileError, match="no frame 3"):
        read_image(path, frame=2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README", b"Insert the disc.\n" * 20),
        (".DS_Store", b"\0\0\0\1Bud1" + bytes(200)),
        ("._IM1.dcm", b"\0\5\x16\7" + bytes(200)),
        ("index.dat", b"\x08\0" + bytes(200)),
        ("empty", b""),
    ],
)
def test_what_is_not_an_image(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NotAnImageError):
        read_header(tmp_path / name)


def test_a_failed_copy_or_a_missing_file_is_not_taken_for_a_stray(tmp_path):
    (tmp_path / "empty.dcm").touch()
    for name, cause in (("empty.dcm", "the file is empty"), ("gone", "there is no such file")):
        with pytest.raises(FileError, match=f"{name}: {cause}") as raised:
            read_image(tmp_path / name)
        assert raised.type is ImageFileError


def test_a_report_is_dicom_but_no_image(tmp_path):
    with pytest.raises(NonImageDicomError, match="Basic Text SR"):
        read_header(write_structured_report(tmp_path / "sr.dcm"))


def test_an_image_without_pixels_still_names_its_study(tmp_path):
    path = write_dicom(tmp_path / "a", PixelData=None, StudyInstanceUID="1.2.3")
    with pytest.raises(UnreadablePixelsError, match="no pixel data") as raised:
        read_image(path)
    assert pickle.loads(pickle.dumps(raised.value)).header.study_uid == "1.2.3"


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, *COMPRESSED], ids=by_keyword)
def test_a_file_cut_in_its_pixels(tmp_path, syntax):
    with pytest.raises(UnreadablePixelsError, match="cut short"):
        read_image(cut_short(write_dicom(tmp_path / "a", syntax=syntax)))


@pytest.mark.parametrize("syntax", [uid.JPEGExtended12Bit, *COMPRESSED], ids=by_keyword)
def test_half_a_stream_is_never_shown_as_a_picture(tmp_path, syntax):
    dataset = pydicom.dcmread(write_dicom(tmp_path / "a", syntax=syntax))
    stream = get_frame(dataset.PixelData, 0)
    dataset.PixelData = encapsulate([stream[: len(stream) // 2]])
    dataset.save_as(tmp_path / "a")
    with pytest.raises(UnreadablePixelsError, match="cut short"):
        read_image(tmp_path / "a")


@pytest.mark.parametrize("syntax", [uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEG2000Lossless])
def test_a_stream_of_another_shape_than_the_header_is_refused(tmp_path, syntax):
    with pytest.raises(UnreadablePixelsError):
        read_image(write_dicom(tmp_path / "a", syntax=syntax, Rows=80, Columns=96))


def test_half_a_patient_id_is_never_read(tmp_path):
    path = write_dicom(tmp_path / "a", PatientID="55512345")
    content = path.read_bytes()
    path.write_bytes(content[: content.index(b"55512345") + 4])
    with pytest.raises(FileError, match="header is damaged or cut short"):
        read_header(path)


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(UnreadablePixelsError, match="limit of 64 megapixels"):
        read_image(write_dicom(tmp_path / "a", Rows=60000, Columns=60000))
    with pytest.raises(UnreadablePixelsError, match="limit of 1000"):
        read_image(write_dicom(tmp_path / "a", NumberOfFrames=10**6))
    monkeypatch.setattr(errors, "MAX_FILE_BYTES", 2**20)
    for syntax in (uid.ExplicitVRLittleEndian, uid.DeflatedExplicitVRLittleEndian):
        with pytest.raises(FileError, match="limit of 1 MB"):
            read_header(write_dicom(tmp_path / "a", np.zeros((999, 999), np.uint16), syntax=syntax))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    syntax=st.sampled_from(LOSSLESS),
    damage=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_a_damaged_file_opens_or_is_refused_in_silence(tmp_path, capfd, recwarn, syntax, damage):
    uids = dict.fromkeys(("SOPInstanceUID", "SeriesInstanceUID", "StudyInstanceUID"), "1.2.3")
    path = write_dicom(tmp_path / "a", phantom(32, 32), syntax=syntax, **uids)
    content = bytearray(path.read_bytes())
    for place, byte in damage:
        content[int(place * len(content))] = byte
    path.write_bytes(content)
    try:
        assert first_view(read_image(path)).ndim == 2
    except FileError as error:
        assert str(path) in str(error)  # noqa: PT017
    assert (capfd.readouterr().err, list(recwarn)) == ("", [])


def test_the_sample_is_a_pa_chest():
    header = read_image(sample_study()).header
    assert (header.projection, header.body_part, header.rows) == ("PA", "CHEST", 1955)


def test_the_hash_tells_a_picture_from_its_negative(tmp_path):
    def hashed(**attributes):
        return read_image(write_dicom(tmp_path / "a", **attributes)).pixel_hash

    negative = hashed(PhotometricInterpretation="MONOCHROME1")
    assert negative != hashed()
    assert negative == hashed(PresentationLUTShape="INVERSE") == hashed(RescaleSlope=-1)
    assert hashed() == hashed(PhotometricInterpretation="MONOCHROME1", RescaleSlope=-1)
