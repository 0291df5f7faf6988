"""A report as a DICOM Encapsulated PDF."""

from pydicom.dataset import Dataset
from pydicom.uid import EncapsulatedPDFStorage

from hrgr_core.interop.dicom.instances import (
    coded_concept,
    date_and_time,
    instance_reference,
    make_dataset,
    new_instance,
    study_references,
)
from hrgr_core.interop.identifiers import LOINC_REPORT
from hrgr_core.interop.key_images import PrintableReport
from hrgr_core.interop.outgoing_report import ResultStatus, SopReference

_SERIES_NUMBER = 9002


def encapsulated_pdf(printable: PrintableReport, pdf: bytes) -> Dataset:
    """Wrap the PDF of a report as an instance of its study."""
    report = printable.report
    content_date, content_time = date_and_time(report, report.issued_at)
    # With other images it is another document, which an archive must not take for a duplicate.
    purpose = ["DOC", *(repr((each.pixel_hash, each.graphics)) for each in printable.key_images)]
    is_final, title = report.status is ResultStatus.FINAL, report.captions["title"]
    if not is_final:
        title = f"{report.captions['preliminary_mark']} {title}"
    is_verified = is_final and bool(report.signer or report.addenda)
    dataset = new_instance(
        report, EncapsulatedPDFStorage, report.uid(*purpose), "DOC", _SERIES_NUMBER
    )
    dataset.update(
        make_dataset(
            SeriesDescription=report.captions["title"],
            ConversionType="WSD",
            ContentDate=content_date,
            ContentTime=content_time,
            AcquisitionDateTime="",
            BurnedInAnnotation="YES",
            DocumentTitle=title,
            ConceptNameCodeSequence=[coded_concept(LOINC_REPORT, "LN", report.captions["title"])],
            VerificationFlag="VERIFIED" if is_verified else "UNVERIFIED",
            MIMETypeOfEncapsulatedDocument="application/pdf",
            EncapsulatedDocument=pdf,
            EncapsulatedDocumentLength=len(pdf),
        )
    )
    if images := report.study.images:
        sources = [instance_reference(each.sop_class_uid, each.sop_uid) for each in images]
        dataset.SourceInstanceSequence = sources
    # A preliminary PDF may have had other key images, and so another UID.
    if report.addenda and (previous := report.predecessor):
        series, uid = previous.series_uid("DOC"), previous.uid(*purpose)
        replaced = SopReference(series, EncapsulatedPDFStorage, uid)
        dataset.PredecessorDocumentsSequence = study_references(report, [replaced])
    return dataset
