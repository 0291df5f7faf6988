"""A report as a FHIR R4 DiagnosticReport that contains all that it refers to."""

import base64
import html
import json
import re
from datetime import datetime
from typing import Any

from hrgr_core.interop.identifiers import LOINC_REPORT, LOINC_SECTIONS, derived_uid
from hrgr_core.interop.outgoing_report import (
    NameRepresentation,
    OutgoingReport,
    Resident,
    ResultStatus,
    name_groups,
)
from hrgr_core.interop.plain_text import one_line, report_text, unsigned_warning

_Json = dict[str, Any]
_LOINC = "http://loinc.org"
_HL7_TABLE = "http://terminology.hl7.org/CodeSystem/v2-"
_V3_SYSTEM = "http://terminology.hl7.org/CodeSystem/v3-"
_EXTENSION = "http://hl7.org/fhir/StructureDefinition/"
_GENDERS = {"F": "female", "M": "male", "O": "other"}
_NAME_REPRESENTATIONS = {NameRepresentation.IDEOGRAPHIC: "IDE", NameRepresentation.PHONETIC: "SYL"}
_OID = re.compile(r"[0-2](\.(0|[1-9][0-9]*)){2,}")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_URI = re.compile(r"(https?://|urn:)\S+")
_PATIENT = {"reference": "#patient"}


def diagnostic_report(report: OutgoingReport) -> bytes:
    """Return the report as a DiagnosticReport resource, in JSON and UTF-8."""
    issued, text, title = report.issued_at, report_text(report), report.captions["title"]
    signers = [report.signer, *(each.author for each in report.addenda)]
    signers += [each.name for each in report.residents]
    practitioners = {
        name: f"signer-{n}" for n, name in enumerate(dict.fromkeys(filter(None, signers)), 1)
    }
    observations = _observations(report, practitioners)
    narrative = html.escape(text.strip()).replace("\n", "<br/>")
    language, previous = report.captions["language_tag"], report.predecessor
    resource = {
        "resourceType": "DiagnosticReport",
        "id": report.identifier,
        "language": language,
        "text": {
            "status": "additional",
            "div": f'<div xmlns="http://www.w3.org/1999/xhtml" lang="{language}" '
            f'xml:lang="{language}">{narrative}</div>',
        },
        "contained": [
            _patient(report),
            _imaging_study(report),
            *(
                {"resourceType": "Practitioner", "id": key, "name": [{"text": name}]}
                for name, key in practitioners.items()
            ),
            *observations,
        ],
        "extension": previous
        and [
            {
                "url": _EXTENSION + "diagnosticReport-replaces",
                "valueReference": {"type": "DiagnosticReport", "identifier": _identifier(previous)},
            }
        ],
        "identifier": [_identifier(report), _accession(report)],
        "status": "appended" if report.addenda else _status(report),
        "category": [{"coding": [{"system": _HL7_TABLE + "0074", "code": "RAD"}]}],
        "code": _loinc_concept(LOINC_REPORT, title),
        "subject": _PATIENT | {"display": report.patient.name},
        "effectiveDateTime": _study_start(report),
        "issued": _instant(issued),
        "performer": [
            {"display": one_line(report.letterhead.name)},
            *_cosigners(report, practitioners),
        ],
        "resultsInterpreter": [
            {"reference": f"#{k}", "display": n} for n, k in practitioners.items()
        ],
        "result": [{"reference": f"#{each['id']}"} for each in observations],
        "imagingStudy": [{"reference": "#study"}],
        "conclusion": _conclusion(report),
        "presentedForm": [
            {
                "contentType": "text/plain; charset=utf-8",
                "language": language,
                "data": base64.b64encode(text.encode()).decode(),
                "title": title,
            }
        ],
    }
    return (json.dumps(_without_empties(resource), ensure_ascii=False, indent=2) + "\n").encode()


def _patient(report: OutgoingReport) -> _Json:
    patient = report.patient
    issuer = patient.issuer if patient.patient_id else "HRGR"
    return {
        "resourceType": "Patient",
        "id": "patient",
        "identifier": [
            {
                "type": _identifier_type("MR"),
                "system": _id_system(report),
                "value": patient.patient_id or report.local_patient_id,
                "assigner": {"display": issuer},
            }
        ],
        "name": [
            {
                "extension": name.representation in _NAME_REPRESENTATIONS
                and [
                    {
                        "url": _EXTENSION + "iso21090-EN-representation",
                        "valueCode": _NAME_REPRESENTATIONS[name.representation],
                    }
                ],
                "text": name.text,
                "family": name.family,
                "given": [name.given, name.middle],
                "prefix": [name.prefix],
                "suffix": [name.suffix],
            }
            for name in name_groups(patient.person_name)
        ],
        "gender": _GENDERS.get(patient.sex),
        "birthDate": patient.birth_date and patient.birth_date.isoformat(),
    }


