"""The Indiana University collection as Open-i publishes it: one XML file a report."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from hrgr_core.archives.members import members_of
from hrgr_core.archives.names import is_clutter
from hrgr_core.archives.scratch import Scratch
from hrgr_core.datasets import iu_xray, mesh
from hrgr_core.datasets.assembly import assemble
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.datasets.iu_pictures import PICTURES, IuPictures, pictures_near
from hrgr_core.errors import FileError
from hrgr_core.safe_xml import parse_xml
from hrgr_core.text_files import check_text_size, decode_text_file, read_text_file
from hrgr_core.translation import tr

MAX_REPORT_BYTES = 2**20
_UID = re.compile(r"(?:CXR)?0*(\d{1,9})", re.IGNORECASE)
_PICTURE_ID = re.compile(r"[\w-]+")


def read(reports: Path, scratch: Scratch) -> Collection:
    """`reports` is Open-i's archive of them, a folder that came out of it, or one report."""
    home = reports if reports.is_dir() else reports.parent
    folders = [home]
    while folders[-1].resolve().name.lower() in ("ecgen-radiology", "nlmcxr_reports"):
        folders.append(folders[-1].resolve().parent)
    pictures, splits = pictures_near(folders, scratch), iu_xray.splits_beside(folders[-1])
    studies: dict[str, CollectionStudy] = {}
    for file, text in _texts(reports):
        study = _study(file, parse_xml(file, text), pictures, splits, folders[-1])
        if studies.setdefault(study.id, study) != study:
            raise FileError(file, tr("another report has the same id, but other contents"))
    if not studies:
        raise FileError(reports, tr("holds none of Open-i's reports"))
    ordered = sorted(studies.values(), key=lambda study: int(study.id))
    return assemble(folders[-1], ordered, iu_xray.CREDIT)


def _texts(reports: Path) -> Iterator[tuple[Path, str]]:
    if reports.is_dir() or reports.suffix.lower() == ".xml":
        for file in sorted(reports.glob("*")) if reports.is_dir() else [reports]:
            if _is_report((file.name,)):
                yield file, read_text_file(file, most_bytes=MAX_REPORT_BYTES)
        return
    for member in members_of(reports):
        if _is_report(member.parts):
            file = reports.joinpath(*member.parts)
            if member.problem:
                raise FileError(file, member.problem)
            check_text_size(file, member.size, MAX_REPORT_BYTES)
            yield file, decode_text_file(file, b"".join(member.chunks()))


def _is_report(parts: tuple[str, ...]) -> bool:
    return bool(parts) and parts[-1].lower().endswith(".xml") and not is_clutter(parts)


def _study(
    file: Path, report: Element, pictures: IuPictures, splits: dict[str, str], folder: Path
) -> CollectionStudy:
    ids = (_UID.fullmatch(each.get("id", "").strip()) for each in report.iterfind(".//{*}uId"))
    if not (found := next(ids, None)):
        raise FileError(file, tr("is not one of Open-i's reports: it has no uId"))
    sections: dict[str, list[str]] = {}
    for part in report.iterfind(".//{*}AbstractText"):
        sections.setdefault(part.get("Label", "").strip().lower(), []).append(_text(part))
    texts = {label: " ".join(filter(None, parts)) for label, parts in sections.items()}
    codes = ";".join(_text(major) for major in report.iterfind(".//{*}MeSH/{*}major"))
    names = [each.get("id", "").strip() for each in report.iterfind(".//{*}parentImage")]
    if not all(map(_PICTURE_ID.fullmatch, names)):
        raise FileError(file, tr("it names a picture by something other than its id"))
    paths = (pictures.named(name) or folder / PICTURES / f"{name}.png" for name in names)
    return CollectionStudy(
        id=found[1],
        patient=found[1],
        split=splits.get(found[1], ""),
        images=tuple(map(CollectionImage, dict.fromkeys(paths))),
        findings=texts.get("findings", ""),
        impression=texts.get("impression", ""),
        indication=texts.get("indication", ""),
        coded_findings=mesh.coded_findings(codes),
        code_terms=mesh.code_terms(codes),
    )


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
