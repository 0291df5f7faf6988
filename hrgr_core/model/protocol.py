"""The JSON lines between the window and the model's process. This module is free of torch.

The process writes `Ready` or `LoadFailed`, answers each request in order, and exits when its input
closes. Each reply repeats its request's number and study, so that text can never reach another
patient.
"""

import msgspec

from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.nlp.findings import SiteFinding
from hrgr_core.templates.library import Template


class DraftRequest(msgspec.Struct, frozen=True, tag=True):
    """Asks for a draft of one study."""

    request: int
    study: str
    images: tuple[str, ...]
    """The files' paths. The process reads their pixels and headers itself."""
    findings: tuple[str, ...] | None = None
    """The findings to describe, in place of those that the model finds likely."""
    language: str | None = None
    """The draft's language; by default, that of the templates in use."""


class EvidenceRequest(msgspec.Struct, frozen=True, tag=True):
    """Asks where on each image the model sees some findings."""

    request: int
    study: str
    images: tuple[str, ...]
    findings: tuple[str, ...]


class UseTemplates(msgspec.Struct, frozen=True, tag=True):
    """Sets the library, with retired and merged templates, for later drafts. It has no reply."""

    templates: tuple[Template, ...]
    anatomy_order: tuple[str, ...] | None = None
    language: str | None = None
    """The templates' language; by default, the model's own."""
    others: dict[str, tuple[Template, ...]] = {}
    """The libraries for drafts that are asked for in another language, by language code."""
    site_findings: tuple[SiteFinding, ...] = ()


class Ready(msgspec.Struct, frozen=True, tag=True):
    """Says that the model has loaded, and gives its version."""

    model: str


class LoadFailed(msgspec.Struct, frozen=True, tag=True):
    """Says why the model could not be loaded. The process then exits."""

    message: str


class Drafted(msgspec.Struct, frozen=True, tag=True):
    """Answers a `DraftRequest`."""

    request: int
    study: str
    draft: Draft


class Evidence(msgspec.Struct, frozen=True, tag=True):
    """Answers an `EvidenceRequest`."""

    request: int
    study: str
    maps: list[EvidenceMap | None]
    """One map, or None, for each image."""


class RequestFailed(msgspec.Struct, frozen=True, tag=True):
    """Says why a request could not be answered."""

    request: int
    study: str
    message: str


Request = DraftRequest | EvidenceRequest | UseTemplates
Reply = Ready | LoadFailed | Drafted | Evidence | RequestFailed


def encode(message: Request | Reply) -> bytes:
    """Return a request or a reply as one line of JSON."""
    return msgspec.json.encode(message) + b"\n"


def decode_request(line: bytes) -> Request:
    """Parse a request, or raise ValueError."""
    request: Request = msgspec.json.decode(line, type=Request)
    return request


def decode_reply(line: bytes) -> Reply:
    """Parse a reply, or raise ValueError."""
    reply: Reply = msgspec.json.decode(line, type=Reply)
    return reply
