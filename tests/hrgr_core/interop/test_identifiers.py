from datetime import UTC, datetime

from hrgr_core.imaging.header import ImageHeader, Orientation
from hrgr_core.imaging.radiograph import Window
from hrgr_core.interop.dicom.encapsulated_pdf import encapsulated_pdf
from hrgr_core.interop.dicom.presentation_state import (
    AnnotatedImage,
    GrayscalePipeline,
    presentation_states,
)
from hrgr_core.interop.dicom.structured_report import structured_report
from hrgr_core.interop.key_images import Graphic, KeyImage, PrintableReport
from hrgr_core.interop.outgoing_report import (
    OutgoingPatient,
    OutgoingReport,
    OutgoingStudy,
    ResultStatus,
    SopReference,
)


def test_instances_keep_the_uids_under_which_released_versions_sent_them():
    report = OutgoingReport(
        patient=OutgoingPatient(patient_id="P1"),
        study=OutgoingStudy(key="K"),
        sections=(),
        status=ResultStatus.FINAL,
        signer="Ann",
        signed_at=datetime(2025, 1, 2, tzinfo=UTC),
    )
    graphics = (Graphic((((1.0, 2.0), (3.0, 4.0)),), ("it's 结节",), (3.0, 4.0)),)
    printable = PrintableReport(report, (KeyImage(None, (9, 9), "hash", graphics, ""),))
    image = AnnotatedImage(
        SopReference("1.2", "1.3", "1.4"),
        ImageHeader(is_dicom=True, rows=9, columns=9),
        GrayscalePipeline(1, 0, b"", 0, False, Window(1, 2), ()),
        graphics,
        Orientation(1),
    )
    instances = [
        structured_report(report),
        encapsulated_pdf(printable, b""),
        *presentation_states(report, [image]),
    ]
    assert [each.SOPInstanceUID for each in instances] == [
        "2.25.141797499496970087730465324344210355283",
        "2.25.166490041186060528237436691147846837967",
        "2.25.198201854693774208995619299743148333133",
    ]
