"""DICOM Structured Reports: writing a report as a Basic Text SR, and parsing anyone's SR."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import groupby
from typing import Any

from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.uid import BasicTextSRStorage

from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.imaging.errors import MAX_NESTING
from hrgr_core.interop.dicom.instances import (
    coded_concept,
    date_and_time,
    long_string,
    make_dataset,
    new_instance,
    person_name,
    study_references,
)
from hrgr_core.interop.identifiers import LOINC_REPORT, LOINC_SECTIONS
from hrgr_core.interop.outgoing_report import (
    OutgoingAddendum,
    OutgoingReport,
    Resident,
    ResultStatus,
    SopReference,
)
from hrgr_core.interop.plain_text import cosignature

_SERIES_NUMBER = 9001
_FINDING, _COMMENT = ("121071", "DCM"), ("121106", "DCM")
# What a section's text is, from context group 7002. It is a finding unless it is listed here.
_ELEMENTS = {
    "indication": ("11329-0", "LN"),
    "technique": ("121065", "DCM"),
    "comparison": ("121065", "DCM"),
    "impression": ("121073", "DCM"),
    "comment": _COMMENT,
}

SR_CLASSES = (
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
)
# Equipment also stores its dose and its CAD results under the classes above.
_MACHINE_TITLES = {"113701", "113500", "111036", "112000", "112220"}
# Today's codes, and DICOM's own that came before them.
_SECTION_KINDS = {
    **{value: kind for kind, value in LOINC_SECTIONS.items()},
    **dict.fromkeys(("11329-0", "55752-0", "121060", "121109"), "indication"),
    **dict.fromkeys(("121064", "121065"), "technique"),
    "121066": "comparison",
    **dict.fromkeys(("18782-3", "121070", "121071"), "findings"),
    **dict.fromkeys(("55110-1", "121072", "121073", "121076", "121077"), "impression"),
    "121078": "addendum",
}
_PLAIN_VALUES = {"DATE": "Date", "TIME": "Time", "DATETIME": "DateTime"}
_OBSERVER_NAME = "121008"
_DATE_TIME = re.compile(r"(\d{8})(\d{0,6})(?:\.\d*)?([+-]\d{4})?")


@dataclass(frozen=True)
class ReceivedSection:
    """One section of an SR that was received."""

    heading: str
    """The heading in the writer's own words."""
    kind: str
    """A key of `LOINC_SECTIONS`, or empty where the heading's code is not a known one."""
    text: str


@dataclass(frozen=True, kw_only=True)
class ReceivedReport:
    """The text and the status of an SR that was received."""

    title: str
    sections: tuple[ReceivedSection, ...]
    is_complete: bool
    is_verified: bool
    is_preliminary: bool
    """Whether it is flagged as preliminary. Many reports are flagged neither so nor as final."""
    authors: tuple[str, ...]
    """Who verified it or, failing that, who wrote it."""
    written_at: datetime | None
    """The time of the last verification, or else of the content.

    It has a zone only if one is given.
    """
    predecessors: tuple[str, ...]
    """The SOP Instance UIDs of the reports that it replaces."""
    manufacturer: str

    @property
    def text(self) -> str:
        parts = (filter(None, (each.heading, each.text)) for each in self.sections)
        return "\n\n".join(map("\n".join, parts))

    def section(self, kind: str) -> str:
        """Return the text of all the sections of one kind."""
        return "\n".join(each.text for each in self.sections if each.kind == kind)


