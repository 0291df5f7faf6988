"""What a report says, in the order in which people read it, for every format to lay out."""

import re
from dataclasses import dataclass

from hrgr_core.imaging.dicom.attributes import display_name
from hrgr_core.interop.outgoing_report import (
    OutgoingAddendum,
    OutgoingReport,
    ResultStatus,
    format_timestamp,
)

# MERGED passages: What a report says, in the order in which people read it, for every format to lay out.
_LINE_END = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0e-\x1f\x7f-\x9f]")
_NO_CHARACTER = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class TextBlock:
    kind: str
    """A section's kind, "addendum" or "signature"."""
    heading: str
    text: str


def clean_text(text: str) -> str:
    """With one kind of line end, and no control character that a receiver might obey."""
    return _NO_CHARACTER.sub("\ufffd", _UNPRINTABLE.sub(" ", _LINE_END.sub("\n", text))).strip()


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split("\n"))


def text_blocks(report: OutgoingReport) -> list[TextBlock]:
    """The sections, who signed them, and then each addendum with who signed that."""
    words = report.words
    found = [TextBlock(each.kind, words[each.kind], each.text) for each in report.sections]
    if signature := _signature(report):
        found.append(TextBlock("signature", "", signature))
    for addendum in report.addenda:
        found.append(TextBlock("addendum", words["addendum"], addendum.text))
        found.append(TextBlock("signature", "", _addendum_signature(report, addendum)))
    return found


def unsigned_warning(report: OutgoingReport) -> str:
    return "" if report.standing is ResultStatus.FINAL else report.words[report.standing]


def notices(report: OutgoingReport) -> list[str]:
    """What a reader must know before the text, beside `unsigned_warning`."""
    words = report.words
    amended = words["amended"].format(version=report.version, replaced=report.version - 1)
    conditions = {
        amended: bool(report.addenda),
        words["identity_conflict"]: report.has_identity_conflict,
        words["shared_accession"]: report.shares_accession,
        words["rejected"]: report.is_signed_on_rejected,
        words["moved"]: report.is_signed_as_anothers,
        words["late_view"]: report.has_late_view,
    }
    return [notice for notice, holds in conditions.items() if holds]


def demographics(report: OutgoingReport) -> dict[str, str]:
    """What is known of the patient and the study, by the key of each label."""
    patient, study, words = report.patient, report.study, report.words
    performed = study.performed_on.isoformat() if study.performed_on else ""
    if performed and study.performed_at:
        performed += f" {study.performed_at:%H:%M}"
    known = {
        "patient": patient.name or words["unnamed"],
        "patient_id": patient.patient_id,
        "birth_date": patient.birth_date.isoformat() if patient.birth_date else "",
        "sex": words.get(f"sex_{patient.sex}", ""),
        "study": study.label,
        "study_date": performed,
        "accession": study.accession,
        "description": study.description,
        "referrer": display_name(study.referrer),
    }
    return {key: one_line(value) for key, value in known.items() if value}


def captioned(report: OutgoingReport, key: str, value: str) -> str:
    return report.words["labelled"].format(label=report.words[key], value=value)


def _signature(report: OutgoingReport) -> str:
    if report.signed_at is None:
        return ""
    key = "signed" if report.standing is ResultStatus.FINAL else "marked_preliminary"
    pattern = report.words[key if report.signer else "imported"]
    return pattern.format(name=report.signer, time=format_timestamp(report.signed_at))


def _addendum_signature(report: OutgoingReport, addendum: OutgoingAddendum) -> str:
    return report.words["signed"].format(
        name=addendum.author, time=format_timestamp(addendum.signed_at)
    )


# MERGED plain_text: A report as plain text, for the clipboard or a file.
def report_text(report: OutgoingReport) -> str:
    """An unsigned one says so at both ends, since people paste parts."""
    words, warning = report.words, unsigned_warning(report)
    blocks = [
        [warning],
        [clean_text(report.site.name), clean_text(report.site.details), words["title"]],
        [captioned(report, key, value) for key, value in demographics(report).items()],
        notices(report),
        *(
            [each.heading and words["heading"].format(heading=each.heading.upper()), each.text]
            for each in text_blocks(report)
        ),
        [warning],
    ]
    return "\n\n".join(filter(None, ("\n".join(filter(None, block)) for block in blocks))) + "\n"
