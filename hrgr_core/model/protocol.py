"""The JSON lines between the window and the model process. Free of torch.

Start the process with `python -m hrgr_core.model.worker MODEL_FOLDER [--cache FOLDER]`. It writes
`Ready` or `LoadFailed`, answers each request in order, and exits when its input closes.
"""

import msgspec

from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.templates.library import Template


class DraftRequest(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    images: tuple[str, ...]
    """Paths; the process reads their pixels and headers itself."""
    findings: tuple[str, ...] | None = None
    """The findings to describe, in place of those that the model finds likely."""
    language: str | None = None
    """By default, that of the templates in use."""


class EvidenceRequest(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    images: tuple[str, ...]
    findings: tuple[str, ...]


class UseTemplates(msgspec.Struct, frozen=True, tag=True):
    """The whole library for all later drafts, retired and merged templates too. It has no reply."""

    templates: tuple[Template, ...]
    anatomy_order: tuple[str, ...] | None = None
    language: str | None = None
    """By default, the model's own."""
    others: dict[str, tuple[Template, ...]] = {}
    """By language, the libraries for drafts that are asked for in another."""


class Ready(msgspec.Struct, frozen=True, tag=True):
    model: str


class LoadFailed(msgspec.Struct, frozen=True, tag=True):
    message: str


class Drafted(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    draft: Draft


class Evidence(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    maps: list[EvidenceMap | None]
    """One for each image."""


class RequestFailed(msgspec.Struct, frozen=True, tag=True):
    request: int
    study: str
    message: str


Request = DraftRequest | EvidenceRequest | UseTemplates
Reply = Ready | LoadFailed | Drafted | Evidence | RequestFailed


def encode(message: Request | Reply) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def decode_request(line: bytes) -> Request:
    """Raises ValueError on a line that is no request."""
    request: Request = msgspec.json.decode(line, type=Request)
    return request


def decode_reply(line: bytes) -> Reply:
    """Raises ValueError on a line that is no reply."""
    reply: Reply = msgspec.json.decode(line, type=Reply)
    return reply
