from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from pydicom.dataelem import DataElement

from hrgr_app.services.export.release import ExportFormat, ExportRequest
from hrgr_app.services.export.reports import printable_report, save_export
from hrgr_app.services.reading import record_draft
from hrgr_core.annotations import AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.display import first_view, render_file
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import View
from tests.support.drafts import a_draft
from tests.support.exporting import output_of
from tests.support.images import item, overlay_plane, phantom


def lut(entries, **attributes):
    return item(
        descriptor=DataElement("LUTDescriptor", "US", [len(entries), 0, 16]),
        data=DataElement("LUTData", "OW", entries.astype("<u2").tobytes()),
        **attributes,
    )


CURVE = np.sqrt(np.arange(4096) / 4095) * 65535
DISPLAYS = {
    "no window": {},
    "monochrome1": {
        "PhotometricInterpretation": "MONOCHROME1",
        "WindowCenter": 1800,
        "WindowWidth": 2500,
    },
    "rescaled": {"RescaleSlope": 2, "RescaleIntercept": -1000},
    "voi lut": {"VOILUTSequence": [lut(CURVE)]},
    "modality lut": {"ModalityLUTSequence": [lut(CURVE, ModalityLUTType="US")]},
}


@pytest.mark.parametrize("attributes", DISPLAYS.values(), ids=DISPLAYS)
def test_another_viewer_shows_the_greys_that_ours_does(clinic, tmp_path, attributes):
    study = clinic.add(**attributes)
    clinic.annotate(study)
    clinic.dataset(clinic.sign(study), "gsps")
    state = clinic.file(clinic.content(study, "gsps"))
    assert "Test passed" in output_of("dcmpschk", state)
    image = clinic.workspace.image_file(clinic.case(study).images[0])
    output_of("dcmp2pgm", "-p", state, image, tmp_path / "theirs.pgm")
    theirs = np.asarray(Image.open(tmp_path / "theirs.pgm"), float)
    assert np.abs(theirs - first_view(read_image(image))).max() <= 2


@pytest.mark.parametrize("letters", ["R F", "F R", "L H", "H R", "F L"])
def test_another_viewer_stands_the_film_upright_as_ours_does(clinic, tmp_path, letters):
    study = clinic.add(PatientOrientation=letters.split())
    clinic.annotate(study)
    written = clinic.dataset(clinic.sign(study), "gsps")
    state = clinic.file(clinic.content(study, "gsps"))
    assert "Test passed" in output_of("dcmpschk", state)
    image = clinic.workspace.image_file(clinic.case(study).images[0])
    output_of("dcmp2pgm", "-p", state, image, tmp_path / "theirs.pgm")
    render_file(image, tmp_path / "ours.png")
    ours, theirs = (np.asarray(Image.open(tmp_path / f), float) for f in ("ours.png", "theirs.pgm"))
    assert np.abs(theirs - ours).max() <= 2
    (line,) = written.GraphicAnnotationSequence[0].GraphicObjectSequence
    assert line.GraphicData == [10, 20, 40, 60]


def test_the_displayed_area_names_the_corners_that_a_turn_brings_there(clinic):
    study = clinic.add(PatientOrientation=["F", "R"])
    clinic.annotate(study)
    state = clinic.dataset(clinic.sign(study), "gsps")
    (area,) = state.DisplayedAreaSelectionSequence
    assert (state.ImageRotation, state.ImageHorizontalFlip) == (90, "N")
    assert area.DisplayedAreaTopLeftHandCorner == [1, 96]
    assert area.DisplayedAreaBottomRightHandCorner == [80, 1]


