"""dicomweb-client on one of our own connections, for one request.

The request can thus be cancelled, has the TLS of every other connection, and reaches only the host
that was set up: it meets no proxy and follows no redirect. The library's retries and its log, which
would hold every query, are off. No other module uses its internals.
"""

import logging
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, IncompleteRead
from socket import socket
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from dicomweb_client.web import DICOMwebClient
from requests import HTTPError, PreparedRequest, Response, Session
from requests.adapters import BaseAdapter

from hrgr_core.imaging.errors import MAX_FILE_BYTES, silence_decoders
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.nodes import LocalNode, Login, RemoteNode
from hrgr_core.interop.network.transport import (
    Cancellation,
    RefusedError,
    RemoteNodeError,
    UnreachableError,
    connection_lost,
    open_connection,
    unreadable_answer,
)
from hrgr_core.translation import Message, mark

NOBODYS_UID = "2.25.0"
"""A UID that no study has, for a search that only tests the PACS."""

_MAX_JSON_BYTES = 64 * 2**20
_READ_BYTES = 2**20
_JSON = "application/dicom+json"
# What PS3.18 lets a query hold unescaped, except + and ;, which many servers take for more.
_UNESCAPED = "*?/:@!$'()"
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_TRANSIENT = (HTTPStatus.FORBIDDEN, HTTPStatus.REQUEST_TIMEOUT, *range(500, 600))

for _library in ("dicomweb_client", "retrying"):
    logging.getLogger(_library).setLevel(logging.CRITICAL + 1)


class HttpStatusError(RemoteNodeError):
    """Raised when a PACS answers with the status of an error."""

    def __init__(self, node: RemoteNode, status: int) -> None:
        problem = mark("{} answered with the HTTP status {}.")
        if status == HTTPStatus.NOT_FOUND:
            problem = mark("{} has no DICOMweb service at this URL (HTTP status {}).")
        super().__init__(Message(problem, (node.name, str(status))))
        self.status = status


class HttpRefusedError(HttpStatusError, RefusedError):
    """Raised for a status that the same request would get again."""


def needs_escaping(value: str) -> bool:
    """Return whether a query's value has a character that a URL can hold only as an escape."""
    return quote(value, _UNESCAPED) != value


@contextmanager
def open_client(
    local: LocalNode, node: RemoteNode, secret: str | None, cancellation: Cancellation
) -> Iterator["WebClient"]:
    """Connect for one request, and turn its failures into errors that quote no URL or secret."""
    silence_decoders()
    headers = {"Accept": _JSON} | _authorization(node, secret)
    with (
        open_connection(local, node, cancellation) as connection,
        closing(WebClient(node, connection, headers, cancellation)) as client,
    ):
        try:
            yield client
        except HTTPError:
            failure = HttpStatusError if client.status in _TRANSIENT else HttpRefusedError
            raise failure(node, client.status) from None
        except (ConnectionError, TimeoutError, IncompleteRead, ssl.SSLEOFError):
            raise connection_lost(node) from None
        except ssl.SSLError:  # Under TLS 1.3, a refusal of our certificate comes this late.
            problem = mark("{} ended the TLS connection; check this station's certificate.")
            raise UnreachableError(Message(problem, (node.name,))) from None
        except (HTTPException, ValueError):
            raise unreadable_answer(node) from None
        except OSError:
            raise connection_lost(node) from None


class WebClient(DICOMwebClient):
    """The library's client, which also tells how the PACS answered."""

    def __init__(
        self,
        node: RemoteNode,
        connection: socket,
        headers: dict[str, str],
        cancellation: Cancellation,
    ) -> None:
        self._node = node
        self._adapter = _Adapter(node, connection, cancellation)
        session = Session()
        session.trust_env = False  # Or it would take a password from .netrc.
        session.headers.clear()  # They ask for gzip, which could unpack to any size.
        session.mount(f"{urlsplit(node.url).scheme}://", self._adapter)
        # The library would send anything over one chunk without a length, which some refuse.
        super().__init__(
            node.url, session, headers=headers, chunk_size=MAX_FILE_BYTES, permissive_uid=True
        )
        self.set_http_retry_params(retry=False)

    @property
    def status(self) -> int:
        return self._adapter.response.status_code

    @property
    def has_more_matches(self) -> bool:
        """Whether the answer warns that matches remain (PS3.18, 8.3.4.4.1)."""
        return "additional results" in self._adapter.response.headers.get("Warning", "")

    def search_with_escaped_limit(self) -> None:
        """Send a search that only a PACS which undoes escapes can understand, and finds nothing."""
        self._adapter.query = f"StudyInstanceUID={NOBODYS_UID}&limit=%31"
        self.search_for_studies()

    def series_files(self, study_uid: str, series_uid: str, *, as_stored: bool) -> Iterator[bytes]:
        """Yield each file of a series as it arrives.

        `iter_series` would parse them before they had been held to the app's limits.
        """
        study, series = quote(study_uid, ""), quote(series_uid, "")
        accepted = 'multipart/related; type="application/dicom"'
        # An old study may have to come from a slower archive first.
        self._adapter.connection.settimeout(4 * transport.RESPONSE_SECONDS)
        response = self._http_get(
            f"{self.base_url}/studies/{study}/series/{series}",
            headers={"Accept": f"{accepted}; transfer-syntax=*" if as_stored else accepted},
            stream=True,
        )
        if response.status_code == HTTPStatus.NO_CONTENT:
            return
        response.raw.allowance = allowance = MAX_FILE_BYTES + _READ_BYTES
        for part in self._decode_multipart_message(response, stream=True):
            if response.raw.may_be_cut_short:  # The library yields what is left, though unfinished.
                raise connection_lost(self._node)
            yield bytes(part)
            response.raw.allowance = allowance

    def close(self) -> None:
        self._adapter.close()


