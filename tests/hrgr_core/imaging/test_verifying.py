"""The importer's quick check must agree with the viewer's reading, or a stored image won't open."""

import numpy as np
import pytest
from pydicom import uid

from hrgr_core.errors import FileError
from hrgr_core.imaging.reading import read_content, read_image, verify_image
from tests.support.images import item, phantom, write_dicom


def outcome(read):
    try:
        return read()
    except FileError as error:
        return type(error), error.cause


def assert_agree(file):
    def in_full():
        image = read_image(file)
        return image.header, image.pixel_hash

    assert outcome(lambda: verify_image(file, read_content(file))) == outcome(in_full), file.name


@pytest.mark.parametrize(
    ("pixels", "attributes"),
    [
        (phantom(), {}),
        (phantom(), {"syntax": uid.ImplicitVRLittleEndian, "bare": True}),
        (phantom(), {"syntax": uid.ExplicitVRBigEndian}),
        (phantom(), {"syntax": uid.DeflatedExplicitVRLittleEndian}),
        (phantom(), {"syntax": uid.JPEGLSLossless}),
        (phantom(), {"PhotometricInterpretation": "MONOCHROME1"}),
        (phantom(), {"PresentationLUTShape": "INVERSE", "RescaleSlope": -1}),
        (phantom() | 0x8000, {"BitsStored": 12}),
        (phantom() // 32, {}),
        ((phantom(95, 79) // 16).astype(np.uint8), {}),
        (phantom().astype(np.int16) - 2000, {}),
        (np.stack([phantom(), phantom(seed=1)]), {}),
        (np.dstack([phantom() // 16] * 3).astype(np.uint8), {}),
        (phantom(), {"DataSetTrailingPadding": bytes(16)}),
        (phantom(), {"ModalityLUTSequence": [item(LUTExplanation="damaged")]}),
        (phantom(), {"Rows": 97}),
        (phantom(), {"BitsStored": 17}),
        (phantom(), {"PixelData": None}),
    ],
)
def test_whole_or_cut(tmp_path, pixels, attributes):
    file = write_dicom(tmp_path / "a.dcm", pixels, **attributes)
    whole = file.read_bytes()
    for size in (len(whole), len(whole) - 2, len(whole) // 2, 400):
        file.write_bytes(whole[:size])
        assert_agree(file)


def test_vendors_files(shared_data):
    files = (file for file in sorted((shared_data / "dicom").glob("*")) if file.is_file())
    small = [file for file in files if file.stat().st_size < 800_000]
    assert len(small) > 20
    for file in small:
        assert_agree(file)
