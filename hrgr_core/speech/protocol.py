"""What Whisper heard, and the JSON lines that the window and the speech process exchange."""

import msgspec

from hrgr_core.progress import Progress


class Piece(msgspec.Struct, frozen=True):
    """A word or a part of one, with the space before it."""

    text: str
    probability: float = 1.0
    """How sure Whisper was of it, before report language was favoured."""
    rivals: dict[str, float] = {}
    """What else it may have been, each with its probability."""


class Request(msgspec.Struct, frozen=True):
    """A recording to transcribe. It goes through a pipe, and is never written to a file."""

    number: int
    sound: bytes
    """One channel of 16-bit samples."""
    rate: int
    language: str
    site_texts: tuple[str, ...]


class Ready(msgspec.Struct, frozen=True, tag=True):
    """The model is loaded."""


class Heard(msgspec.Struct, frozen=True, tag=True):
    """The answer to a request."""

    number: int
    text: str
    """Empty if nobody spoke."""
    doubtful: list[tuple[int, int]]
    """The ranges of the text that must be confirmed."""


class Failed(msgspec.Struct, frozen=True, tag=True):
    """The last line of a process that cannot do its work."""

    message: str


class Downloading(msgspec.Struct, frozen=True, tag=True):
    """How far the download of a model has come."""

    progress: Progress


Reply = Ready | Heard | Failed | Downloading


def decode_reply(line: bytes) -> Reply:
    """Decode a line from the process, or raise ValueError."""
    try:
        reply: Reply = msgspec.json.decode(line, type=Reply)
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from error
    return reply
