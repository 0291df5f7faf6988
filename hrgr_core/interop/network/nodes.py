"""The settings of the two ends of a connection: a remote node, and this station's local node.

The fields and enum values of these classes are stored, so their names must not change.
"""

import ipaddress
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from urllib.parse import urlsplit

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

_AE_TITLE = re.compile(r"[!-\[\]-~]([ -\[\]-~]{0,14}[!-\[\]-~])?")
_HOST_NAME = re.compile(r"([\w-]{1,63}\.)*[\w-]{1,63}\.?", re.ASCII)
_PATH = re.compile(r"(/[^\s/?#{}]+)*")
_WEB_PORTS = {"http": 80, "https": 443}


class NodeKind(StrEnum):
    """Whether a remote node is a PACS, which speaks DICOM, or a RIS, which speaks HL7."""

    PACS = "pacs"
    RIS = "ris"


DEFAULT_PORTS = {NodeKind.PACS: 104, NodeKind.RIS: 2575}


class RetrieveMethod(StrEnum):
    """Whether studies are retrieved by C-GET or by C-MOVE."""

    GET = "get"
    """The images come back over the association that asked for them."""
    MOVE = "move"
    """The PACS sends the images to this station's storage SCP."""


class Login(StrEnum):
    """How this station signs in to a DICOMweb service. The secret is no part of the settings."""

    NONE = "none"
    PASSWORD = "password"
    """A user name and a password, by HTTP's Basic scheme."""
    TOKEN = "token"
    """A bearer token."""


class CharacterSet(StrEnum):
    """The character set of queries or HL7 messages, by the name of its Python codec."""

    UTF8 = "utf-8"
    GB18030 = "gb18030"
    LATIN1 = "latin-1"


@dataclass(frozen=True, kw_only=True)
class RemoteNode:
    """A PACS or a RIS that the site connects to."""

    name: str
    kind: NodeKind
    host: str
    port: int
    uses_tls: bool = False
    takes_reports: bool = False
    takes_preliminary: bool = False
    """Whether it also gets each preliminary report, which the final one then replaces."""

    ae_title: str = ""
    retrieval: RetrieveMethod = RetrieveMethod.GET
    query_characters: CharacterSet = CharacterSet.UTF8
    takes_pdf: bool = False
    takes_annotations: bool = False
    sends_unchecked: bool = False
    """Whether reports may be sent although this PACS has not confirmed the patient."""

    uses_dicomweb: bool = False
    """Whether a PACS speaks DICOMweb, under `path`, and not DIMSE."""
    path: str = ""
    login: Login = Login.NONE
    user: str = ""

    application: str = ""
    facility: str = ""
    """With `application`, the receiver that an HL7 message's header names."""
    message_characters: CharacterSet = CharacterSet.UTF8

    @property
    def url(self) -> str:
        """The root of its DICOMweb service."""
        scheme = "https" if self.uses_tls else "http"
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == _WEB_PORTS[scheme] else f":{self.port}"
        return f"{scheme}://{host}{port}{self.path}"

    def at_url(self, url: str) -> "RemoteNode":
        """Return this PACS as one that speaks DICOMweb at a URL.

        No error quotes the URL, which may hold a password.
        """
        try:
            parts = urlsplit(url.strip())
            default_port = _WEB_PORTS[parts.scheme]
            port = default_port if parts.port is None else parts.port
        except (KeyError, ValueError):
            raise _bad_url() from None
        if "@" in url or parts.query or parts.fragment:
            raise HrgrError(
                tr("Leave the user name, password or token, and any query, out of the URL.")
            )
        return replace(
            self,
            uses_dicomweb=True,
            host=parts.hostname or "",
            port=port,
            uses_tls=parts.scheme == "https",
            path=parts.path.rstrip("/"),
        )

    @property
    def needs_secret(self) -> bool:
        return self.uses_dicomweb and self.login is not Login.NONE

    @property
    def needs_receiver(self) -> bool:
        return not self.uses_dicomweb and self.retrieval is RetrieveMethod.MOVE

    @property
    def address(self) -> str:
        if self.uses_dicomweb:
            return self.url
        title = f"{self.ae_title}@" if self.kind is NodeKind.PACS else ""
        return f"{title}{self.host}:{self.port}{' (TLS)' if self.uses_tls else ''}"

    def check(self) -> None:
        """Raise HrgrError if a setting is invalid."""
        if not self.name.strip() or not self.name.isprintable():
            raise HrgrError(tr("Give the connection a name."))
        _check_endpoint(self.host, self.port)
        if self.uses_dicomweb:
            self._check_dicomweb()
        elif self.kind is NodeKind.PACS:
            _check_ae_title(self.ae_title)

    def _check_dicomweb(self) -> None:
        if self.kind is not NodeKind.PACS:
            raise HrgrError(tr("Only a PACS can speak DICOMweb."))
        if not _PATH.fullmatch(self.path):
            raise _bad_url()
        if self.login is Login.PASSWORD and (not self.user or ":" in self.user):
            raise HrgrError(tr("Give the user name, which cannot have a colon."))
        address = _ip(self.host)
        is_local = address.is_loopback if address else self.host == "localhost"
        if self.needs_secret and not (self.uses_tls or is_local):
            raise HrgrError(
                tr("A password or token would cross the network unencrypted; use an https:// URL.")
            )


