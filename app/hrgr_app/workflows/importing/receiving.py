"""Filing one DICOM instance that came over the network."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from hrgr_app.workflows.importing.arrivals import Arrival
from hrgr_app.workflows.importing.batches import Staged, file_batch
from hrgr_app.workflows.importing.outside_reports import ReportArrival
from hrgr_app.workflows.importing.reading_ahead import identify, is_stored_as_dicom
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.importing.store import stage_while_hashing
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError

_UNNAMED = Path("received.dcm")


def receive_instance(
    workspace: Workspace, content: bytes, *, encoding: str | None = None
) -> ImportResult:
    """Returns once a whole DICOM file is on disk and in the database, or is found to be there.

    An object that is neither image nor report is not stored, and is in `passed_over`. An unreadable
    one raises FileError, and its study shows a missing view.
    """
    result = ImportResult()
    # The sender waits, so the file is written while it is being checked.
    with ThreadPoolExecutor(1) as pool:
        staging = pool.submit(stage_while_hashing, workspace, content, ".dcm")
        try:
            arrival = _named_by_uid(identify(_UNNAMED, content, encoding))
            copy = staging.result() if is_stored_as_dicom(arrival) else None
            file_batch(workspace, [Staged(arrival, copy)], result, is_received=True)
        finally:
            if not staging.exception():
                staging.result().discard()
    error = arrival.error if isinstance(arrival, Arrival) else None
    if isinstance(error, NonImageDicomError):
        result.passed_over.append(error)
    elif error:
        raise FileError(arrival.source, error.cause) from error
    return result


def _named_by_uid(arrival: Arrival | ReportArrival) -> Arrival | ReportArrival:
    uid = arrival.instance.sop_uid if isinstance(arrival, Arrival) else arrival.report.sop_uid
    if not re.fullmatch(r"[\d.]{1,64}", uid):
        return arrival
    source = Path(f"{uid}.dcm")
    if isinstance(arrival, ReportArrival):
        return replace(arrival, source=source)
    return replace(
        arrival, source=source, instance=replace(arrival.instance, file_name=source.name)
    )