def _id_system(report: OutgoingReport) -> str:
    """Return the namespace of the patient's ID: its issuer's own, or else one of this workspace.

    An issuer's name will not do, since two hospitals may both call theirs "MRN".
    """
    patient = report.patient
    if patient.patient_id:
        for name in filter(None, (patient.universal_issuer, patient.issuer)):
            if _OID.fullmatch(name):
                return f"urn:oid:{name}"
            if _UUID.fullmatch(name):
                return f"urn:uuid:{name.lower()}"
            if _URI.fullmatch(name):
                return name
    issuer = patient.issuer if patient.patient_id else "HRGR"
    return f"urn:oid:{derived_uid(report.workspace_id, 'patient ID', issuer)}"


def _imaging_study(report: OutgoingReport) -> _Json:
    study = report.study
    return {
        "resourceType": "ImagingStudy",
        "id": "study",
        "identifier": [
            {"system": "urn:dicom:uid", "value": f"urn:oid:{study.uid}"},
            _accession(report),
        ],
        "status": "available" if study.original_uid else "unknown",
        "subject": _PATIENT,
        "started": _study_start(report),
        "description": study.description or study.label,
    }


def _observations(report: OutgoingReport, practitioners: dict[str, str]) -> list[_Json]:
    own = _performers(report.resident, report.responsible, practitioners)
    parts = [(each.kind, each.text, own, report.signed_at) for each in report.sections]
    parts += [
        ("addendum", a.full_text, _performers(a.resident, a.author, practitioners), a.signed_at)
        for a in report.addenda
    ]
    return [
        {
            "resourceType": "Observation",
            "id": f"{kind}-{number}",
            "status": _status(report),
            "code": _loinc_concept(LOINC_SECTIONS[kind], report.captions[kind]),
            "subject": _PATIENT,
            "issued": moment and _instant(moment),
            "performer": performers,
            "valueString": text,
            "interpretation": report.flag_of(kind)
            and [_v3_concept("ObservationInterpretation", report.flag_of(kind))],
        }
        for number, (kind, text, performers, moment) in enumerate(parts, 1)
    ]


def _cosigners(report: OutgoingReport, practitioners: dict[str, str]) -> list[_Json]:
    """Return each resident and each attending who co-signed, once."""
    pairs = [(report.resident, report.responsible)]
    pairs += [(each.resident, each.author) for each in report.addenda]
    found = [p for pair in pairs if pair[0] for p in _performers(*pair, practitioners)]
    return [each for place, each in enumerate(found) if each not in found[:place]]


def _performers(
    resident: Resident | None, signer: str | None, practitioners: dict[str, str]
) -> list[_Json]:
    """Return a text's signer, or its resident as author and attending as legal authenticator."""
    if resident is None:
        return [{"reference": f"#{practitioners[signer]}"}] if signer else []
    return [
        {
            "extension": [
                {
                    "url": _EXTENSION + "event-performerFunction",
                    "valueCodeableConcept": _v3_concept("ParticipationType", function),
                }
            ],
            "reference": f"#{practitioners[name]}",
            "display": name,
        }
        for name, function in ((resident.name, "AUT"), (signer, "LA"))
        if name
    ]


def _conclusion(report: OutgoingReport) -> str:
    """Return the impression with the addenda.

    Many systems show nothing else, and an addendum may overturn the impression.
    """
    captions = report.captions
    impression = [each.text for each in report.sections if each.kind == "impression"]
    added = (
        captions["labelled"].format(label=captions["addendum"], value=a.text)
        for a in report.addenda
    )
    moved = captions["moved"] if report.was_moved_after_signing else ""
    return "\n\n".join(filter(None, [unsigned_warning(report), moved, *impression, *added]))


def _status(report: OutgoingReport) -> str:
    return "final" if report.status is ResultStatus.FINAL else "preliminary"


def _study_start(report: OutgoingReport) -> str:
    """Return the study's date, with its time only if the zone is known, as FHIR requires."""
    study = report.study
    day = study.performed_on.isoformat() if study.performed_on else ""
    if day and study.performed_at and study.utc_offset:
        return f"{day}T{study.performed_at:%H:%M:%S}{study.utc_offset[:3]}:{study.utc_offset[3:]}"
    return day


def _identifier(report: OutgoingReport) -> _Json:
    return {"system": f"urn:oid:{derived_uid('report')}", "value": report.identifier}


def _accession(report: OutgoingReport) -> _Json:
    accession = report.study.accession
    return {"type": _identifier_type("ACSN"), "value": accession} if accession else {}


def _identifier_type(code: str) -> _Json:
    return {"coding": [{"system": _HL7_TABLE + "0203", "code": code}]}


def _v3_concept(system: str, code: str) -> _Json:
    return {"coding": [{"system": _V3_SYSTEM + system, "code": code}]}


def _loinc_concept(loinc: str, text: str) -> _Json:
    return {"coding": [{"system": _LOINC, "code": loinc}], "text": text}


def _instant(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def _without_empties(value: Any) -> Any:
    """Remove nulls and empty texts, lists and objects, none of which FHIR allows."""
    if isinstance(value, dict):
        return {key: kept for key, each in value.items() if (kept := _without_empties(each))}
    if isinstance(value, list):
        return list(filter(None, map(_without_empties, value)))
    return value