class _Adapter(BaseAdapter):
    """Sends a request of `requests` over a connection that is already open."""

    def __init__(self, node: RemoteNode, connection: socket, cancellation: Cancellation) -> None:
        super().__init__()
        self.connection = connection
        self.response = Response()
        self.query = ""
        """What to send in place of the library's query."""
        self._node = node
        self._cancellation = cancellation

    def send(self, request: PreparedRequest, *_: Any, **__: Any) -> Response:
        node, url = self._node, urlsplit(str(request.url))
        # The library writes a space as + and escapes the wildcards, which not every PACS undoes.
        query = self.query or urlencode(parse_qsl(url.query), safe=_UNESCAPED, quote_via=quote)
        http = HTTPConnection(node.host, node.port)
        http.sock = self.connection
        # The library's own Host lacks the port.
        headers = {**request.headers, "Host": url.netloc}
        body: Any = request.body
        http.request(str(request.method), url.path + (query and f"?{query}"), body, headers)
        answer, response = http.getresponse(), self.response
        response.raw = _Body(node, answer, self._cancellation)
        response.status_code, response.request = answer.status, request
        response.headers.update({name: answer.getheader(name, "") for name in answer.headers})
        _check_access(node, answer.status)
        # The library knows JSON only by its bare type, and Orthanc's refusals state none.
        if response.headers.get("Content-Type", _JSON).partition(";")[0].strip().endswith("json"):
            response.headers["Content-Type"] = _JSON
        return response

    def close(self) -> None:
        if self.response.raw:
            self.response.raw.close()


class _Body:
    """The body of an answer, which raises if it is cut short or outgrows its allowance."""

    def __init__(self, node: RemoteNode, answer: HTTPResponse, cancellation: Cancellation) -> None:
        self.allowance = _MAX_JSON_BYTES
        self.may_be_cut_short = False
        """Whether it has ended, and only the end of the connection has said so."""
        self._node = node
        self._answer = answer
        self._cancellation = cancellation

    def read(self, _most: int) -> bytes:
        content = self._answer.read1(_READ_BYTES)
        self._cancellation.check()  # Cancelling looks like the end of a body without a length.
        if not content and self._answer.length:
            raise connection_lost(self._node)
        self.may_be_cut_short = not (content or self._answer.chunked or self._answer.length == 0)
        self.allowance -= len(content)
        if self.allowance < 0:
            raise RefusedError(Message("{} sent more than HRGR can take.", (self._node.name,)))
        return content

    def close(self) -> None:
        self._answer.close()


def _authorization(node: RemoteNode, secret: str | None) -> dict[str, str]:
    if node.login is Login.NONE:
        return {}
    if not secret:
        problem = mark(
            "{} needs a password or token, which has not been entered at this station. "
            "Enter it with Department > Sign in to the PACS."
        )
        raise UnreachableError(Message(problem, (node.name,)))
    if node.login is Login.PASSWORD:
        return {"Authorization": "Basic " + b64encode(f"{node.user}:{secret}".encode()).decode()}
    if not (secret.isascii() and secret.isprintable()):
        problem = mark("The token for {} has characters that no token has.")
        raise UnreachableError(Message(problem, (node.name,)))
    return {"Authorization": f"Bearer {secret}"}


def _check_access(node: RemoteNode, status: int) -> None:
    """Raise for a status that any other request would get too."""
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        problem = mark(
            "{} redirects to another address, which HRGR never follows. "
            "Give the connection the URL of the service itself."
        )
    elif status == HTTPStatus.UNAUTHORIZED and node.login is Login.NONE:
        problem = mark("{} asks for a password or token; set one up in its connection.")
    elif status == HTTPStatus.UNAUTHORIZED:
        problem = mark("{} did not accept the password or token.")
    elif status in _BUSY:
        problem = mark("{} is too busy to take the call.")
    else:
        return
    raise UnreachableError(Message(problem, (node.name,)))
