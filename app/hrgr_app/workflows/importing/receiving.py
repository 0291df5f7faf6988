"""Filing one DICOM instance that came over the network."""

import tempfile
from pathlib import Path

from hrgr_app.workflows.importing.arrivals import examine
from hrgr_app.workflows.importing.files import import_dicom
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.imaging.errors import NonImageDicomError


def receive_instance(
    workspace: Workspace, content: bytes, *, encoding: str | None = None
) -> ImportResult:
    """Returns once the instance is on disk and in the database; raises if it is unreadable."""
    result = ImportResult()
    with tempfile.TemporaryDirectory(dir=workspace.cache) as folder:
        file = Path(folder, "received.dcm")
        file.write_bytes(content)
        arrival = examine(file, encoding=encoding)
        if arrival.header:
            import_dicom(workspace, arrival, arrival.header, result)
    if isinstance(arrival.error, NonImageDicomError):
        result.passed_over.append(arrival.error)
    elif arrival.error:
        raise arrival.error
    return result
