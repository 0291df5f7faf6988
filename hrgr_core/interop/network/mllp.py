"""HL7 v2 messages over the Minimal Lower Layer Protocol, one message a connection."""

import codecs
import re
import socket
import time
from dataclasses import dataclass

from hrgr_core.interop.network import connecting
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import PeerError, RefusedError, UnreachableError
from hrgr_core.interop.network.peers import Peer, Station
from hrgr_core.translation import tr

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


def send_message(station: Station, peer: Peer, message: bytes, cancellation: Cancellation) -> None:
    """Returns only if the peer has accepted this very message."""
    with connecting.connected(station, peer, cancellation) as connection:
        try:
            connection.sendall(_START + message + _END + b"\r")
            answer = _read_acknowledgement(_read_frame(connection), peer.message_characters)
        except OSError as error:
            # A peer that hangs would keep each further message waiting as long.
            lapse = UnreachableError if isinstance(error, TimeoutError) else PeerError
            raise lapse(tr("{} did not acknowledge the report.").format(peer.name)) from error
    if answer is None:
        raise PeerError(tr("{} answered, but not with an acknowledgement.").format(peer.name))
    # A peer that could not parse a message does not know its control ID.
    is_bare_refusal = not answer.control_id and answer.code not in _ACCEPTED
    control_id = _field(_segments(message, peer.message_characters), "MSH", 9)
    if answer.control_id != control_id and not is_bare_refusal:
        raise PeerError(tr("{} acknowledged another message than this one.").format(peer.name))
    if answer.code not in _ACCEPTED:
        failure = RefusedError if answer.code in _FAULT_OF_MESSAGE else PeerError
        said = ": ".join(filter(None, (answer.code, answer.reason)))
        raise failure(tr("{} did not accept the report ({}).").format(peer.name, said))


def _read_frame(connection: socket.socket) -> bytes:
    deadline, received = time.monotonic() + connecting.ANSWER_SECONDS, bytearray()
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
