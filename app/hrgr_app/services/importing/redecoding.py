"""Decoding the text of imported headers again, after the fallback character set has changed."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from hrgr_app.services.importing.documents import inspect_report
from hrgr_app.services.importing.filing import (
    fill_identity,
    find_or_add_patient,
    header_identity,
    is_same_person,
)
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.reading import read_content, read_header
from hrgr_core.io.checksums import check_unchanged
from hrgr_db import outside_reports, studies
from hrgr_db.records import Study, StudyKind


def redecode_names(workspace: Workspace, should_stop: Callable[[], bool] = lambda: False) -> int:
    """Decode names and descriptions again, and return how many studies changed.

    Without this, a patient's next study would be filed under a second spelling of their name. No
    signed report is touched.
    """
    encoding, changed = fallback_encoding(workspace), 0
    for entry in all_studies(workspace):
        if should_stop():
            break
        if _may_be_misread(entry.study) and (header := _header(workspace, entry.study, encoding)):
            changed += _update_study(workspace, entry.study, header)
    _redecode_outside_reports(workspace, encoding, should_stop)
    return changed


def _redecode_outside_reports(
    workspace: Workspace, encoding: str | None, should_stop: Callable[[], bool]
) -> None:
    """Decode outside reports again, so that their patients' names still match their images'."""
    with workspace.db.read() as tx:
        paths = outside_reports.paths(tx)
    for path in takewhile(lambda _: not should_stop(), paths):
        file = workspace.folder / path
        try:
            incoming = inspect_report(file, read_content(file), encoding)
        except FileError:
            continue
        if incoming:
            with workspace.db.write() as tx:
                outside_reports.update_from_file(tx, replace(incoming.report, path=path))


def _may_be_misread(study: Study) -> bool:
    who, exam = study.patient.identity, study.exam
    texts = (
        who.name,
        who.patient_id,
        who.issuer,
        exam.accession,
        exam.description,
        exam.indication,
    )
    # A byte that could not be decoded was kept as an escape.
    is_plain = all(text.isascii() and "\\x" not in text for text in texts)
    # Its files would take a moved study back to the wrong patient.
    return exam.kind is StudyKind.DICOM and not (is_plain or study.is_moved)


def _header(workspace: Workspace, study: Study, encoding: str | None) -> ImageHeader | None:
    with workspace.db.read() as tx:
        held = studies.images_of(tx, study.id)
    for image in sorted(held, key=lambda image: image.id):
        try:
            check_unchanged(file := workspace.image_file(image))
            return read_header(file, fallback_encoding=encoding)
        except FileError:
            continue
    return None


def _update_study(workspace: Workspace, study: Study, header: ImageHeader) -> bool:
    identity = fill_identity(
        header_identity(header), study.patient.identity
    )  # Its other views may say more.
    exam = replace(
        study.exam,
        accession=header.accession or study.exam.accession,
        description=header.study_description,
        indication=header.indication,
    )
    is_same = is_same_person(identity, study.patient.identity)
    if is_same and exam == study.exam:
        return False
    with workspace.db.write() as tx:
        if studies.get_study(tx, study.id).patient != study.patient:  # It has just been moved.
            return False
        studies.update_from_files(
            tx, study, study.patient if is_same else find_or_add_patient(tx, identity), exam
        )
    return True
