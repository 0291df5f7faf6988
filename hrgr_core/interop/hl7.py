"""A report as an HL7 v2.5.1 ORU^R01 message."""

import codecs
import re
import socket
import time
from dataclasses import dataclass
from datetime import date, datetime

from hrgr_core.errors import HrgrError
from hrgr_core.interop import identifiers
from hrgr_core.interop.identifiers import short_id
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.interop.network.transport import (
    Cancellation,
    RefusedError,
    RemoteNodeError,
    UnreachableError,
)
from hrgr_core.interop.outgoing_report import (
    NameGroup,
    NameRepresentation,
    OutgoingReport,
    ResultStatus,
    name_groups,
)
from hrgr_core.interop.plain_text import notices, one_line, text_blocks, unsigned_warning
from hrgr_core.translation import tr

# MERGED hl7: A report as an HL7 v2.5.1 ORU^R01 message.
CHARACTER_SETS = {"utf-8": "UNICODE UTF-8", "gb18030": "GB 18030-2000", "latin-1": "8859/1"}
"""Python's codecs, with their names in HL7's table 0211."""
_APPLICATION = "HRGR"
_ESCAPES = str.maketrans(
    {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\", "\n": "\\.br\\"}
)


class UnencodableError(HrgrError):
    """The report holds a character that the receiver's character set lacks."""


def oru_message(
    report: OutgoingReport,
    *,
    receiving_application: str = "",
    receiving_facility: str = "",
    character_set: str = "utf-8",
) -> bytes:
    """Returns the message in the character set that its header declares.

    Each segment ends with a carriage return. The control ID is `report.identifier`.
    """
    header = _segment(
        "MSH",
        {
            2: "^~\\&",
            3: _APPLICATION,
            4: _value(report.site.name),
            5: _value(receiving_application),
            6: _value(receiving_facility),
            7: _moment(report.issued_at),
            9: "ORU^R01^ORU_R01",
            10: report.identifier,
            11: "P",
            12: "2.5.1",
            18: CHARACTER_SETS[character_set],
            19: _components(report.words["language_tag"], report.words["language_name"], "ISO639"),
        },
    )
    segments = [header, _patient(report), _order(report), *_notes(report), *_observations(report)]
    try:
        return "".join(segment + "\r" for segment in segments).encode(character_set)
    except UnicodeEncodeError as error:  # A "?" in its place could turn "≥ 5 mm" into a doubt.
        problem = tr("The report holds “{}”, which cannot be sent in {}; choose UTF-8.")
        raise UnencodableError(problem.format(error.object[error.start], character_set)) from None


def _patient(report: OutgoingReport) -> str:
    patient = report.patient
    issuer = patient.issuer if patient.patient_id else _APPLICATION
    return _segment(
        "PID",
        {
            1: "1",
            3: _components(patient.patient_id or report.local_patient_id, "", "", issuer),
            5: _names(patient.person_name) or "^^^^^^U",  # It is required: U is for unspecified.
            7: _day(patient.birth_date),
            8: patient.sex,
        },
    )


def _order(report: OutgoingReport) -> str:
    study = report.study
    performed = _day(study.performed_on)
    if performed and study.performed_at:
        performed += f"{study.performed_at:%H%M%S}{study.utc_offset}"
    # A receiver replaces a report by its filler's order number, so every version has the same.
    filler = _value(study.accession) or _components(short_id(study.key, "order"), _APPLICATION)
    referrer = next(iter(name_groups(study.referrer)), None)
    return _segment(
        "OBR",
        {
            1: "1",
            2: _value(study.order_number),
            3: filler,
            4: _components(
                identifiers.LOINC_CHEST_RADIOGRAPH,
                study.description or report.words["procedure"],
                "LN",
            ),
            7: performed,
            16: _components("", *_parts(referrer)) if referrer else "",
            18: _value(study.accession),
            22: _moment(report.issued_at),
            24: "RAD",
            25: _status(report),
            32: f"&{_value(report.signer)}" if report.signer else "",
        },
    )


def _notes(report: OutgoingReport) -> list[str]:
    notes = [unsigned_warning(report), *notices(report)]
    if earlier := report.predecessor:
        notes.append(report.words["replaces"].format(identifier=earlier.identifier))
    return [
        _segment("NTE", {1: str(number), 3: _text(note)})
        for number, note in enumerate(filter(None, notes), 1)
    ]


def _observations(report: OutgoingReport) -> list[str]:
    """One for each passage, since many receivers show only the text of these, run together."""
    study = ("ST", "113014^DICOM Study^DCM", report.study.uid)
    texts = [
        (
            "FT",
            _components(
                identifiers.LOINC_SECTIONS.get(each.kind, identifiers.LOINC_REPORT),
                each.heading or report.words["title"],
                "LN",
            ),
            _text(each.text),
        )
        for each in text_blocks(report)
    ]
    return [
        _segment("OBX", {1: str(n), 2: kind, 3: name, 4: str(n), 5: value, 11: _status(report)})
        for n, (kind, name, value) in enumerate([*texts, study], 1)
    ]


def _status(report: OutgoingReport) -> str:
    if report.standing is not ResultStatus.FINAL:
        return "P"
    return "C" if report.addenda else "F"


def _names(person_name: str) -> str:
    names = name_groups(person_name)
    if [name.representation for name in names] == [NameRepresentation.ALPHABETIC]:
        return _components(*_parts(names[0]))
    return "~".join(_components(*_parts(name), "", "", name.representation) for name in names)


def _parts(name: NameGroup) -> list[str]:
    return [name.family, name.given, name.middle, name.suffix, name.prefix]


def _segment(name: str, fields: dict[int, str]) -> str:
    first = 2 if name == "MSH" else 1  # The separator itself is MSH-1.
    values = (fields.get(number, "") for number in range(first, max(fields) + 1))
    return "|".join([name, *values]).rstrip("|")


def _components(*values: str) -> str:
    return "^".join(map(_value, values)).rstrip("^")


def _value(text: str) -> str:
    return _text(one_line(text))


def _text(text: str) -> str:
    # Two quotation marks alone tell a receiver to delete what it has.
    return "\\X2222\\" if text == '""' else text.translate(_ESCAPES)


def _day(value: date | None) -> str:
    return value.isoformat().replace("-", "") if value else ""


def _moment(moment: datetime) -> str:
    return f"{moment:%Y%m%d%H%M%S%z}"


# MERGED mllp: HL7 v2 messages over the Minimal Lower Layer Protocol, one message a connection.
_START, _END = b"\x0b", b"\x1c"
_LONGEST_ANSWER = 2**20
_LONGEST_REASON = 300
_ACCEPTED = ("AA", "CA")
# The other two, AR and CE, are what a receiver answers when it cannot store a message just now.
_FAULT_OF_MESSAGE = ("AE", "CR")


@dataclass(frozen=True)
class _Acknowledgement:
    code: str
    control_id: str
    reason: str


def send_mllp(
    station: LocalNode, peer: RemoteNode, message: bytes, cancellation: Cancellation
) -> None:
    """Returns only if the peer has accepted this very message."""
    with transport.open_connection(station, peer, cancellation) as connection:
        try:
            connection.sendall(_START + message + _END + b"\r")
            answer = _read_acknowledgement(_read_frame(connection), peer.message_characters)
        except OSError as error:
            # A peer that hangs would keep each further message waiting as long.
            lapse = UnreachableError if isinstance(error, TimeoutError) else RemoteNodeError
            raise lapse(tr("{} did not acknowledge the report.").format(peer.name)) from error
    if answer is None:
        raise RemoteNodeError(tr("{} answered, but not with an acknowledgement.").format(peer.name))
    # A peer that could not parse a message does not know its control ID.
    is_bare_refusal = not answer.control_id and answer.code not in _ACCEPTED
    control_id = _field(_segments(message, peer.message_characters), "MSH", 9)
    if answer.control_id != control_id and not is_bare_refusal:
        raise RemoteNodeError(
            tr("{} acknowledged another message than this one.").format(peer.name)
        )
    if answer.code not in _ACCEPTED:
        failure = RefusedError if answer.code in _FAULT_OF_MESSAGE else RemoteNodeError
        said = ": ".join(filter(None, (answer.code, answer.reason)))
        raise failure(tr("{} did not accept the report ({}).").format(peer.name, said))


def _read_frame(connection: socket.socket) -> bytes:
    deadline, received = time.monotonic() + transport.RESPONSE_SECONDS, bytearray()
    while _END not in received and len(received) < _LONGEST_ANSWER:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (more := connection.recv(2**16)):
            raise ConnectionResetError
        received += more
    return bytes(received.partition(_END)[0].rpartition(_START)[2])


def _read_acknowledgement(frame: bytes, encoding: str) -> _Acknowledgement | None:
    segments = _segments(frame, encoding)
    if "MSA" not in segments:
        return None
    places = (("ERR", 8), ("MSA", 3), ("ERR", 7), ("ERR", 3), ("ERR", 1))
    reason = next(filter(None, (_field(segments, *place) for place in places)), "")
    reason = "".join(filter(str.isprintable, reason))[:_LONGEST_REASON]
    return _Acknowledgement(_field(segments, "MSA", 1).upper(), _field(segments, "MSA", 2), reason)


def _segments(message: bytes, encoding: str) -> dict[str, list[str]]:
    """The first of each kind, by the separator that the message itself declares."""
    text = message.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    lines = re.split(r"[\r\n]+", text.strip())
    if not lines[0].startswith("MSH") or len(lines[0]) < 4:
        return {}
    return {line[:3]: line.split(lines[0][3]) for line in reversed(lines)}


def _field(segments: dict[str, list[str]], name: str, index: int) -> str:
    """In MSH the separator is itself field 1, so MSH-10 has the index 9."""
    fields = segments.get(name, [])
    return fields[index].strip() if index < len(fields) else ""