def structured_report(report: OutgoingReport) -> Dataset:
    """Return the report as a Basic Text SR that follows TID 2000, with its file meta information.

    A preliminary report is marked as neither verified nor final. As PS3.3 C.17.2.5 has it, a
    resident is an author and an attestor, and only the attending verifies.
    """
    content_date, content_time = date_and_time(report, report.issued_at)
    is_final, verifiers = report.status is ResultStatus.FINAL, _verifiers(report)
    dataset = new_instance(report, BasicTextSRStorage, report.uid("SR"), "SR", _SERIES_NUMBER)
    dataset.update(
        make_dataset(
            SeriesDescription=report.captions["title"],
            ReferencedPerformedProcedureStepSequence=[],
            PerformedProcedureCodeSequence=[],
            ContentDate=content_date,
            ContentTime=content_time,
            PreliminaryFlag="FINAL" if is_final else "PRELIMINARY",
            CompletionFlag="COMPLETE" if is_final else "PARTIAL",
            VerificationFlag="VERIFIED" if verifiers else "UNVERIFIED",
            ValueType="CONTAINER",
            ConceptNameCodeSequence=[coded_concept(LOINC_REPORT, "LN", report.captions["title"])],
            ContinuityOfContent="SEPARATE",
            ContentTemplateSequence=[
                make_dataset(MappingResource="DCMR", TemplateIdentifier="2000")
            ],
            ContentSequence=_content(report),
        )
    )
    if verifiers:
        dataset.VerifyingObserverSequence = verifiers
    if report.residents:
        dataset.update(_resident_attributes(report))
    if not is_final:
        dataset.CompletionFlagDescription = long_string(report.captions["preliminary_mark"])
    if report.study.images:
        dataset.CurrentRequestedProcedureEvidenceSequence = study_references(
            report, report.study.images
        )
    if previous := report.predecessor:
        replaced = SopReference(previous.series_uid("SR"), BasicTextSRStorage, previous.uid("SR"))
        dataset.PredecessorDocumentsSequence = study_references(report, [replaced])
    return dataset


def parse_structured_report(
    dataset: Dataset, fallback_encoding: str | None = None
) -> ReceivedReport | None:
    """Parse an SR. Return None for an image, a dose record, a CAD result or the like.

    Pass the dataset as it was loaded, since text in an undeclared character set needs its bytes.
    """
    root = Attributes(dataset, fallback_encoding)
    title_code, title = _concept_name(root)
    if root.text("SOPClassUID") not in SR_CLASSES or title_code in _MACHINE_TITLES:
        return None
    verifiers = root.items("VerifyingObserverSequence")
    names = [each.text("VerifyingObserverName") for each in verifiers] or _observer_names(root)
    moments = [each.text("VerificationDateTime") for each in verifiers]
    content_moment = root.text("ContentDate") + root.text("ContentTime")
    zone = root.text("TimezoneOffsetFromUTC")
    return ReceivedReport(
        title=title,
        sections=tuple(_parse_sections(root)),
        is_complete=root.text("CompletionFlag") == "COMPLETE",
        is_verified=root.text("VerificationFlag") == "VERIFIED",
        is_preliminary=root.text("PreliminaryFlag") == "PRELIMINARY",
        authors=tuple(dict.fromkeys(filter(None, map(display_name, names)))),
        written_at=_parse_datetime(max(moments, default=""), zone)
        or _parse_datetime(content_moment, zone),
        predecessors=tuple(
            instance.text("ReferencedSOPInstanceUID")
            for study in root.items("PredecessorDocumentsSequence")
            for series in study.items("ReferencedSeriesSequence")
            for instance in series.items("ReferencedSOPSequence")
        ),
        manufacturer=root.text("Manufacturer"),
    )


def _verifiers(report: OutgoingReport) -> list[Dataset]:
    signatures = [(each.author, each.signed_at) for each in report.addenda]
    if report.status is ResultStatus.FINAL and report.signer and report.signed_at:
        signatures.insert(0, (report.signer, report.signed_at))
    return [
        make_dataset(
            VerifyingObserverName=person_name(name),
            VerifyingObserverIdentificationCodeSequence=[],
            VerifyingOrganization=long_string(report.letterhead.name) or "Unknown",
            VerificationDateTime=f"{moment:%Y%m%d%H%M%S%z}",
        )
        for name, moment in signatures
    ]