@dataclass(frozen=True)
class AllowedCaller:
    """A node that may send to this station's storage SCP."""

    ae_title: str
    address: str = ""
    """The IP address that it must call from, or empty for any."""

    @classmethod
    def parse(cls, text: str) -> "AllowedCaller":
        """Parse `TITLE` or `TITLE@ADDRESS`."""
        title, _, address = text.partition("@")
        return cls(title.strip(), address.strip())

    def __str__(self) -> str:
        return f"{self.ae_title}@{self.address}" if self.address else self.ae_title

    def matches(self, ae_title: str, address: str) -> bool:
        return ae_title == self.ae_title and (not self.address or _ip(self.address) == _ip(address))

    def check(self) -> None:
        """Raise HrgrError if the AE title or the address is invalid."""
        _check_ae_title(self.ae_title)
        if self.address and _ip(self.address) is None:
            raise HrgrError(tr("“{}” is not an IP address.").format(self.address))


@dataclass(frozen=True, kw_only=True)
class LocalNode:
    """This station's AE title, storage SCP and TLS files."""

    ae_title: str = "HRGR"

    receives: bool = False
    address: str = "127.0.0.1"
    port: int = 11112
    callers: tuple[AllowedCaller, ...] = ()
    receives_over_tls: bool = False

    certificate: str = ""
    private_key: str = ""
    authority: str = ""
    """The certificate authority, a PEM file like the two above.

    Without one, remote nodes are checked against the system's authorities, and callers need no
    certificate.
    """

    def check(self) -> None:
        """Raise HrgrError if a setting is invalid."""
        _check_ae_title(self.ae_title)
        _check_endpoint(self.address, self.port)
        for caller in self.callers:
            caller.check()
        if self.receives and not self.callers:
            raise HrgrError(
                tr("List at least one allowed sender, since the receiver accepts no others.")
            )
        if self.receives_over_tls and not self.certificate:
            raise HrgrError(tr("To receive over TLS, this station needs a certificate."))


def _bad_url() -> HrgrError:
    return HrgrError(tr("Give a URL such as https://pacs.example.org/dicom-web."))


def _check_ae_title(title: str) -> None:
    if not _AE_TITLE.fullmatch(title):
        problem = tr("“{}” is not an AE title, which is 1 to 16 ASCII characters, without “\\”.")
        raise HrgrError(problem.format(title))


def _check_endpoint(host: str, port: int) -> None:
    if _ip(host) is None and not _HOST_NAME.fullmatch(host):
        raise HrgrError(tr("“{}” is not a host name or an IP address.").format(host))
    if not 0 < port < 2**16:
        raise HrgrError(tr("A port is a number from 1 to 65535."))


def _ip(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return None
    # A socket that listens on IPv6 sees an IPv4 caller as ::ffff:a.b.c.d.
    return (address.ipv4_mapped or address) if address.version == 6 else address
