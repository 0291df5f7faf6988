"""An image file on its way in: read and copied first, and only then entered in the database."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.folders import PICTURE_SUFFIXES
from hrgr_app.services.image_store import repair_copy, store_copy
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import UnreadablePixelsError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.reading import read_content, verify_image
from hrgr_core.imaging.views import View
from hrgr_db import audit, studies
from hrgr_db.audit import AuditAction
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Study


# MERGED arrivals: An image file on its way in: read and copied first, and only then entered in the database.
@dataclass(frozen=True)
class IncomingImage:
    source: Path
    instance: Instance
    header: ImageHeader | None = None
    error: FileError | None = None


@dataclass(frozen=True)
class AddDecision:
    is_added: bool
    replaced: tuple[Instance, ...] = ()


def inspect_image(
    source: Path, view: View = View.UNKNOWN, encoding: str | None = None
) -> IncomingImage:
    """Decodes the pixels, since a header can be sound above a broken stream."""
    try:
        content = read_content(source)
    except FileError as error:
        return unreadable_image(source, error, view)
    return inspect_image_bytes(source, content, view, encoding)


def inspect_image_bytes(
    source: Path, content: bytes, view: View = View.UNKNOWN, encoding: str | None = None
) -> IncomingImage:
    try:
        header, pixel_hash = verify_image(source, content, fallback_encoding=encoding)
    except FileError as error:
        return unreadable_image(source, error, view)
    instance = Instance(_file_name(source), pixel_hash=pixel_hash, view=view)
    return IncomingImage(source, _with_header(instance, header), header)


def unreadable_image(source: Path, error: FileError, view: View = View.UNKNOWN) -> IncomingImage:
    header = error.header if isinstance(error, UnreadablePixelsError) else None
    instance = Instance(_file_name(source), problem=error.cause, view=view)
    # An import keeps its errors to the end, and their tracebacks would keep each file's bytes.
    error.__traceback__ = error.__cause__ = error.__context__ = None
    return IncomingImage(source, _with_header(instance, header), header, error)


def _file_name(source: Path) -> str:
    """A name in a legacy encoding holds surrogates, which no database takes."""
    return source.name.encode("utf-8", "replace").decode()


def _with_header(instance: Instance, header: ImageHeader | None) -> Instance:
    if header is None:
        return instance
    view = header.view if instance.view is View.UNKNOWN else instance.view
    return replace(instance, sop_uid=header.instance_uid, view=view)


def _with_stored_copy(
    workspace: Workspace, arrival: IncomingImage, study: Study | None
) -> IncomingImage:
    """With its copy in the workspace, unless it is unreadable or `study` already holds it."""
    if arrival.header is None or arrival.error:
        return arrival
    if study:
        with workspace.db.read() as tx:
            held = studies.images_of(tx, study.id)
        for image in held:
            if image.instance.path and _is_same(image.instance, arrival.instance):
                repair_copy(workspace, arrival.source, image.instance.path)
                return arrival
    suffix = arrival.source.suffix.lower()
    if arrival.header.is_dicom or suffix not in PICTURE_SUFFIXES:
        suffix = ".dcm" if arrival.header.is_dicom else ""
    path = store_copy(workspace, arrival.source, suffix)
    return replace(arrival, instance=replace(arrival.instance, path=path))


def decide_addition(held: Sequence[Instance], new: Instance) -> AddDecision:
    """An unreadable file is entered as a missing view, until a readable one takes its place."""
    namesakes = [each for each in held if _name(each) == _name(new)]
    if new.problem is not None:
        return AddDecision(is_added=not namesakes)
    if any(_is_same(each, new) for each in held):
        return AddDecision(is_added=False)
    return AddDecision(is_added=True, replaced=tuple(each for each in namesakes if not each.path))


def is_already_held(held: Sequence[Instance], new: Instance) -> bool:
    """Readable or not."""
    decision = decide_addition(held, new)
    return not decision.is_added or bool(decision.replaced)


def add_image(tx: Transaction, study: Study, arrival: IncomingImage, result: ImportResult) -> None:
    held = studies.images_of(tx, study.id, with_rejected=True)
    decision = decide_addition([image.instance for image in held], arrival.instance)
    for image in held:
        if image.instance in decision.replaced:
            studies.delete_unreadable_image(tx, image.id)
    if decision.is_added:
        studies.add_image(tx, study.id, arrival.instance)
    if not arrival.error:
        result.new_images += decision.is_added
        result.duplicates += not decision.is_added


def _name(instance: Instance) -> str:
    return instance.sop_uid or instance.file_name


def _is_same(one: Instance, other: Instance) -> bool:
    return (one.sop_uid, one.pixel_hash) == (other.sop_uid, other.pixel_hash)


# MERGED filing: Filing images under a patient and a study. When in doubt, two people are kept apart.
@dataclass(frozen=True)
class IncomingStudy:
    """Files of one study."""

    identity: Identity
    exam: Exam
    arrivals: Sequence[IncomingImage]
    find_study: Callable[[Transaction], Study | None]
    """Recognises the study, if it is already in the workspace."""


@contextmanager
def file_study(
    workspace: Workspace, delivery: IncomingStudy, result: ImportResult
) -> Iterator[tuple[Transaction, Study]]:
    """Files the delivery, and yields its study inside the same transaction."""
    with workspace.db.read() as tx:
        known = delivery.find_study(tx)
    # Copying is slow, so it is done before the lock that the window's saves wait for.
    arrivals = [_with_stored_copy(workspace, arrival, known) for arrival in delivery.arrivals]
    with workspace.db.write() as tx:
        study = delivery.find_study(tx)  # Again, since it may have been corrected meanwhile.
        if known and (study is None or study.id != known.id):
            arrivals = [
                _with_stored_copy(workspace, arrival, None) for arrival in delivery.arrivals
            ]
        before = result.new_studies, result.new_images
        if study is None:
            study = studies.add_study(tx, find_or_add_patient(tx, delivery.identity), delivery.exam)
            result.new_studies += 1
        named = arrivals[0].source if arrivals else Path(delivery.exam.uid)
        result.note_study(study, delivery.identity, named)
        for arrival in arrivals:
            add_image(tx, study, arrival, result)
        if (result.new_studies, result.new_images) != before:
            detail = f"images={result.new_images - before[1]}"
            audit.record(
                tx, AuditAction.IMPORTED, workspace.reader, study_id=study.id, detail=detail
            )
        yield tx, studies.get_study(tx, study.id)


def header_identity(header: ImageHeader) -> Identity:
    return Identity(
        header.patient_id, header.issuer, header.patient_name, header.birth_date, header.sex
    )


def is_same_person(one: Identity, other: Identity) -> bool:
    return one.key == other.key


def may_be_same_person(one: Identity, other: Identity) -> bool:
    """Whether two files of one study differ only in what one of them leaves empty.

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
    """Without an ID nobody is recognised, since a name is not enough."""
    if identity.patient_id:
        for patient in studies.patients_with_id(tx, identity.patient_id, identity.issuer):
            if is_same_person(patient.identity, identity):
                return patient
    return studies.add_patient(tx, identity)