def _resident_attributes(report: OutgoingReport) -> Dataset:
    def person(resident: Resident, **more: str) -> Dataset:
        return make_dataset(
            ObserverType="PSN",
            PersonName=person_name(resident.name),
            PersonIdentificationCodeSequence=[],
            InstitutionName=long_string(report.letterhead.name),
            InstitutionCodeSequence=[],
            **more,
        )

    found = make_dataset(AuthorObserverSequence=[person(each) for each in report.residents])
    if report.resident:
        found.ObservationDateTime = "".join(date_and_time(report, report.resident.signed_at))
    # Nobody may both attest and verify, as one who has since become an attending would.
    verifiers = {report.responsible, *(each.author for each in report.addenda)}
    if attestors := [each for each in report.residents if each.name not in verifiers]:
        found.ParticipantSequence = [
            person(
                each,
                ParticipationType="ATTEST",
                ParticipationDateTime=f"{each.signed_at:%Y%m%d%H%M%S%z}",
            )
            for each in attestors
        ]
    return found


def _content(report: OutgoingReport) -> list[Dataset]:
    captions = report.captions
    language = _content_item(
        "HAS CONCEPT MOD",
        "CODE",
        coded_concept("121049", "DCM", "Language of Content Item and Descendants"),
        ConceptCodeSequence=[
            coded_concept(captions["language_tag"], "RFC5646", captions["language_name"])
        ],
    )
    return [
        language,
        *_observer_context(report.resident, report.responsible),
        *(
            [_section(report, "comment", captions["moved"])]
            if report.was_moved_after_signing
            else ()
        ),
        *(_section(report, each.kind, each.text) for each in report.sections),
        *_attestation(report, report.resident, report.responsible, report.signed_at),
        *(item for each in report.addenda for item in _addendum(report, each)),
    ]


def _attestation(
    report: OutgoingReport, resident: Resident | None, signer: str | None, at: datetime | None
) -> list[Dataset]:
    """Return a comment that names both readers, since many viewers show only the content."""
    if resident is None or at is None:
        return []
    return [_section(report, "comment", cosignature(report, resident, signer, at))]


def _observer_context(resident: Resident | None, signer: str | None) -> list[Dataset]:
    kind, person = (
        coded_concept("121005", "DCM", "Observer Type"),
        coded_concept("121006", "DCM", "Person"),
    )
    named = coded_concept("121008", "DCM", "Person Observer Name")
    return [
        item
        for name in filter(None, (resident.name if resident else None, signer))
        for item in (
            _content_item("HAS OBS CONTEXT", "CODE", kind, ConceptCodeSequence=[person]),
            _content_item("HAS OBS CONTEXT", "PNAME", named, PersonName=person_name(name)),
        )
    ]


def _section(
    report: OutgoingReport, kind: str, text: str, context: Sequence[Dataset] = ()
) -> Dataset:
    heading = report.captions[kind]
    # TID 2000 allows no text at the root, so even a comment has a container of its own.
    name = _COMMENT if kind == "comment" else (LOINC_SECTIONS[kind], "LN")
    element = coded_concept(*_ELEMENTS.get(kind, _FINDING), heading)
    narrative = _content_item("CONTAINS", "TEXT", element, TextValue=text.replace("\n", "\r\n"))
    return _content_item(
        "CONTAINS",
        "CONTAINER",
        coded_concept(*name, heading),
        ContinuityOfContent="SEPARATE",
        ContentSequence=[*context, narrative],
    )


def _addendum(report: OutgoingReport, addendum: OutgoingAddendum) -> list[Dataset]:
    resident, author = addendum.resident, addendum.author
    section = _section(report, "addendum", addendum.full_text, _observer_context(resident, author))
    section.ObservationDateTime = "".join(date_and_time(report, addendum.signed_at))
    return [section, *_attestation(report, resident, author, addendum.signed_at)]


