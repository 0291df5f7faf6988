"""Inspecting an image file, and filing it under a patient and a study.

When in doubt, two people are kept apart. DICOM files that are imported by themselves are filed by
`batches`, under the same rules.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.folders import PICTURE_SUFFIXES
from hrgr_app.services.image_store import repair_copy, store_copy
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import ImageFileError, UnreadablePixelsError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.reading import read_content, verify_image
from hrgr_core.imaging.views import View
from hrgr_core.translation import Message
from hrgr_db import audit, studies
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Study


@dataclass(frozen=True)
class IncomingImage:
    """An image file that has been inspected, with the error if it is unreadable."""

    source: Path
    instance: Instance
    header: ImageHeader | None = None
    error: FileError | None = None


@dataclass(frozen=True)
class IncomingStudy:
    """The files of one study, with its patient and examination."""

    identity: Identity
    exam: Exam
    files: Sequence[IncomingImage]
    find_study: Callable[[Transaction], Study | None]
    """Returns the study if it is already in the workspace."""


@dataclass(frozen=True)
class AddDecision:
    """Whether an image is added to its study, and which missing views it replaces."""

    is_added: bool
    replaced: tuple[Instance, ...] = ()


def inspect_image(
    source: Path, view: View = View.UNKNOWN, encoding: str | None = None
) -> IncomingImage:
    """Load a file and decode its pixels, since a sound header can precede a broken stream."""
    try:
        content = read_content(source)
    except FileError as error:
        return unreadable_image(source, error, view)
    return inspect_image_bytes(source, content, view, encoding)


def inspect_image_bytes(
    source: Path, content: bytes, view: View = View.UNKNOWN, encoding: str | None = None
) -> IncomingImage:
    """Check an image file whose bytes are already loaded."""
    try:
        header, pixel_hash = verify_image(source, content, fallback_encoding=encoding)
    except FileError as error:
        return unreadable_image(source, error, view)
    instance = Instance(_file_name(source), pixel_hash=pixel_hash, view=view)
    return IncomingImage(source, _with_header(instance, header), header)


def unreadable_image(source: Path, error: FileError, view: View = View.UNKNOWN) -> IncomingImage:
    """Return the record of an unreadable file, which its study shows as a missing view."""
    header = error.header if isinstance(error, UnreadablePixelsError) else None
    reason = error.reason if isinstance(error, ImageFileError) else Message(error.cause)
    instance = Instance(_file_name(source), problem=reason.encode(), view=view)
    # An import keeps its errors to the end, and their tracebacks would keep each file's bytes.
    error.__traceback__ = error.__cause__ = error.__context__ = None
    return IncomingImage(source, _with_header(instance, header), header, error)


def decide_addition(held: Sequence[Instance], new: Instance) -> AddDecision:
    """Decide whether to add `new` to a study that holds `held`.

    An unreadable file is added as a missing view, until a readable one takes its place.
    """
    same_name = [each for each in held if _name(each) == _name(new)]
    if new.problem is not None:
        return AddDecision(is_added=not same_name)
    if any(_is_same(each, new) for each in held):
        return AddDecision(is_added=False)
    return AddDecision(is_added=True, replaced=tuple(each for each in same_name if not each.path))


def is_already_held(held: Sequence[Instance], new: Instance) -> bool:
    """Return whether `held` has this image, readable or as a missing view."""
    decision = decide_addition(held, new)
    return not decision.is_added or bool(decision.replaced)


def add_image(tx: Transaction, study: Study, incoming: IncomingImage, result: ImportResult) -> None:
    """Add an image to a study unless it is a duplicate, and count it in the result."""
    held = studies.images_of(tx, study.id, with_rejected=True)
    decision = decide_addition([image.instance for image in held], incoming.instance)
    for image in held:
        if image.instance in decision.replaced:
            studies.delete_unreadable_image(tx, image.id)
    if decision.is_added:
        studies.add_image(tx, study.id, incoming.instance)
    if not incoming.error:
        result.new_images += decision.is_added
        result.duplicates += not decision.is_added


@contextmanager
def file_study(
    workspace: Workspace, incoming_study: IncomingStudy, result: ImportResult
) -> Iterator[tuple[Transaction, Study]]:
    """Store a study's files, and yield the study inside the transaction that added them."""
    with workspace.db.read() as tx:
        known = incoming_study.find_study(tx)
    # Copying is slow, so it is done before the lock that the window's saves wait for.
    files = [_with_stored_copy(workspace, incoming, known) for incoming in incoming_study.files]
    with workspace.db.write() as tx:
        study = incoming_study.find_study(tx)  # Again, since it may have been corrected meanwhile.
        if known and (study is None or study.id != known.id):
            files = [
                _with_stored_copy(workspace, incoming, None) for incoming in incoming_study.files
            ]
        before = result.new_studies, result.new_images
        if study is None:
            study = studies.add_study(
                tx, find_or_add_patient(tx, incoming_study.identity), incoming_study.exam
            )
            result.new_studies += 1
        named = files[0].source if files else Path(incoming_study.exam.uid)
        result.note_study(study, incoming_study.identity, named)
        for incoming in files:
            add_image(tx, study, incoming, result)
        if (result.new_studies, result.new_images) != before:
            detail = f"images={result.new_images - before[1]}"
            audit.record(
                tx, AuditAction.IMPORTED, workspace.reader, study_id=study.id, detail=detail
            )
        yield tx, studies.get_study(tx, study.id)


