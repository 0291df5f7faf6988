"""Filing one DICOM instance that came over the network."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from hrgr_app.services.importing.arrivals import Arrival
from hrgr_app.services.importing.batches import AnyArrival, Staged, file_batch
from hrgr_app.services.importing.other_objects import ObjectArrival, examine_object
from hrgr_app.services.importing.outside_reports import ReportArrival
from hrgr_app.services.importing.reading_ahead import identify, is_stored_as_dicom
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.importing.store import stage_while_hashing
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError
from hrgr_core.interop.network.association import may_be_image_class
from hrgr_core.interop.network.dimse import RADIOGRAPH_MODALITIES

_UNNAMED = Path("received.dcm")


def receive_instance(
    workspace: Workspace, content: bytes, *, encoding: str | None = None
) -> ImportResult:
    """Returns once a whole DICOM file is on disk and in the database, or is found to be there.

    An object that is neither image nor report is kept too, since its sender may now delete it. An
    unreadable one raises FileError, and its study shows a missing view.
    """
    result = ImportResult()
    # The sender waits, so the file is written while it is being checked.
    with ThreadPoolExecutor(1) as pool:
        staging = pool.submit(stage_while_hashing, workspace, content, ".dcm")
        try:
            arrival = _named_by_uid(_identify(content, encoding))
            copy = staging.result() if is_stored_as_dicom(arrival) else None
            file_batch(workspace, [Staged(arrival, copy)], result, is_received=True)
        finally:
            if not staging.exception():
                staging.result().discard()
    if isinstance(arrival, Arrival) and arrival.error:
        raise FileError(arrival.source, arrival.error.cause) from arrival.error
    return result


def _identify(content: bytes, encoding: str | None) -> AnyArrival:
    arrival = identify(_UNNAMED, content, encoding)
    if not isinstance(arrival, Arrival):
        return arrival
    if isinstance(arrival.error, NonImageDicomError):
        return examine_object(_UNNAMED, content)
    # A segmentation or a dose grid has pixels too, and is no view.
    header = arrival.header
    if (
        header
        and header.is_dicom
        and (arrival.error or header.modality not in RADIOGRAPH_MODALITIES)
    ):
        other = examine_object(_UNNAMED, content)
        return arrival if may_be_image_class(other.sop_class) else other
    return arrival


def _named_by_uid(arrival: AnyArrival) -> AnyArrival:
    if isinstance(arrival, ObjectArrival):
        return arrival
    uid = arrival.instance.sop_uid if isinstance(arrival, Arrival) else arrival.report.sop_uid
    if not re.fullmatch(r"[\d.]{1,64}", uid):
        return arrival
    source = Path(f"{uid}.dcm")
    if isinstance(arrival, ReportArrival):
        return replace(arrival, source=source)
    return replace(
        arrival, source=source, instance=replace(arrival.instance, file_name=source.name)
    )
