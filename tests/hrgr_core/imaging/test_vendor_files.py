"""Real files, beside what their manifest says and what DCMTK shows."""

import csv
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from hrgr_core.errors import FileError
from hrgr_core.imaging.display import first_view, windowed
from hrgr_core.imaging.reading import read_image


def test_each_file_opens_or_is_refused_as_its_manifest_says(shared_data, capfd, recwarn):
    folder = shared_data / "dicom"
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        expected = {row["file"]: row["decodes"] for row in csv.DictReader(manifest, delimiter="\t")}
    expected |= {str(path.relative_to(folder)): "ok" for path in folder.glob("dicomdir/*/*/*")}
    images, causes = {}, {}
    for name in expected:
        try:
            images[name] = read_image(folder / name).pixel_hash
        except FileError as error:
            causes[name] = error.cause

    assert set(images) == {name for name, outcome in expected.items() if outcome == "ok"}
    assert causes["dicomdir/DICOMDIR"] == "this is a DICOMDIR index, not an image"
    assert causes["chest_fuji_no_pixels.dcm"] == "the file has no pixel data"
    assert "Presentation State" in causes["gsps_luts.dcm"]
    assert "damaged" in causes["chest_canon_dx_j2k_inverse_bad_stream.dcm"]
    legs = ("j2k_lossless", "jpeg_lossless", "jpegls_lossless", "rle")
    assert len({images[f"leg_fuji_{encoding}.dcm"] for encoding in legs}) == 1
    assert (capfd.readouterr().err, list(recwarn)) == ("", [])


@pytest.mark.skipif(not shutil.which("dcmj2pnm"), reason="DCMTK's dcmj2pnm is not installed")
@pytest.mark.parametrize(
    ("name", "options", "window"),
    [
        ("chest_fuji_explicit.dcm", "+Wi 1", 0),
        ("chest_fuji_no_preamble", "+Wi 1", 0),
        ("chest_fuji_rle.dcm", "+Wi 1", 0),
        ("chest_nih_dx_implicit.dcm", "+Wm", None),
        ("chest_siim_fake_mono1.dcm", "+Wm", None),
        ("chest_siim_jpeg_baseline.dcm", "+Wm", None),
        ("dicomdir/77654033/CR1/6154", "+Wi 1", 0),
        ("hdr_siemens_multix.dcm", "+Wi 1", 0),
        ("leg_fuji_jpeg12.dcm", "+Wi 1", 0),
        ("leg_fuji_jpeg_lossless.dcm", "+Wi 1", 0),
        ("mg_ge_voilut_sigmoid.dcm", "+Wl 1", 0),
        ("mg_ge_voilut_sigmoid.dcm", "+Wi 1", 3),
        ("mg_shutter_overlay.dcm", "+Wi 1", 0),
        ("pattern_cr_16bit.dcm", "+Wi 1", 0),
        ("pattern_modality_lut.dcm", "+Wm", None),
        ("pattern_voi_lut.dcm", "+Wl 1", 0),
        ("vet_fuji_dx_small_inverse.dcm", "+Wi 1", 0),
    ],
)
def test_the_display_is_dcmtks(shared_data, tmp_path, name, options, window):
    path, out = shared_data / "dicom" / name, tmp_path / "reference.pgm"
    subprocess.run(["dcmj2pnm", "-q", *options.split(), path, out], check=True)
    image = read_image(path)
    shown = windowed(image, image.windows[window]) if window else first_view(image)
    with Image.open(out) as reference:
        # DCMTK truncates where we round.
        assert np.abs(shown.astype(int) - np.asarray(reference)).max() <= 1


def test_a_collimator_declared_in_other_units_is_not_believed(shared_data):
    image = read_image(shared_data / "dicom" / "chest_philips_j2k_lossy.dcm")
    assert image.collimator == (0, 907, 183, 1298)
    assert image.exposed_box() is None


def test_no_vendors_own_window_is_taken_for_one_that_misses(shared_data):
    names = ("chest_canon_dx_j2k_inverse", "chest_fuji_rle", "chest_philips_j2k_lossy")
    for name in (*names, "leg_fuji_rle", "mg_shutter_overlay"):
        assert read_image(shared_data / "dicom" / f"{name}.dcm").windows, name
