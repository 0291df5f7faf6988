"""R2Gen's annotation.json, the format in which research code shares collections."""

import json
import re
from pathlib import Path
from typing import Any

import msgspec

from hrgr_core.datasets import iu_xray
from hrgr_core.datasets.assembly import assemble_collection, divide_into_sections, parse_split
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.iu_xray import IuImageIndex, find_iu_images
from hrgr_core.datasets.site_table import ImagePaths, split_image_names
from hrgr_core.errors import FileError
from hrgr_core.io.text_files import check_json_size, read_text_file
from hrgr_core.io.unpacking import ScratchFolder
from hrgr_core.translation import tr

_IU_ID = re.compile(r"CXR(\d+)_(?:\d+_)?IM-[\d-]+", re.IGNORECASE)


class _Record(msgspec.Struct, frozen=True):
    id: str | int
    image_path: tuple[str, ...] | str
    report: str | None
    subject_id: str | int | None = None


def read(path: Path, scratch: ScratchFolder) -> Collection:
    """Read an annotation file, with the images beside it or in its `images` folder."""
    records = _records(path)
    names = {id_: _image_names(record) for id_, (_, record) in records.items()}
    every = [name for each in names.values() for name in each]
    places, is_packed = (path.parent / "images", path.parent), scratch.holds(path)
    inner, beside = (ImagePaths(at / path.name, every, is_packed=is_packed) for at in places)
    is_iu = all(map(_IU_ID.fullmatch, records))
    own = {
        id_: [beside.locate(name) or inner.find(name) for name in each]
        for id_, each in names.items()
    }
    has_own = any(inner.locate(name) or beside.locate(name) for name in every)
    pictures = find_iu_images([path.parent], scratch) if is_iu and not has_own else IuImageIndex()
    studies = []
    for id_, (split, record) in records.items():
        uid = match[1] if (match := _IU_ID.fullmatch(id_)) else ""
        images = tuple(map(CollectionImage, pictures.of_study(uid) or own[id_]))
        patient = str(record.subject_id or uid or id_)
        studies.append(CollectionStudy(id_, patient, split, images, _text(record)))
    studies, warnings = divide_into_sections(path, studies)
    warnings += inner.warnings or beside.warnings
    return assemble_collection(path, studies, iu_xray.CREDIT if is_iu else "", warnings)


def _records(path: Path) -> dict[str, tuple[str, _Record]]:
    """Return the file's records by id, each with its split."""
    records: dict[str, tuple[str, _Record]] = {}
    for key, listed in _document(path).items():
        if not (split := parse_split(key)):
            continue
        try:
            for record in msgspec.convert(listed, list[_Record]):
                id_ = str(record.id).strip()
                if not id_ or records.setdefault(id_, (split, record)) != (split, record):
                    cause = tr("the id {} is empty, or is used twice with other contents or splits")
                    raise FileError(path, cause.format(repr(id_)))
        except msgspec.ValidationError as error:
            raise FileError(
                path, tr("its {} list cannot be used ({})").format(key, error)
            ) from error
    if not records:
        raise FileError(path, tr("is not R2Gen's annotation file, with lists train, val and test"))
    return records


def _document(path: Path) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found = {key.strip().lower(): value for key, value in pairs}
        if len(found) < len(pairs):
            raise FileError(path, tr("one of its objects has the same key twice"))
        return found

    text = read_text_file(path)
    check_json_size(path, text)
    try:
        document = json.loads(text, object_pairs_hook=without_repeats)
        json.dumps(document, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
    except json.JSONDecodeError as error:
        cause = tr("is damaged or is not JSON, at line {}, column {}")
        raise FileError(path, cause.format(error.lineno, error.colno)) from error
    except (RecursionError, ValueError) as error:
        raise FileError(path, tr("is damaged, or is nested too deeply to be read")) from error
    return document if isinstance(document, dict) else {}


def _text(record: _Record) -> str:
    return (record.report or "").replace("\N{NO-BREAK SPACE}", " ").replace("\0", "").strip()


def _image_names(record: _Record) -> list[str]:
    paths = record.image_path
    return split_image_names(paths if isinstance(paths, str) else ";".join(paths))
