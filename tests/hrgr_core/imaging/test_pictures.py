import os

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from hrgr_core.errors import FileError
from hrgr_core.imaging.display import first_view, render_file
from hrgr_core.imaging.errors import UnreadablePixelsError
from hrgr_core.imaging.reading import read_header, read_image
from tests.support.images import cut_short, phantom, pixel_values, write_dicom

DEEP = phantom()
BYTES = (DEEP >> 4).astype(np.uint8)
OPAQUE = np.full_like(DEEP, 65535)


@pytest.mark.parametrize(
    "content",
    [
        lambda: imagecodecs.png_encode(DEEP),
        lambda: imagecodecs.png_encode(np.dstack([DEEP, OPAQUE])),
        lambda: imagecodecs.png_encode(np.dstack([DEEP] * 3)),
        lambda: imagecodecs.tiff_encode(DEEP, compression="lzw"),
        lambda: imagecodecs.tiff_encode(DEEP, bigtiff=True),
        lambda: imagecodecs.tiff_encode(np.dstack([DEEP] * 3), photometric="rgb"),
        lambda: imagecodecs.tiff_encode(4095 - DEEP, photometric="miniswhite"),
        lambda: imagecodecs.tiff_encode((DEEP / 4095).astype(np.float32)),
    ],
    ids=["png", "alpha", "rgb", "lzw", "bigtiff", "tiff-rgb", "white-is-zero", "float"],
)
def test_twelve_bits_in_sixteen_look_as_they_do_in_dicom(tmp_path, content):
    (tmp_path / "picture").write_bytes(content())
    shown = first_view(read_image(tmp_path / "picture"))
    reference = first_view(read_image(write_dicom(tmp_path / "a.dcm")))
    assert np.abs(shown.astype(int) - reference).max() <= 1
    assert (shown.min(), shown.max()) == (0, 255)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_palette_is_looked_up(tmp_path, suffix):
    picture = Image.fromarray(255 - BYTES)
    picture.putpalette([255 - index for index in range(256) for _ in range(3)])
    picture.save(tmp_path / f"a.{suffix}")
    assert np.array_equal(pixel_values(read_image(tmp_path / f"a.{suffix}")), BYTES)


def test_transparent_parts_are_black(tmp_path):
    rgba = np.dstack([BYTES] * 3 + [np.full_like(BYTES, 255)])
    rgba[:10] = (255, 255, 255, 0)
    Image.fromarray(rgba).save(tmp_path / "a.png")
    shown = first_view(read_image(tmp_path / "a.png"))
    assert (shown[:10].max(), shown[10:].max()) == (0, 255)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, suffix, orientation):
    picture = Image.fromarray(BYTES)
    exif = picture.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    picture.save(
        tmp_path / f"a.{suffix}", exif=exif, **({"quality": 100} if suffix == "jpg" else {})
    )
    upright = np.asarray(ImageOps.exif_transpose(picture))
    image = read_image(tmp_path / f"a.{suffix}")
    assert (image.header.rows, image.header.columns) == upright.shape
    assert np.abs(pixel_values(image) - upright).max() <= 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_a_cut_picture_is_refused_in_silence(tmp_path, capfd, suffix):
    path = tmp_path / f"a.{suffix}"
    Image.fromarray(BYTES).save(path)
    assert not read_header(cut_short(path, 300)).is_dicom
    with pytest.raises(UnreadablePixelsError, match="cut short"):
        read_image(path)
    assert capfd.readouterr().err == ""


def test_rendering_makes_pixels_square_and_spares_the_original(tmp_path):
    source = write_dicom(tmp_path / "a.dcm", ImagerPixelSpacing=[0.2, 0.1])
    render_file(source, tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as rendered:
        assert (rendered.mode, rendered.size) == ("L", (80, 192))
    if os.name == "posix":
        assert (tmp_path / "out.png").stat().st_mode & 0o077 == 0
    with pytest.raises(FileError, match="replace the original"):
        render_file(source, source)
    with pytest.raises(FileError, match="cannot be written"):
        render_file(source, tmp_path / "absent" / "out.png")


def test_rendering_stands_a_film_upright_and_says_so(tmp_path):
    plain = write_dicom(tmp_path / "a.dcm", phantom(), ImagerPixelSpacing=[0.2, 0.1])
    transposed = write_dicom(
        tmp_path / "b.dcm",
        np.ascontiguousarray(phantom().T),
        ImagerPixelSpacing=[0.1, 0.2],
        PatientOrientation=["F", "L"],
    )
    assert render_file(plain, tmp_path / "a.png") == []
    mirrored, turned = render_file(transposed, tmp_path / "b.png")
    assert ("mirrored" in mirrored, "turned upright" in turned) == (True, True)
    with Image.open(tmp_path / "a.png") as one, Image.open(tmp_path / "b.png") as other:
        assert np.array_equal(one, other)
