"""The JSON lines between the window and the model process. Free of torch.

Start the process with `python -m hrgr_core.ml.worker MODEL_FOLDER [--cache FOLDER]`. It writes
`Ready` or `LoadFailed`, answers each request in order, and exits when its input closes.
"""

import msgspec

from hrgr_core.drafts import Draft


class DraftRequest(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    images: tuple[str, ...]
    """Paths; the process reads their pixels and headers itself."""
    findings: tuple[str, ...] | None = None
    """The findings to describe, in place of those that the model finds likely."""


class Ready(msgspec.Struct, frozen=True, tag=True):
    model: str


class LoadFailed(msgspec.Struct, frozen=True, tag=True):
    message: str


class Drafted(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    draft: Draft


class RequestFailed(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    message: str


Request = DraftRequest
Reply = Ready | LoadFailed | Drafted | RequestFailed


def encode(message: Request | Reply) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def decode_request(line: bytes) -> Request:
    """Raises ValueError on a line that is no request."""
    return msgspec.json.decode(line, type=Request)


def decode_reply(line: bytes) -> Reply:
    """Raises ValueError on a line that is no reply."""
    reply: Reply = msgspec.json.decode(line, type=Reply)
    return reply
