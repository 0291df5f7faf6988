"""An image file on its way in: read and copied first, and only then entered in the database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.services.folders import PICTURE_SUFFIXES
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.importing.store import mend_copy, store_copy
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import UnreadablePixelsError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.reading import read_content, verify_image
from hrgr_core.imaging.views import View
from hrgr_db import images
from hrgr_db.database import Transaction
from hrgr_db.records import Instance, Study


@dataclass(frozen=True)
class Arrival:
    source: Path
    instance: Instance
    header: ImageHeader | None = None
    error: FileError | None = None


@dataclass(frozen=True)
class Admission:
    is_added: bool
    replaced: tuple[Instance, ...] = ()


def examine(source: Path, view: View = View.UNKNOWN, encoding: str | None = None) -> Arrival:
    """Decodes the pixels, since a header can be sound above a broken stream."""
    try:
        content = read_content(source)
    except FileError as error:
        return unreadable(source, error, view)
    return examine_content(source, content, view, encoding)


def examine_content(
    source: Path, content: bytes, view: View = View.UNKNOWN, encoding: str | None = None
) -> Arrival:
    try:
        header, pixel_hash = verify_image(source, content, fallback_encoding=encoding)
    except FileError as error:
        return unreadable(source, error, view)
    instance = Instance(_file_name(source), pixel_hash=pixel_hash, view=view)
    return Arrival(source, _with_header(instance, header), header)


def unreadable(source: Path, error: FileError, view: View = View.UNKNOWN) -> Arrival:
    header = error.header if isinstance(error, UnreadablePixelsError) else None
    instance = Instance(_file_name(source), problem=error.cause, view=view)
    # An import keeps its errors to the end, and their tracebacks would keep each file's bytes.
    error.__traceback__ = error.__cause__ = error.__context__ = None
    return Arrival(source, _with_header(instance, header), header, error)


def _file_name(source: Path) -> str:
    """A name in a legacy encoding holds surrogates, which no database takes."""
    return source.name.encode("utf-8", "replace").decode()


def _with_header(instance: Instance, header: ImageHeader | None) -> Instance:
    if header is None:
        return instance
    view = header.view if instance.view is View.UNKNOWN else instance.view
    return replace(instance, sop_uid=header.instance_uid, view=view)


def copied(workspace: Workspace, arrival: Arrival, study: Study | None) -> Arrival:
    """With its copy in the workspace, unless it is unreadable or `study` already holds it."""
    if arrival.header is None or arrival.error:
        return arrival
    if study:
        with workspace.db.read() as tx:
            held = images.of_study(tx, study.id)
        for image in held:
            if image.instance.path and _is_same(image.instance, arrival.instance):
                mend_copy(workspace, arrival.source, image.instance.path)
                return arrival
    suffix = arrival.source.suffix.lower()
    if arrival.header.is_dicom or suffix not in PICTURE_SUFFIXES:
        suffix = ".dcm" if arrival.header.is_dicom else ""
    path = store_copy(workspace, arrival.source, suffix)
    return replace(arrival, instance=replace(arrival.instance, path=path))


def admission(held: Sequence[Instance], new: Instance) -> Admission:
    """An unreadable file is entered as a missing view, until a readable one takes its place."""
    namesakes = [each for each in held if _name(each) == _name(new)]
    if new.problem is not None:
        return Admission(is_added=not namesakes)
    if any(_is_same(each, new) for each in held):
        return Admission(is_added=False)
    return Admission(is_added=True, replaced=tuple(each for each in namesakes if not each.path))


def is_among(held: Sequence[Instance], new: Instance) -> bool:
    """Readable or not."""
    decision = admission(held, new)
    return not decision.is_added or bool(decision.replaced)


def enter(tx: Transaction, study: Study, arrival: Arrival, result: ImportResult) -> None:
    held = images.of_study(tx, study.id, with_rejected=True)
    decision = admission([image.instance for image in held], arrival.instance)
    for image in held:
        if image.instance in decision.replaced:
            images.forget_unreadable(tx, image.id)
    if decision.is_added:
        images.add(tx, study.id, arrival.instance)
    if not arrival.error:
        result.new_images += decision.is_added
        result.duplicates += not decision.is_added


def _name(instance: Instance) -> str:
    return instance.sop_uid or instance.file_name


def _is_same(one: Instance, other: Instance) -> bool:
    return (one.sop_uid, one.pixel_hash) == (other.sop_uid, other.pixel_hash)
