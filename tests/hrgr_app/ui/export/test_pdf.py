import re

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from hrgr_app.services.settings import store_settings
from hrgr_app.ui.common.language import can_show
from hrgr_app.ui.export.pdf import write_pdf
from hrgr_core.annotations import AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.interop.outgoing_report import DraftExportError
from tests.support.exporting import AWKWARD, CHINESE, output_of, pdf_pages

pytestmark = pytest.mark.usefixtures("qapp")

LONG = "\n".join(f"Line {number} of the findings." for number in range(100))


def pages_of(clinic, study, **options):
    return pdf_pages(clinic.file(clinic.content(study, "pdf", write_pdf, **options)))


def test_it_has_the_heading_the_text_as_typed_the_signer_and_the_addenda(clinic):
    heading = {"name": "St <i>Mary</i> & Co", "details": "Radiology\n1 High Street"}
    store_settings(clinic.workspace, None, {"letterhead": heading})
    study = clinic.sign(clinic.add(PatientName="<b>Doe^Jane"), AWKWARD)
    clinic.amend(study, "It is on the right.")
    (page,) = pages_of(clinic, study)
    expected = (*heading.values(), "<b>Doe, Jane", AWKWARD, "Signed by Ann Reader", "version 2")
    assert [each for each in expected if each not in page] == []
    assert "Addendum\nIt is on the right.\nSigned by Bo Second" in page
    assert "DRAFT" not in page


@pytest.mark.parametrize(
    ("step", "mark"), [("write", "DRAFT"), ("mark_preliminary", "PRELIMINARY")]
)
def test_every_page_names_the_patient_and_says_that_it_is_unsigned(clinic, step, mark):
    pages = pages_of(clinic, getattr(clinic, step)(clinic.add(), LONG))
    assert len(pages) > 2
    for number, page in enumerate(pages, 1):
        assert all(
            each in page for each in ("Doe, Jane", "P001", mark, f"{number} of {len(pages)}")
        )
    assert [n for page in pages for n in page.splitlines() if n.startswith("Line")] == LONG.split(
        "\n"
    )


def test_a_key_image_does_not_hide_the_watermark(clinic, tmp_path):
    study = clinic.write(clinic.add(np.zeros((96, 96), np.uint16)), "Clear.")
    shown = (clinic.case(study).images[0].id,)
    pdf = clinic.file(clinic.content(study, "pdf", write_pdf, key_images=shown))
    output_of("pdftoppm", "-gray", "-r", 40, "-singlefile", pdf, tmp_path / "page")
    page = np.asarray(Image.open(tmp_path / "page.pgm"))
    height, width = page.shape
    on_image = page[int(0.45 * height) : int(0.6 * height), int(0.2 * width) : int(0.6 * width)]
    assert np.ptp(on_image) in range(5, 50)


def test_chinese_can_be_read_back_character_for_character(clinic):
    if not can_show("中"):
        pytest.skip("no Chinese font is installed")
    study = clinic.add(SpecificCharacterSet="GB18030", PatientName="=方^一民")
    (page,) = pages_of(clinic, clinic.sign(study, CHINESE, "右肺结节 CT 复查。", by="马文龙"))
    assert f"影像所见{CHINESE}诊断意见右肺结节 CT 复查。报告医师：马文龙" in page.replace("\n", "")
    assert "姓名：方一民" in page


def test_a_character_that_no_font_has_is_spelt_out(clinic):
    if can_show("\U00013000"):
        pytest.skip("a font has it")
    (page,) = pages_of(clinic, clinic.sign(clinic.add(), "Sign \U00013000."))
    assert "Sign [U+13000]." in page


def test_key_images_are_the_annotated_ones_unless_others_are_chosen(clinic):
    study, other = clinic.add(ImagerPixelSpacing=[0.5, 0.5]), clinic.add(StudyInstanceUID="1.2.9")
    clinic.add(ViewPosition="LL", PatientOrientation=["A", "F"])
    clinic.annotate(study, label="Nodule <b>")
    lateral = clinic.case(clinic.sign(study)).images[1].id
    text = "".join(pages_of(clinic, study))
    assert "Nodule <b>\n25 mm at detector" in text
    assert ("Frontal view" in text, "Lateral view" in text) == (True, False)
    assert "\nA\nLateral view" in "".join(pages_of(clinic, study, key_images=(lateral,)))
    assert "Key images" not in "".join(pages_of(clinic, study, key_images=()))
    with pytest.raises(HrgrError, match="not an image of this study"):
        pages_of(clinic, study, key_images=(clinic.case(other).images[0].id,))


