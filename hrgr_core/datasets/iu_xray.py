"""The Indiana University chest X-ray collection, as Open-i and as Kaggle publish it.

Open-i has one XML file for each report, and the Kaggle copy has two tables.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path, PurePath
from xml.etree.ElementTree import Element

from hrgr_core.datasets.assembly import (
    assemble_collection,
    files_by_name,
    read_table_file,
    row_split,
    rows_by,
)
from hrgr_core.datasets.collection import Collection, CollectionImage, CollectionStudy
from hrgr_core.errors import FileError
from hrgr_core.imaging.views import View
from hrgr_core.io.archives import archive_members, is_hidden
from hrgr_core.io.safe_xml import parse_xml
from hrgr_core.io.tables import Row, Table
from hrgr_core.io.text_files import check_text_size, decode_text_file, read_text_file
from hrgr_core.io.unpacking import ScratchFolder
from hrgr_core.translation import tr

FILE_PATTERN = "indiana_reports.csv"
COLUMNS = ("uid", "mesh", "findings", "impression")
CREDIT = (
    'Indiana University chest X-ray collection: Demner-Fushman et al., "Preparing a collection of '
    'radiology examinations for distribution and retrieval", JAMIA 2016. From Open-i, U.S. '
    "National Library of Medicine. Licence: CC BY-NC-ND 4.0 (non-commercial)."
)
MAX_REPORT_BYTES = 2**20
_VIEWS = {"frontal": View.FRONTAL, "lateral": View.LATERAL}
_IMAGE_FOLDER = "NLMCXR_png"
_IMAGE_PLACES = (
    f"{_IMAGE_FOLDER}/{_IMAGE_FOLDER}",
    _IMAGE_FOLDER,
    "images/images_normalized",
    "images_normalized",
    "images",
    "",
)
# Open-i's CXR1_1_IM-0001-3001.png is Kaggle's 1_IM-0001-3001.dcm.png.
_IMAGE_NAME = re.compile(r"(?:cxr)?(\d+)_(?:\d+_)?(im-\d[\d-]*)(?:\.dcm)?(?:\.(?:png|jpe?g))?")
_UID = re.compile(r"(?:CXR)?0*(\d{1,9})", re.IGNORECASE)
_PICTURE_ID = re.compile(r"[\w-]+")
# A rule is a heading, with the qualifiers that the code must also have. `*` is any heading.
_MESH_RULES: dict[str, tuple[str, ...]] = {
    "cardiomegaly": ("cardiomegaly", "cardiac shadow/enlarged", "cardiac shadow/borderline"),
    "opacity": ("opacity", "airspace disease", "infiltrate", "consolidation", "pneumonia"),
    "atelectasis": ("pulmonary atelectasis",),
    "effusion": ("pleural effusion",),
    "edema": ("pulmonary edema", "pulmonary congestion"),
    "low_volumes": ("lung/hypoinflation",),
    "hyperinflation": (
        "lung/hyperdistention",
        "emphysema",
        "pulmonary emphysema",
        "bullous emphysema",
        "pulmonary disease, chronic obstructive",
    ),
    "aorta": (
        "aorta/tortuous",
        "aorta, thoracic/tortuous",
        "atherosclerosis",
        "calcinosis/aorta",
        "calcinosis/aorta, thoracic",
    ),
    "granuloma": (
        "granuloma",
        "calcified granuloma",
        "granulomatous disease",
        "calcinosis/lung",
        "calcinosis/lymph nodes",
        "calcinosis/hilum",
        "calcinosis/mediastinum",
    ),
    "degenerative": ("*/degenerative", "spondylosis", "osteophyte"),
    "scarring": ("cicatrix",),
    "device": (
        "catheters, indwelling",
        "implanted medical device",
        "tube, inserted",
        "medical device",
    ),
    "pneumothorax": ("pneumothorax", "hydropneumothorax", "hemopneumothorax"),
    "nodule": ("nodule",),
    "mass": ("mass",),
    "fracture": ("fractures, bone",),
    "scoliosis": ("scoliosis",),
    "hiatal_hernia": ("hernia, hiatal",),
    "pleural_thickening": ("thickening/pleura",),
    "elevated_diaphragm": ("diaphragm/elevated", "diaphragmatic eventration"),
    "interstitial": ("markings/interstitial", "pulmonary fibrosis", "lung diseases, interstitial"),
    "surgical_changes": ("surgical instruments", "sutures", "spinal fusion", "pneumonectomy"),
    "mediastinal_widening": (
        "mediastinum/prominent",
        "mediastinum/enlarged",
        "lung/hilum/prominent",
        "lung/hilum/enlarged",
    ),
    "pneumoperitoneum": ("pneumoperitoneum",),
}
_NOT_CODED = ("", "no indexing")


class IuImageIndex:
    """The collection's images in some folders, under the names of any of its copies."""

    def __init__(self, *folders: Path) -> None:
        """Search the usual places in each folder. Earlier folders win."""
        self._folders = folders

    @cached_property
    def _by_study(self) -> dict[str, dict[str, Path]]:
        found: dict[str, dict[str, Path]] = defaultdict(dict)
        places = (
            at for top in self._folders for path in _IMAGE_PLACES if (at := _subfolder(top, path))
        )
        for name, file in sorted(files_by_name(places).items()):
            if (match := _IMAGE_NAME.fullmatch(name)) and file.suffix:
                found[match[1]].setdefault(match[2], file)
        return found

    def __bool__(self) -> bool:
        return bool(self._by_study)

    def named(self, name: str) -> Path | None:
        """Return the image that has this name in any copy, or None."""
        match = _IMAGE_NAME.fullmatch(name.lower())
        return self._by_study.get(match[1], {}).get(match[2]) if match else None

    def of_study(self, uid: str) -> list[Path]:
        """Return the images of the study with this uid."""
        return list(self._by_study.get(uid, {}).values())