def header_identity(header: ImageHeader) -> Identity:
    """Return the patient whom a header names."""
    return Identity(
        header.patient_id, header.issuer, header.patient_name, header.birth_date, header.sex
    )


def is_same_person(one: Identity, other: Identity) -> bool:
    """Return whether two identities agree in everything that recognises a patient."""
    return one.key == other.key


def may_be_same_person(one: Identity, other: Identity) -> bool:
    """Return whether two files of one study differ only in what one of them leaves empty.

    Without a patient ID, their names must agree.
    """
    if not (one.patient_id or one.name.casefold() == other.name.casefold()):
        return False
    return fill_identity(one, other).key == fill_identity(other, one).key


def fill_identity(known: Identity, other: Identity) -> Identity:
    """Return `known`, with what it leaves empty taken from `other`. The ID is never taken."""
    return Identity(
        known.patient_id,
        known.issuer or other.issuer,
        known.name or other.name,
        known.birth_date or other.birth_date,
        known.sex or other.sex,
    )


def find_or_add_patient(tx: Transaction, identity: Identity) -> Patient:
    """Return the patient with this identity, adding one if there is none.

    Without an ID a new patient is always added, since a name is not enough.
    """
    if identity.patient_id:
        for patient in studies.patients_with_id(tx, identity.patient_id, identity.issuer):
            if is_same_person(patient.identity, identity):
                return patient
    return studies.add_patient(tx, identity)


def _with_header(instance: Instance, header: ImageHeader | None) -> Instance:
    if header is None:
        return instance
    view = header.view if instance.view is View.UNKNOWN else instance.view
    return replace(instance, sop_uid=header.instance_uid, view=view)


def _with_stored_copy(
    workspace: Workspace, incoming: IncomingImage, study: Study | None
) -> IncomingImage:
    """Copy the image into the workspace, unless it is unreadable or `study` already holds it."""
    if incoming.header is None or incoming.error:
        return incoming
    if study:
        with workspace.db.read() as tx:
            held = studies.images_of(tx, study.id)
        for image in held:
            if image.instance.path and _is_same(image.instance, incoming.instance):
                repair_copy(workspace, incoming.source, image.instance.path)
                return incoming
    suffix = incoming.source.suffix.lower()
    if incoming.header.is_dicom or suffix not in PICTURE_SUFFIXES:
        suffix = ".dcm" if incoming.header.is_dicom else ""
    path = store_copy(workspace, incoming.source.read_bytes(), suffix)
    return replace(incoming, instance=replace(incoming.instance, path=path))


def _file_name(source: Path) -> str:
    """Return the file's name without a legacy encoding's surrogates, which no database takes."""
    return source.name.encode("utf-8", "replace").decode()


def _name(instance: Instance) -> str:
    return instance.sop_uid or instance.file_name


def _is_same(one: Instance, other: Instance) -> bool:
    return (one.sop_uid, one.pixel_hash) == (other.sop_uid, other.pixel_hash)
