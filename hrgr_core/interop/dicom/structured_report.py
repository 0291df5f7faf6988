"""A report as a Basic Text SR, by the template for imaging reports (TID 2000)."""

from collections.abc import Sequence
from typing import Any

from pydicom.dataset import Dataset
from pydicom.uid import BasicTextSRStorage

from hrgr_core.interop import codes
from hrgr_core.interop.dicom.common import (
    code,
    date_and_time,
    item,
    long_string,
    new_object,
    person_name,
    study_references,
)
from hrgr_core.interop.record import Amendment, ImageReference, OutgoingReport, Standing

_SERIES_NUMBER = 9001
_FINDING = ("121071", "DCM")
# What a section's text is, from context group 7002. It is a finding unless it is listed here.
_ELEMENTS = {
    "indication": ("11329-0", "LN"),
    "technique": ("121065", "DCM"),
    "comparison": ("121065", "DCM"),
    "impression": ("121073", "DCM"),
}


def sr_uid(report: OutgoingReport) -> str:
    return report.uid("SR")


def structured_report(report: OutgoingReport) -> Dataset:
    """With its file header. A preliminary report is neither verified nor final in it."""
    content_date, content_time = date_and_time(report, report.issued_at)
    is_final, verifiers = report.standing is Standing.FINAL, _verifiers(report)
    dataset = new_object(report, BasicTextSRStorage, sr_uid(report), "SR", _SERIES_NUMBER)
    dataset.update(
        item(
            SeriesDescription=report.words["title"],
            ReferencedPerformedProcedureStepSequence=[],
            PerformedProcedureCodeSequence=[],
            ContentDate=content_date,
            ContentTime=content_time,
            PreliminaryFlag="FINAL" if is_final else "PRELIMINARY",
            CompletionFlag="COMPLETE" if is_final else "PARTIAL",
            VerificationFlag="VERIFIED" if verifiers else "UNVERIFIED",
            ValueType="CONTAINER",
            ConceptNameCodeSequence=[code(codes.REPORT, "LN", report.words["title"])],
            ContinuityOfContent="SEPARATE",
            ContentTemplateSequence=[item(MappingResource="DCMR", TemplateIdentifier="2000")],
            ContentSequence=_content(report),
        )
    )
    if verifiers:
        dataset.VerifyingObserverSequence = verifiers
    if not is_final:
        dataset.CompletionFlagDescription = long_string(report.words["preliminary_mark"])
    if report.study.images:
        dataset.CurrentRequestedProcedureEvidenceSequence = study_references(
            report, report.study.images
        )
    if earlier := report.predecessor:
        replaced = ImageReference(earlier.series_uid("SR"), BasicTextSRStorage, sr_uid(earlier))
        dataset.PredecessorDocumentsSequence = study_references(report, [replaced])
    return dataset


def _verifiers(report: OutgoingReport) -> list[Dataset]:
    signatures = [(each.author, each.signed_at) for each in report.addenda]
    if report.standing is Standing.FINAL and report.signer and report.signed_at:
        signatures.insert(0, (report.signer, report.signed_at))
    return [
        item(
            VerifyingObserverName=person_name(name),
            VerifyingObserverIdentificationCodeSequence=[],
            VerifyingOrganization=long_string(report.site.name) or "Unknown",
            VerificationDateTime=f"{moment:%Y%m%d%H%M%S%z}",
        )
        for name, moment in signatures
    ]


def _content(report: OutgoingReport) -> list[Dataset]:
    words = report.words
    language = _node(
        "HAS CONCEPT MOD",
        "CODE",
        code("121049", "DCM", "Language of Content Item and Descendants"),
        ConceptCodeSequence=[code(words["language_tag"], "RFC5646", words["language_name"])],
    )
    return [
        language,
        *(_observer(report.signer) if report.signer else ()),
        *([_comment(report, words["moved"])] if report.is_signed_as_anothers else ()),
        *(_section(report, each.kind, each.text) for each in report.sections),
        *(_addendum(report, each) for each in report.addenda),
    ]


def _comment(report: OutgoingReport, text: str) -> Dataset:
    """Under a heading of its own, since TID 2000 allows no text at the root."""
    name = ("121106", "DCM", report.words["comment"])
    return _node(
        "CONTAINS",
        "CONTAINER",
        code(*name),
        ContinuityOfContent="SEPARATE",
        ContentSequence=[_node("CONTAINS", "TEXT", code(*name), TextValue=text)],
    )


def _observer(name: str) -> list[Dataset]:
    kind, person = code("121005", "DCM", "Observer Type"), code("121006", "DCM", "Person")
    named = code("121008", "DCM", "Person Observer Name")
    return [
        _node("HAS OBS CONTEXT", "CODE", kind, ConceptCodeSequence=[person]),
        _node("HAS OBS CONTEXT", "PNAME", named, PersonName=person_name(name)),
    ]


def _section(
    report: OutgoingReport, kind: str, text: str, context: Sequence[Dataset] = ()
) -> Dataset:
    heading = report.words[kind]
    element = code(*_ELEMENTS.get(kind, _FINDING), heading)
    narrative = _node("CONTAINS", "TEXT", element, TextValue=text.replace("\n", "\r\n"))
    return _node(
        "CONTAINS",
        "CONTAINER",
        code(codes.SECTIONS[kind], "LN", heading),
        ContinuityOfContent="SEPARATE",
        ContentSequence=[*context, narrative],
    )


def _addendum(report: OutgoingReport, addendum: Amendment) -> Dataset:
    section = _section(report, "addendum", addendum.text, _observer(addendum.author))
    section.ObservationDateTime = "".join(date_and_time(report, addendum.signed_at))
    return section


def _node(relationship: str, value_type: str, name: Dataset, **values: Any) -> Dataset:
    return item(
        RelationshipType=relationship,
        ValueType=value_type,
        ConceptNameCodeSequence=[name],
        **values,
    )