def _content_item(relationship: str, value_type: str, name: Dataset, **values: Any) -> Dataset:
    return make_dataset(
        RelationshipType=relationship,
        ValueType=value_type,
        ConceptNameCodeSequence=[name],
        **values,
    )


def _parse_sections(root: Attributes) -> Iterator[ReceivedSection]:
    nodes = _children(root)
    # Some writers put the whole report in one container, and the sections inside that.
    while len(nodes) == 1 and _concept_name(nodes[0])[0] not in _SECTION_KINDS:
        inner = _children(nodes[0])
        if not inner or not all(map(_is_container, inner)):
            break
        nodes = inner
    # Others give each line an item of its own, under the same name.
    for (name_code, heading), group in groupby(nodes, key=_concept_name):
        if text := "\n".join(filter(None, (_item_text(node, heading, 0) for node in group))):
            yield ReceivedSection(heading, _SECTION_KINDS.get(name_code, ""), text)


def _item_text(node: Attributes, heading: str, depth: int, *, is_running: bool = False) -> str:
    """Return the text of a content item and its children, without a name that repeats `heading`."""
    name_code, name = _concept_name(node)
    is_continuous = node.text("ContinuityOfContent") == "CONTINUOUS"
    children = _children(node) if depth < MAX_NESTING else []
    parts = [_item_text(each, name, depth + 1, is_running=is_continuous) for each in children]
    text = (" " if is_continuous else "\n").join(filter(None, [_item_value(node), *parts]))
    is_narrative = node.text("ValueType") == "TEXT" and name_code in _SECTION_KINDS
    if not text or not name or name == heading or is_running or is_narrative:
        return text
    return f"{name}:\n{text}" if _is_container(node) else f"{name}: {text}"


def _item_value(node: Attributes) -> str:
    value_type = node.text("ValueType")
    if value_type == "TEXT":
        return node.lines("TextValue")
    if value_type == "PNAME":
        return display_name(node.text("PersonName"))
    if value_type == "CODE":
        return _parse_code(node, "ConceptCodeSequence")[1]
    if value_type == "NUM":
        return " ".join(map(_measured_value, node.items("MeasuredValueSequence")))
    return node.text(_PLAIN_VALUES[value_type]) if value_type in _PLAIN_VALUES else ""


def _measured_value(measured: Attributes) -> str:
    unit = _parse_code(measured, "MeasurementUnitsCodeSequence")[0]
    return f"{measured.text('NumericValue')} {'' if unit == '1' else unit}".strip()


def _children(node: Attributes) -> list[Attributes]:
    """Return an item's children without its context items.

    A modifier of a finding stays, as it may hold the finding's side or its denial.
    """
    skipped = {"HAS OBS CONTEXT", "HAS ACQ CONTEXT"}
    if _is_container(node):
        skipped.add("HAS CONCEPT MOD")
    children = node.items("ContentSequence")
    return [each for each in children if each.text("RelationshipType") not in skipped]


def _observer_names(root: Attributes) -> list[str]:
    named = [n for n in root.items("ContentSequence") if _concept_name(n)[0] == _OBSERVER_NAME]
    return [each.text("PersonName") for each in named or root.items("AuthorObserverSequence")]


def _is_container(node: Attributes) -> bool:
    return node.text("ValueType") == "CONTAINER"


def _concept_name(node: Attributes) -> tuple[str, str]:
    return _parse_code(node, "ConceptNameCodeSequence")


def _parse_code(node: Attributes, keyword: str) -> tuple[str, str]:
    coded = ((each.text("CodeValue"), each.text("CodeMeaning")) for each in node.items(keyword))
    return next(coded, ("", ""))


def _parse_datetime(text: str, zone: str) -> datetime | None:
    if not (match := _DATE_TIME.match(text)):
        return None
    try:
        day = datetime.fromisoformat(match[1])
        return datetime.combine(
            day, time.fromisoformat(match[2].ljust(6, "0") + (match[3] or zone))
        )
    except ValueError:
        return None