def read_kaggle(reports: Table) -> Collection:
    """Read the Kaggle copy, given its table of reports."""
    folder = reports.path.parent
    projections = _table_beside(folder, "indiana_projections") or folder / "indiana_projections.csv"
    images = _images_by_study(projections)
    splits = _splits_beside(folder)
    rows = rows_by(reports, "uid", Row.whole_number)
    studies = [
        CollectionStudy(
            id=uid,
            patient=uid,
            split=splits.get(uid, ""),
            images=tuple(images.get(uid, ())),
            findings=row["findings"],
            impression=row["impression"],
            indication=row["indication"],
            coded_findings=mesh_findings(row["mesh"]),
            code_terms=mesh_terms(row["mesh"]),
        )
        for uid, row in rows.items()
    ]
    warnings = []
    if orphans := images.keys() - rows.keys():
        warnings.append(
            tr("{}: studies left out for want of a report: {}").format(projections, len(orphans))
        )
    return assemble_collection(folder, studies, CREDIT, warnings)


def read_open_i(reports: Path, scratch: ScratchFolder) -> Collection:
    """Read Open-i's archive of reports, a folder that came out of it, or a single report."""
    home = reports if reports.is_dir() else reports.parent
    folders = [home]
    while folders[-1].resolve().name.lower() in ("ecgen-radiology", "nlmcxr_reports"):
        folders.append(folders[-1].resolve().parent)
    pictures, splits = find_iu_images(folders, scratch), _splits_beside(folders[-1])
    studies: dict[str, CollectionStudy] = {}
    for file, text in _report_texts(reports):
        study = _open_i_study(file, parse_xml(file, text), pictures, splits, folders[-1])
        if studies.setdefault(study.id, study) != study:
            raise FileError(file, tr("another report has the same id, but other contents"))
    if not studies:
        raise FileError(reports, tr("holds none of Open-i's reports"))
    ordered = sorted(studies.values(), key=lambda study: int(study.id))
    return assemble_collection(folders[-1], ordered, CREDIT)


def find_iu_images(folders: list[Path], scratch: ScratchFolder) -> IuImageIndex:
    """Index the images in the folders, unpacking Open-i's archive if that is all there is."""
    pictures = IuImageIndex(*folders)
    beside = files_by_name(folders)
    names = (f"{_IMAGE_FOLDER}{suffix}".lower() for suffix in (".tgz", ".tar.gz", ".tar", ".zip"))
    if pictures or not (archive := next((beside[n] for n in names if n in beside), None)):
        return pictures
    unpacked = scratch.unpack(archive)
    if unpacked.left_out:
        raise unpacked.left_out[0]
    return IuImageIndex(unpacked.folder)


def mesh_findings(codes: str) -> frozenset[str] | None:
    """Return the findings that MeSH and RadLex codes name, or None for an uncoded study.

    A code is a heading with qualifiers, such as `Opacity/lung/base/left`. A study's codes are
    joined by semicolons.
    """
    if codes.strip().lower() in _NOT_CODED:
        return None
    parsed = _parse_codes(codes)
    return frozenset(
        finding
        for finding, rules in _MESH_RULES.items()
        if any(_matches_rule(rule, code) for rule in rules for code in parsed)
    )


