"""A report as plain text, and the blocks of text that every other format lays out."""

import re
from dataclasses import dataclass
from datetime import datetime

from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.interop.outgoing_report import (
    OutgoingReport,
    Resident,
    ResultStatus,
    format_timestamp,
)

_LINE_END = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0e-\x1f\x7f-\x9f]")
_NO_CHARACTER = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class TextBlock:
    """A section, an addendum or a signature line."""

    kind: str
    """The kind of a section, or "addendum" or "signature"."""
    heading: str
    text: str


def report_text(report: OutgoingReport) -> str:
    """Return the whole report as text, for the clipboard or a file.

    An unsigned one says so at both ends, since people paste parts.
    """
    captions, warning = report.captions, unsigned_warning(report)
    blocks = [
        [warning],
        [
            clean_text(report.letterhead.name),
            clean_text(report.letterhead.details),
            captions["title"],
        ],
        [captioned(report, key, value) for key, value in demographics(report).items()],
        notices(report),
        *(
            [each.heading and captions["heading"].format(heading=each.heading.upper()), each.text]
            for each in text_blocks(report)
        ),
        [warning],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, block)) for block in blocks))) + "\n"


def clean_text(text: str) -> str:
    """Return the text with uniform line ends, and without control characters."""
    return _NO_CHARACTER.sub("\ufffd", _UNPRINTABLE.sub(" ", _LINE_END.sub("\n", text))).strip()


def one_line(text: str) -> str:
    """Return the cleaned text on a single line."""
    return " ".join(clean_text(text).split("\n"))


def text_blocks(report: OutgoingReport) -> list[TextBlock]:
    """Return the sections, who signed them, and then each addendum with who signed that."""
    captions = report.captions
    found = [TextBlock(each.kind, captions[each.kind], each.text) for each in report.sections]
    if signature := _signature(report):
        found.append(TextBlock("signature", "", signature))
    for addendum in report.addenda:
        found.append(TextBlock("addendum", captions["addendum"], addendum.full_text))
        time = format_timestamp(addendum.signed_at)
        signature = captions["signed"].format(name=addendum.author, time=time)
        if addendum.resident:
            signature = cosignature(report, addendum.resident, addendum.author, addendum.signed_at)
        found.append(TextBlock("signature", "", signature))
    return found


def unsigned_warning(report: OutgoingReport) -> str:
    """Return the warning that a draft or a preliminary report carries, or "" for a final one."""
    return "" if report.status is ResultStatus.FINAL else report.captions[report.status]


def notices(report: OutgoingReport) -> list[str]:
    """Return the notices that stand before the text, such as that the report was amended."""
    captions = report.captions
    amended = captions["amended"].format(version=report.version, replaced=report.version - 1)
    conditions = {
        amended: bool(report.addenda),
        captions["identity_conflict"]: report.has_identity_conflict,
        captions["shared_accession"]: report.shares_accession,
        captions["rejected"]: report.is_signed_on_rejected,
        captions["moved"]: report.was_moved_after_signing,
        captions["late_view"]: report.has_late_view,
    }
    return [notice for notice, holds in conditions.items() if holds]


def demographics(report: OutgoingReport) -> dict[str, str]:
    """Return what is known of the patient and the study, by the key of each caption."""
    patient, study, captions = report.patient, report.study, report.captions
    performed = study.performed_on.isoformat() if study.performed_on else ""
    if performed and study.performed_at:
        performed += f" {study.performed_at:%H:%M}"
    known = {
        "patient": patient.name or captions["unnamed"],
        "patient_id": patient.patient_id,
        "birth_date": patient.birth_date.isoformat() if patient.birth_date else "",
        "sex": captions.get(f"sex_{patient.sex}", ""),
        "study": study.label,
        "study_date": performed,
        "accession": study.accession,
        "description": study.description,
        "referrer": display_name(study.referrer),
    }
    return {key: one_line(value) for key, value in known.items() if value}


def captioned(report: OutgoingReport, key: str, value: str) -> str:
    """Return a value after its caption, as in "Patient ID: 123"."""
    return report.captions["labelled"].format(label=report.captions[key], value=value)


def cosignature(
    report: OutgoingReport, resident: Resident, attending: str | None, signed_at: datetime
) -> str:
    """Return the lines that name a resident, and the attending with their attestation if any."""
    captions = report.captions
    written = captions["reported"].format(
        name=resident.name, time=format_timestamp(resident.signed_at)
    )
    if attending is None:
        return f"{written}\n{captions['not_cosigned']}"
    signed = captions["cosigned"].format(name=attending, time=format_timestamp(signed_at))
    return f"{written}\n{signed}\n{captions['attestation']}"


def _signature(report: OutgoingReport) -> str:
    if report.signed_at is None:
        return ""
    if report.resident:
        return cosignature(report, report.resident, report.responsible, report.signed_at)
    key = "signed" if report.status is ResultStatus.FINAL else "marked_preliminary"
    if not report.signer:
        key = "signed_elsewhere" if report.is_dated_elsewhere else "imported"
        key += "_by" if report.signer_elsewhere else ""
    name = report.signer or report.signer_elsewhere
    return report.captions[key].format(name=name, time=format_timestamp(report.signed_at))
