"""Filing one DICOM instance that came over the network."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from hrgr_app.services.image_store import stage_while_hashing
from hrgr_app.services.importing.batches import IncomingFile, StagedFile, file_batch
from hrgr_app.services.importing.documents import IncomingObject, IncomingReport, inspect_object
from hrgr_app.services.importing.filing import IncomingImage
from hrgr_app.services.importing.paths import inspect_file, is_stored_as_dicom
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError
from hrgr_core.interop.dicom.instances import may_be_image_class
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
            file_batch(workspace, [StagedFile(arrival, copy)], result, is_received=True)
        finally:
            if not staging.exception():
                staging.result().discard()
    if isinstance(arrival, IncomingImage) and arrival.error:
        raise FileError(arrival.source, arrival.error.cause) from arrival.error
    return result


def _identify(content: bytes, encoding: str | None) -> IncomingFile:
    arrival = inspect_file(_UNNAMED, content, encoding)
    if not isinstance(arrival, IncomingImage):
        return arrival
    if isinstance(arrival.error, NonImageDicomError):
        return inspect_object(_UNNAMED, content)
    # A segmentation or a dose grid has pixels too, and is no view.
    header = arrival.header
    if (
        header
        and header.is_dicom
        and (arrival.error or header.modality not in RADIOGRAPH_MODALITIES)
    ):
        other = inspect_object(_UNNAMED, content)
        return arrival if may_be_image_class(other.sop_class) else other
    return arrival


def _named_by_uid(arrival: IncomingFile) -> IncomingFile:
    if isinstance(arrival, IncomingObject):
        return arrival
    uid = arrival.instance.sop_uid if isinstance(arrival, IncomingImage) else arrival.report.sop_uid
    if not re.fullmatch(r"[\d.]{1,64}", uid):
        return arrival
    source = Path(f"{uid}.dcm")
    if isinstance(arrival, IncomingReport):
        return replace(arrival, source=source)
    return replace(
        arrival, source=source, instance=replace(arrival.instance, file_name=source.name)
    )