@pytest.mark.parametrize("by_header", [True, False])
def test_a_key_image_stands_upright_with_its_drawings_on_the_same_anatomy(clinic, by_header):
    def key_image_of(study):
        export = ExportRequest(clinic.sign(study), ExportFormat.PDF)
        return printable_report(clinic.workspace, export).key_images[0]

    letters = {"PatientOrientation": ["L", "F"]} if by_header else {}
    plain = clinic.add(phantom(), **letters)
    letters = {"PatientOrientation": ["F", "R"]} if by_header else {}
    sideways = clinic.add(np.rot90(phantom()).copy(), StudyInstanceUID="1.2.3.2", **letters)
    # A model that could not read the file must not undo the header's turn.
    view, turn = (View.UNKNOWN, Orientation()) if by_header else (View.FRONTAL, Orientation(1))
    draft = replace(a_draft(), views=(view,), orientations=(turn,))
    record_draft(clinic.workspace, clinic.case(sideways), draft)
    clinic.annotate(plain, kind=AnnotationKind.BOX, points=((10, 20), (40, 60)), label="mass")
    clinic.annotate(sideways, kind=AnnotationKind.BOX, points=((20, 70), (60, 40)), label="mass")
    one, other = key_image_of(plain), key_image_of(sideways)
    assert np.abs(one.greys.astype(int) - other.greys).max() <= 1
    assert one.full_size == other.full_size
    assert set(one.graphics[0].lines[0]) == set(other.graphics[0].lines[0])
    assert [(d.anchor, d.caption) for d in one.graphics] == [
        (d.anchor, d.caption) for d in other.graphics
    ]


def test_each_shape_is_on_its_own_image_with_its_words(clinic):
    side_marker = overlay_plane(np.ones((8, 8), bool))
    study = clinic.add(SOPInstanceUID="1.2.5", ImagerPixelSpacing=[0.2, 0.1], **side_marker)
    clinic.add(SOPInstanceUID="1.2.6", ViewPosition="AP")
    clinic.annotate(study, 0, AnnotationKind.LENGTH, ((10, 20), (10, 80)), label="结节 <b>")
    clinic.annotate(
        study, 1, AnnotationKind.CARDIOTHORACIC, ((0, 70), (80, 70), (30, 60), (70, 60))
    )
    for kind in (AnnotationKind.ARROW, AnnotationKind.BOX, AnnotationKind.ELLIPSE):
        clinic.annotate(study, 1, kind, ((5, 5), (0, 0)))
    state = clinic.dataset(clinic.sign(study), "gsps")
    first, second = state.GraphicAnnotationSequence
    assert first.ReferencedImageSequence[0].ReferencedSOPInstanceUID == "1.2.5"
    assert first.GraphicObjectSequence[0].GraphicData == [10, 20, 10, 80]
    assert first.TextObjectSequence[0].UnformattedTextValue == "结节 <b>\r\n12 mm at detector"
    assert "CTR 0.50\r\nAP view" in second.TextObjectSequence[0].UnformattedTextValue
    assert len(second.GraphicObjectSequence) == 6
    assert min(min(each.GraphicData) for each in second.GraphicObjectSequence) == 0
    assert state.DisplayedAreaSelectionSequence[0].PresentationPixelAspectRatio == [20000, 10000]
    assert state[0x6000, 0x1001].value == first.GraphicLayer
    clinic.amend(study, "More.")
    assert clinic.dataset(study, "gsps") == state


def test_images_of_opposite_polarity_get_a_file_each_and_replace_no_other(clinic, tmp_path):
    study = clinic.add()
    clinic.add(PhotometricInterpretation="MONOCHROME1")
    clinic.annotate(study, 0)
    clinic.annotate(study, 1)
    (tmp_path / "marks-2.dcm").write_text("another patient's")
    exported = clinic.export(clinic.sign(study), "gsps")
    written = save_export(clinic.workspace, exported, tmp_path / "marks.dcm")
    assert [path.name for path in written] == ["marks.dcm", "marks-3.dcm"]


def test_without_a_dicom_image_or_an_annotation_it_says_why(clinic, tmp_path):
    Image.fromarray(phantom()).save(tmp_path / "chest.png")
    picture = clinic.take_in(tmp_path / "chest.png")
    clinic.annotate(picture)
    for study, why in ((picture, "only to a grey DICOM image"), (clinic.add(), "no annotations")):
        exported = clinic.export(clinic.sign(study), "gsps")
        with pytest.raises(HrgrError, match=why):
            save_export(clinic.workspace, exported, tmp_path / "marks.dcm")
