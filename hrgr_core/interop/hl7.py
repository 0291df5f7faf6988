"""HL7 v2.5.1: a report as an ORU^R01 message, and its delivery to a RIS over MLLP."""

import codecs
import re
import socket
import time
from datetime import datetime

from hrgr_core.errors import HrgrError
from hrgr_core.interop.dicom.instances import format_date
from hrgr_core.interop.identifiers import (
    LOINC_CHEST_RADIOGRAPH,
    LOINC_REPORT,
    LOINC_SECTIONS,
    short_id,
)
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
from hrgr_core.translation import Message, mark

CHARACTER_SETS = {"utf-8": "UNICODE UTF-8", "gb18030": "GB 18030-2000", "latin-1": "8859/1"}
"""Python's codecs, with their names in HL7's table 0211."""
_APPLICATION = "HRGR"
_ESCAPES = str.maketrans(
    {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\", "\n": "\\.br\\"}
)

_START_BLOCK, _END_BLOCK = b"\x0b", b"\x1c"
_MAX_ACK_BYTES = 2**20
_MAX_REASON_LENGTH = 300
_ACCEPTED = ("AA", "CA")
# The remaining codes, AR and CE, mean that the receiver cannot store a message at present.
_PERMANENTLY_REJECTED = ("AE", "CR")


class UnencodableError(HrgrError):
    """Raised when the report holds a character that the receiver's character set lacks."""


def oru_message(
    report: OutgoingReport,
    *,
    receiving_application: str = "",
    receiving_facility: str = "",
    character_set: str = "utf-8",
) -> bytes:
    """Return the report as an ORU^R01 message, in the character set that its header declares.

    Each segment ends with a carriage return. The control ID is `report.identifier`.
    """
    header = _segment(
        "MSH",
        {
            2: "^~\\&",
            3: _APPLICATION,
            4: _escape_line(report.letterhead.name),
            5: _escape_line(receiving_application),
            6: _escape_line(receiving_facility),
            7: _timestamp(report.issued_at),
            9: "ORU^R01^ORU_R01",
            10: report.identifier,
            11: "P",
            12: "2.5.1",
            18: CHARACTER_SETS[character_set],
            19: _components(
                report.captions["language_tag"], report.captions["language_name"], "ISO639"
            ),
        },
    )
    segments = [header, _pid(report), _obr(report), *_nte_segments(report), *_obx_segments(report)]
    try:
        return "".join(segment + "\r" for segment in segments).encode(character_set)
    except UnicodeEncodeError as error:  # A "?" in its place could turn "≥ 5 mm" into a doubt.
        problem = mark("The report holds “{}”, which cannot be sent in {}; choose UTF-8.")
        character = error.object[error.start]
        raise UnencodableError(Message(problem, (character, character_set))) from None


def send_mllp(
    local: LocalNode, ris: RemoteNode, message: bytes, cancellation: Cancellation
) -> None:
    """Send one message on a new connection, and raise unless the RIS accepts that very message."""
    with transport.open_connection(local, ris, cancellation) as connection:
        try:
            connection.sendall(_START_BLOCK + message + _END_BLOCK + b"\r")
            ack = _parse_segments(_read_frame(connection), ris.message_characters)
        except OSError as error:
            # A RIS that hangs would keep each further message waiting as long.
            lapse = UnreachableError if isinstance(error, TimeoutError) else RemoteNodeError
            raise lapse(Message("{} did not acknowledge the report.", (ris.name,))) from error
    if "MSA" not in ack:
        raise RemoteNodeError(Message("{} answered, but not with an acknowledgement.", (ris.name,)))
    code, acknowledged = _field(ack, "MSA", 1).upper(), _field(ack, "MSA", 2)
    # A RIS that could not parse a message does not know its control ID.
    is_bare_refusal = not acknowledged and code not in _ACCEPTED
    control_id = _field(_parse_segments(message, ris.message_characters), "MSH", 9)
    if acknowledged != control_id and not is_bare_refusal:
        raise RemoteNodeError(
            Message("{} acknowledged another message than this one.", (ris.name,))
        )
    if code not in _ACCEPTED:
        places = (("ERR", 8), ("MSA", 3), ("ERR", 7), ("ERR", 3), ("ERR", 1))
        reason = next(filter(None, (_field(ack, *place) for place in places)), "")
        reason = "".join(filter(str.isprintable, reason))[:_MAX_REASON_LENGTH]
        failure = RefusedError if code in _PERMANENTLY_REJECTED else RemoteNodeError
        said = ": ".join(filter(None, (code, reason)))
        raise failure(Message("{} did not accept the report ({}).", (ris.name, said)))


def _pid(report: OutgoingReport) -> str:
    patient = report.patient
    issuer = patient.issuer if patient.patient_id else _APPLICATION
    return _segment(
        "PID",
        {
            1: "1",
            3: _components(patient.patient_id or report.local_patient_id, "", "", issuer),
            5: _xpn(patient.person_name) or "^^^^^^U",  # It is required: U is for unspecified.
            7: format_date(patient.birth_date),
            8: patient.sex,
        },
    )


def _obr(report: OutgoingReport) -> str:
    study = report.study
    performed = format_date(study.performed_on)
    if performed and study.performed_at:
        performed += f"{study.performed_at:%H%M%S}{study.utc_offset}"
    # A receiver replaces a report by its filler's order number, so every version has the same.
    filler = _escape_line(study.accession) or _components(
        short_id(study.key, "order"), _APPLICATION
    )
    referrer = next(iter(name_groups(study.referrer)), None)
    return _segment(
        "OBR",
        {
            1: "1",
            2: _escape_line(study.order_number),
            3: filler,
            4: _components(
                LOINC_CHEST_RADIOGRAPH, study.description or report.captions["procedure"], "LN"
            ),
            7: performed,
            16: _components("", *_name_components(referrer)) if referrer else "",
            18: _escape_line(study.accession),
            22: _timestamp(report.issued_at),
            24: "RAD",
            25: _status(report),
            # The principal result interpreter, and the assistant ones.
            32: f"&{_escape_line(report.responsible)}" if report.responsible else "",
            33: "~".join(f"&{_escape_line(each.name)}" for each in report.residents),
        },
    )


def _nte_segments(report: OutgoingReport) -> list[str]:
    notes = [unsigned_warning(report), *notices(report)]
    if previous := report.predecessor:
        notes.append(report.captions["replaces"].format(identifier=previous.identifier))
    return [
        _segment("NTE", {1: str(number), 3: _escape(note)})
        for number, note in enumerate(filter(None, notes), 1)
    ]


def _obx_segments(report: OutgoingReport) -> list[str]:
    """Return an OBX for each block of text, since many receivers show only these, run together."""
    study = ("ST", "113014^DICOM Study^DCM", report.study.uid, "")
    status = _status(report)
    texts = [
        (
            "FT",
            _components(
                LOINC_SECTIONS.get(each.kind, LOINC_REPORT),
                each.heading or report.captions["title"],
                "LN",
            ),
            _escape(text),
            report.flag_of(each.kind),
        )
        for each in text_blocks(report)
        for text in (each.text.split("\n") if each.kind == "signature" else [each.text])
    ]
    return [
        _segment("OBX", {1: str(n), 2: kind, 3: name, 4: str(n), 5: value, 8: own, 11: status})
        for n, (kind, name, value, own) in enumerate([*texts, study], 1)
    ]


def _status(report: OutgoingReport) -> str:
    if report.status is not ResultStatus.FINAL:
        return "P"
    return "C" if report.addenda else "F"


def _xpn(person_name: str) -> str:
    names = name_groups(person_name)
    if [name.representation for name in names] == [NameRepresentation.ALPHABETIC]:
        return _components(*_name_components(names[0]))
    return "~".join(
        _components(*_name_components(name), "", "", name.representation) for name in names
    )


def _name_components(name: NameGroup) -> list[str]:
    return [name.family, name.given, name.middle, name.suffix, name.prefix]


def _segment(name: str, fields: dict[int, str]) -> str:
    first = 2 if name == "MSH" else 1  # The separator itself is MSH-1.
    values = (fields.get(number, "") for number in range(first, max(fields) + 1))
    return "|".join([name, *values]).rstrip("|")


def _components(*values: str) -> str:
    return "^".join(map(_escape_line, values)).rstrip("^")


def _escape_line(text: str) -> str:
    return _escape(one_line(text))


def _escape(text: str) -> str:
    # Two quotation marks alone tell a receiver to delete what it has.
    return "\\X2222\\" if text == '""' else text.translate(_ESCAPES)


def _timestamp(moment: datetime) -> str:
    return f"{moment:%Y%m%d%H%M%S%z}"


def _read_frame(connection: socket.socket) -> bytes:
    deadline, received = time.monotonic() + transport.RESPONSE_SECONDS, bytearray()
    while _END_BLOCK not in received and len(received) < _MAX_ACK_BYTES:
        connection.settimeout(max(deadline - time.monotonic(), 0.001))
        if not (more := connection.recv(2**16)):
            raise ConnectionResetError
        received += more
    return bytes(received.partition(_END_BLOCK)[0].rpartition(_START_BLOCK)[2])


def _parse_segments(message: bytes, encoding: str) -> dict[str, list[str]]:
    """Return the fields of the first segment of each kind, split by the declared separator."""
    text = message.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    lines = re.split(r"[\r\n]+", text.strip())
    if not lines[0].startswith("MSH") or len(lines[0]) < 4:
        return {}
    return {line[:3]: line.split(lines[0][3]) for line in reversed(lines)}


def _field(segments: dict[str, list[str]], name: str, index: int) -> str:
    """Return a field, or "". In MSH the separator is itself field 1, so MSH-10 has the index 9."""
    fields = segments.get(name, [])
    return fields[index].strip() if index < len(fields) else ""
