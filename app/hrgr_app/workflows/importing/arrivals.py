"""An image file on its way in: read and copied first, and only then entered in the database."""

from dataclasses import dataclass, replace
from pathlib import Path

from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.importing.store import mend_copy, store_copy
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import UnreadablePixelsError
from hrgr_core.imaging.header import ImageHeader
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import View
from hrgr_db import images
from hrgr_db.database import Transaction
from hrgr_db.records import Instance, Study

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")


@dataclass(frozen=True)
class Arrival:
    source: Path
    instance: Instance
    header: ImageHeader | None = None
    error: FileError | None = None


def examine(source: Path, view: View = View.UNKNOWN, encoding: str | None = None) -> Arrival:
    """Decodes the pixels, since a header can be sound above a broken stream."""
    # A name in a legacy encoding holds surrogates, which no database takes.
    name = source.name.encode("utf-8", "replace").decode()
    try:
        radiograph = read_image(source, fallback_encoding=encoding)
    except FileError as error:
        header = error.header if isinstance(error, UnreadablePixelsError) else None
        instance = Instance(name, problem=error.cause, view=view)
        return Arrival(source, _with_header(instance, header), header, error)
    instance = Instance(name, pixel_hash=radiograph.pixel_hash, view=view)
    return Arrival(source, _with_header(instance, radiograph.header), radiograph.header)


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


def enter(tx: Transaction, study: Study, arrival: Arrival, result: ImportResult) -> None:
    """An unreadable file is entered as a missing view, until a readable one takes its place."""
    new = arrival.instance
    held = images.of_study(tx, study.id)
    namesakes = [image for image in held if _name(image.instance) == _name(new)]
    if arrival.error:
        if not namesakes:
            images.add(tx, study.id, new)
    elif any(_is_same(image.instance, new) for image in held):
        result.duplicates += 1
    else:
        for image in namesakes:
            images.forget_unreadable(tx, image.id)
        images.add(tx, study.id, new)
        result.new_images += 1


def _name(instance: Instance) -> str:
    return instance.sop_uid or instance.file_name


def _is_same(one: Instance, other: Instance) -> bool:
    return (one.sop_uid, one.pixel_hash) == (other.sop_uid, other.pixel_hash)