def test_an_annotation_is_drawn_where_it_was_made(clinic, tmp_path):
    pixels = np.zeros((100, 200), np.uint16)
    pixels[:, :2] = pixels[20:40, 120:180] = 4000
    study = clinic.add(pixels, ImagerPixelSpacing=[0.2, 0.1])
    clinic.annotate(study, 0, AnnotationKind.ARROW, ((100, 75), (150, 75)))
    pdf = clinic.file(clinic.content(clinic.sign(study), "pdf", write_pdf))
    output_of("pdftoppm", "-r", "100", "-singlefile", pdf, tmp_path / "page")
    page = np.asarray(Image.open(tmp_path / "page.ppm"), int)
    black = page.sum(2) == 0
    (rows,), (columns,) = np.nonzero(black.sum(1) > 250), np.nonzero(black.sum(0) > 250)
    y, x = np.nonzero(page[..., 0] - page[..., 2] > 100)
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), rel=0.03)
    across, down = (x - columns[0]) / np.ptp(columns), (y - rows[0]) / np.ptp(rows)
    assert (across.min(), across.max(), down.mean()) == pytest.approx((0.5, 0.75, 0.75), abs=0.02)


def test_a_dicom_pdf_is_in_the_study_and_each_version_names_the_last(clinic):
    study = clinic.write(clinic.add())
    with pytest.raises(DraftExportError):
        clinic.export(study, "dicom-pdf", write_pdf)
    assert (
        clinic.dataset(clinic.mark_preliminary(study), "dicom-pdf", write_pdf).VerificationFlag
        == "UNVERIFIED"
    )
    first = clinic.dataset(clinic.sign(study), "dicom-pdf", write_pdf)
    assert (first.SOPClassUID, first.StudyInstanceUID) == (uid.EncapsulatedPDFStorage, "1.2.3.1")
    assert (first.SpecificCharacterSet, first.VerificationFlag) == ("ISO_IR 192", "VERIFIED")
    assert AWKWARD in pdf_pages(clinic.file(first.EncapsulatedDocument))[0]
    image = clinic.case(study).images[0].id
    illustrated = clinic.dataset(study, "dicom-pdf", write_pdf, key_images=(image,))
    assert illustrated.SOPInstanceUID != first.SOPInstanceUID
    clinic.amend(study, "More.")
    (earlier,) = clinic.dataset(study, "dicom-pdf", write_pdf).PredecessorDocumentsSequence
    (replaced,) = earlier.ReferencedSeriesSequence[0].ReferencedSOPSequence
    assert replaced.ReferencedSOPInstanceUID == first.SOPInstanceUID


def test_a_key_image_covers_no_text(clinic, tmp_path):
    study = clinic.sign(clinic.add(np.zeros((96, 96), np.uint16)), "Clear.")
    shown = (clinic.case(study).images[0].id,)
    pdf = clinic.file(clinic.content(study, "pdf", write_pdf, key_images=shown))
    output_of("pdftoppm", "-gray", "-r", 72, "-singlefile", pdf, tmp_path / "page")
    inked = np.asarray(Image.open(tmp_path / "page.pgm")) < 255
    (rows,) = np.nonzero(inked[:, 70:380].all(1) & ~inked[:, 500])  # A rule is wider.
    boxes = output_of("pdftotext", "-bbox", pdf, "-")
    words = re.findall(r'yMin="([\d.]+)".*?yMax="([\d.]+)">(.*?)<', boxes)
    assert {"Clear.", "Nodule.", "Signed"} <= {word for *_, word in words}
    middles = {word: (float(top) + float(bottom)) / 2 for top, bottom, word in words}
    assert [word for word, y in middles.items() if rows[0] < y < rows[-1]] == []
