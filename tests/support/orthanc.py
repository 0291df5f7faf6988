"""A real PACS, with its own folder and ports. Its only plugin is that for DICOMweb."""

import json
import subprocess
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path

from pydicom import dcmread

from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from tests.support.loopback import await_port, loopback_environment
from tests.support.ports import free_port
from tests.support.programs import installed_file, program

_DICOMWEB_PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")


@contextmanager
def running_orthanc(folder, **settings):
    orthanc = Orthanc(folder, settings)
    try:
        orthanc.start()
        yield orthanc
    finally:
        orthanc.kill()


class Orthanc:
    """An Orthanc server. It knows one station, HRGR, with a receiver at `station_port`.

    Its `node` speaks DIMSE, or DICOMweb while `uses_dicomweb` is set.
    """

    def __init__(self, folder, settings):
        self._command = [program("Orthanc"), str(folder / "orthanc.json")]
        self._environment = loopback_environment(folder)
        self._log = folder / "orthanc.log"
        self._process = None
        self.uses_dicomweb = False
        login = ":".join(next(iter(settings.get("RegisteredUsers", {}).items()), ()))
        self._headers = {"Authorization": "Basic " + b64encode(login.encode()).decode()}
        self.port, self._http_port, self.station_port = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{self._http_port}/dicom-web"
        configuration = {
            "StorageDirectory": str(folder / "storage"),
            "IndexDirectory": str(folder / "storage"),
            "TemporaryDirectory": str(folder),
            "Plugins": [str(installed_file(_DICOMWEB_PLUGIN))],
            "DicomWeb": {"Enable": True},
            "HttpPort": self._http_port,
            "HttpThreadsCount": 2,
            "RemoteAccessAllowed": False,
            "DicomAet": "ORTHANC",
            "DicomPort": self.port,
            "DicomCheckCalledAet": True,
            "DicomAlwaysAllowEcho": False,
            "DicomAlwaysAllowStore": False,
            "DicomModalities": {"station": ["HRGR", "127.0.0.1", self.station_port]},
            "DefaultEncoding": "Utf8",
            "SaveJobs": False,
        }
        (folder / "orthanc.json").write_text(json.dumps(configuration | settings))

    def start(self):
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command, env=self._environment, stdout=log, stderr=log
            )
        await_port(self._process, self._http_port)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def reset(self):
        if self._process.poll() is not None:
            self.start()
        for patient in self._ask("GET", "/patients"):
            self._ask("DELETE", f"/patients/{patient}")

    def node(self, **changes):
        own = {"name": "Orthanc", "host": "127.0.0.1", "port": self.port, "ae_title": "ORTHANC"}
        node = RemoteNode(kind=NodeKind.PACS, **own)
        return replace(node.at_url(self.url) if self.uses_dicomweb else node, **changes)

    def put(self, *files):
        for file in files:
            self._ask("POST", "/instances", file.read_bytes())

    def instances(self, modality):
        """Return the instances of a modality, in the order of their arrival."""
        changes = self._ask("GET", "/changes?limit=1000")["Changes"]
        arrived = [change["Path"] for change in changes if change["ChangeType"] == "NewInstance"]
        files = (self._request("GET", f"{path}/file") for path in arrived)
        return [each for each in map(dcmread, map(BytesIO, files)) if each.Modality == modality]

    def _ask(self, method, path, body=None):
        return json.loads(self._request(method, path, body))

    def _request(self, method, path, body=None):
        connection = HTTPConnection("127.0.0.1", self._http_port, timeout=60)
        try:
            connection.request(method, path, body, self._headers)
            response = connection.getresponse()
            assert response.status == 200, f"{method} {path}: {response.status}"
            return response.read()
        finally:
            connection.close()
