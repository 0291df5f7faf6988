"""A DICOMweb service on loopback that misbehaves as a test says."""

import json
import ssl
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from socketserver import ThreadingTCPServer
from threading import Event, Thread
from urllib.parse import parse_qs, urlsplit

from pydicom import dcmread

from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from tests.support.images import item

JSON = {"Content-Type": "application/dicom+json; charset=utf-8"}
MULTIPART = {"Content-Type": 'multipart/related; type="application/dicom"; boundary=b0undary'}
HANG = "hang"


def as_json(status, content, **headers):
    return status, JSON | headers, json.dumps(content).encode()


def multipart(*files):
    start = b"--b0undary\r\nContent-Type: application/dicom\r\n\r\n"
    return b"".join(start + file.read_bytes() + b"\r\n" for file in files) + b"--b0undary--"


def receipt(status, stored=(), failed=(), reason=0x0110):
    """A STOW-RS answer that names these SOP Instance UIDs."""
    named = item(
        ReferencedSOPSequence=[item(ReferencedSOPInstanceUID=uid) for uid in stored],
        FailedSOPSequence=[item(ReferencedSOPInstanceUID=u, FailureReason=reason) for u in failed],
    )
    return as_json(status, named.to_json_dict())


class ScriptedWeb(ThreadingTCPServer):
    """A PACS that ignores every filter, and gives `page_size` of its `studies` at a time.

    It has no series. `answer` may take over a request, by returning its status, headers and body,
    or HANG.
    """

    daemon_threads = True

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_address[1]}/web"
        self.studies, self.requests, self.page_size = [], [], 100
        self.answer, self.hangs = lambda request: None, Event()

    def node(self, **changes):
        own = {"name": "PACS", "host": "", "port": 0, "takes_reports": True}
        return RemoteNode(kind=NodeKind.PACS, **own | changes).at_url(self.url)

    def add(self, study_uid="1.2.1", **attributes):
        own = {"PatientID": "P001", "PatientName": "Doe^Jane", "PatientBirthDate": "19700315"}
        self.studies.append(item(StudyInstanceUID=study_uid, **own | attributes).to_json_dict())

    @property
    def posted(self):
        return [request for request in self.requests if request.command == "POST"]

    def usual_answer(self, request):
        if request.command == "POST":
            return receipt(200, [request.uid])
        listed = self.studies if request.resource == "/studies" else []
        page = listed[request.offset :][: self.page_size]
        return as_json(200, page) if page else (204, {}, b"")


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        part = self.rfile.read(int(self.headers["Content-Length"])).partition(b"\r\n\r\n")[2]
        self.uid = dcmread(BytesIO(part.rpartition(b"\r\n--")[0])).SOPInstanceUID
        self.do_GET()

    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        self.resource = url.path.removeprefix("/web")
        self.offset = int(parse_qs(url.query).get("offset", [0])[0])
        server.requests.append(self)
        if (answer := server.answer(self) or server.usual_answer(self)) == HANG:
            server.hangs.set()
            self.rfile.read(1)
            return
        status, headers, body = answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def scripted_web(files=None):
    """With the `files` of a certificate it speaks HTTPS, and asks callers for theirs."""
    tls = None
    if files:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=files["authority"])
        tls.load_cert_chain(files["certificate"], files["private_key"])
        tls.verify_mode = ssl.CERT_REQUIRED
    with ScriptedWeb(tls) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