def mesh_terms(codes: str) -> frozenset[str]:
    """Return every heading and qualifier in the codes."""
    return frozenset(
        term for code in _parse_codes(codes) for term in code if term not in _NOT_CODED
    )


def _images_by_study(path: Path) -> dict[str, list[CollectionImage]]:
    table = read_table_file(path, ("uid", "filename", "projection"))
    folder = path.parent / "images"
    files = files_by_name([folder / "images_normalized", folder, path.parent / "images_normalized"])
    pictures, images = IuImageIndex(path.parent), defaultdict(list)
    for name, row in rows_by(table, "filename").items():
        # Smaller copies of the collection keep its tables, but store the pictures as JPEG.
        jpeg = f"{PurePath(name).stem}.jpg"
        file = files.get(name.lower()) or files.get(jpeg.lower()) or pictures.named(name)
        view = _VIEWS.get(row["projection"].lower(), View.UNKNOWN)
        images[str(row.whole_number("uid"))].append(CollectionImage(file or folder / name, view))
    return images


def _splits_beside(folder: Path) -> dict[str, str]:
    """Return the splits by uid, from the optional split.csv."""
    if not (path := _table_beside(folder, "split")):
        return {}
    rows = rows_by(read_table_file(path, ("uid", "split")), "uid", Row.whole_number)
    return {uid: row_split(row) for uid, row in rows.items()}


def _table_beside(folder: Path, stem: str) -> Path | None:
    files = files_by_name([folder])
    return files.get(f"{stem}.csv") or files.get(f"{stem}.xlsx")


def _subfolder(folder: Path, path: str) -> Path | None:
    for name in filter(None, path.lower().split("/")):
        if not (inner := next((f for f in folder.glob("*") if f.name.lower() == name), None)):
            return None
        folder = inner
    return folder


def _report_texts(reports: Path) -> Iterator[tuple[Path, str]]:
    if reports.is_dir() or reports.suffix.lower() == ".xml":
        for file in sorted(reports.glob("*")) if reports.is_dir() else [reports]:
            if _is_report((file.name,)):
                yield file, read_text_file(file, most_bytes=MAX_REPORT_BYTES)
        return
    for member in archive_members(reports):
        if _is_report(member.parts):
            file = reports.joinpath(*member.parts)
            if member.problem:
                raise FileError(file, member.problem)
            check_text_size(file, member.size, MAX_REPORT_BYTES)
            yield file, decode_text_file(file, b"".join(member.chunks()))


def _is_report(parts: tuple[str, ...]) -> bool:
    return bool(parts) and parts[-1].lower().endswith(".xml") and not is_hidden(parts)


def _open_i_study(
    file: Path, report: Element, pictures: IuImageIndex, splits: dict[str, str], folder: Path
) -> CollectionStudy:
    ids = (_UID.fullmatch(each.get("id", "").strip()) for each in report.iterfind(".//{*}uId"))
    if not (found := next(ids, None)):
        raise FileError(file, tr("is not one of Open-i's reports: it has no uId"))
    sections: dict[str, list[str]] = {}
    for part in report.iterfind(".//{*}AbstractText"):
        sections.setdefault(part.get("Label", "").strip().lower(), []).append(_element_text(part))
    texts = {label: " ".join(filter(None, parts)) for label, parts in sections.items()}
    codes = ";".join(_element_text(major) for major in report.iterfind(".//{*}MeSH/{*}major"))
    names = [each.get("id", "").strip() for each in report.iterfind(".//{*}parentImage")]
    if not all(map(_PICTURE_ID.fullmatch, names)):
        raise FileError(file, tr("it names a picture by something other than its id"))
    paths = (pictures.named(name) or folder / _IMAGE_FOLDER / f"{name}.png" for name in names)
    return CollectionStudy(
        id=found[1],
        patient=found[1],
        split=splits.get(found[1], ""),
        images=tuple(map(CollectionImage, dict.fromkeys(paths))),
        findings=texts.get("findings", ""),
        impression=texts.get("impression", ""),
        indication=texts.get("indication", ""),
        coded_findings=mesh_findings(codes),
        code_terms=mesh_terms(codes),
    )


def _element_text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _parse_codes(codes: str) -> list[list[str]]:
    return [[" ".join(term.split()) for term in c.split("/")] for c in codes.lower().split(";")]


def _matches_rule(rule: str, code: list[str]) -> bool:
    heading, *qualifiers = rule.split("/")
    return heading in ("*", code[0]) and set(qualifiers) <= set(code[1:])
