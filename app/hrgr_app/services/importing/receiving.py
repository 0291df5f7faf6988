"""Filing one DICOM instance that came over the network."""

import re
from dataclasses import replace
from pathlib import Path

from hrgr_app.services.importing.batches import IncomingFile, file_batch, inspect_file, stage_file
from hrgr_app.services.importing.documents import IncomingObject, IncomingReport, inspect_object
from hrgr_app.services.importing.filing import IncomingImage
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError
from hrgr_core.interop.dicom.instances import may_be_image_class
from hrgr_core.interop.network.queries import RADIOGRAPH_MODALITIES

_UNNAMED = Path("received.dcm")


def receive_instance(
    workspace: Workspace, content: bytes, *, encoding: str | None = None
) -> ImportResult:
    """Store a received DICOM file, and return once it is on disk and in the database.

    An object that is neither image nor report is kept too, since its sender may now delete it. An
    unreadable one raises FileError, and its study shows a missing view.
    """
    result = ImportResult()
    incoming = _named_by_uid(_inspect(content, encoding))
    file_batch(workspace, [stage_file(workspace, incoming, content)], result, is_received=True)
    if isinstance(incoming, IncomingImage) and incoming.error:
        raise FileError(incoming.source, incoming.error.cause) from incoming.error
    return result


def study_uid_of(content: bytes) -> str:
    """Return a DICOM file's Study Instance UID, or "" if it has none or cannot be read."""
    try:
        return inspect_object(_UNNAMED, content).study_uid
    except FileError:
        return ""


def _inspect(content: bytes, encoding: str | None) -> IncomingFile:
    incoming = inspect_file(_UNNAMED, content, encoding)
    if not isinstance(incoming, IncomingImage):
        return incoming
    if isinstance(incoming.error, NonImageDicomError):
        return inspect_object(_UNNAMED, content)
    # A segmentation or a dose grid has pixels too, and is no view.
    header = incoming.header
    if (
        header
        and header.is_dicom
        and (incoming.error or header.modality not in RADIOGRAPH_MODALITIES)
    ):
        other = inspect_object(_UNNAMED, content)
        return incoming if may_be_image_class(other.sop_class) else other
    return incoming


def _named_by_uid(file: IncomingFile) -> IncomingFile:
    """Name a received file by its SOP Instance UID, for messages and missing views."""
    if isinstance(file, IncomingObject):
        return file
    uid = file.instance.sop_uid if isinstance(file, IncomingImage) else file.report.sop_uid
    if not re.fullmatch(r"[\d.]{1,64}", uid):
        return file
    source = Path(f"{uid}.dcm")
    if isinstance(file, IncomingReport):
        return replace(file, source=source)
    return replace(file, source=source, instance=replace(file.instance, file_name=source.name))
