"""A PACS as the rest of the app sees it, whether it speaks DIMSE or DICOMweb.

What to ask, and what to believe of the answers, is decided here. A subclass only carries requests.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace

from pydicom.uid import KeyObjectSelectionDocumentStorage

from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.interop.dicom.instances import is_image_class
from hrgr_core.interop.dicom.structured_report import SR_CLASSES
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.interop.network.queries import (
    RADIOGRAPH_MODALITIES,
    QueryResult,
    StoreHandler,
    StudyMatch,
    StudyQuery,
)
from hrgr_core.interop.network.transport import Cancellation, RefusedError, RemoteNodeError
from hrgr_core.translation import Message

MAX_MATCHES = 500
DOCUMENT_CLASSES = (*SR_CLASSES, KeyObjectSelectionDocumentStorage)
"""What the app imports besides images: reports, and the notes that may reject an image."""
DUPLICATE_INSTANCE = 0x0111
"""The status of a PACS that already has an instance, because its earlier answer was lost."""

_RETURN_KEYS = (
    "PatientBirthDate",
    "PatientSex",
    "StudyTime",
    "StudyDescription",
    "ModalitiesInStudy",
)
_NEITHER_IMAGE_NOR_REPORT = {"PR", "DOC", "REG", "SEG", "FID", "RWV", "AU", "ECG", "PLAN"}
# These say "out of resources" or "processing failure", as a PACS with a full disk often does.
_TRANSIENT_FAILURES = (*range(0xA700, 0xA800), 0x0110, 0x0213)

Keys = dict[str, str]
"""The keys of one request, by keyword. An empty key asks for its value."""


class CutShortError(RemoteNodeError):
    """Raised when a PACS has more matches than it will give."""


@dataclass(frozen=True)
class SeriesMatch:
    """One series of a study in the PACS."""

    study_uid: str
    uid: str
    modality: str
    radiographs: tuple[str, ...]
    """The SOP Instance UIDs of its radiographs, if the PACS lists them."""

    @property
    def has_images(self) -> bool:
        return self.modality not in ("SR", "KO")


class Retriever(ABC):
    """Lists a study's series, and retrieves each by itself, so that one failure costs no other."""

    @abstractmethod
    def retrieve(self, series: SeriesMatch) -> None:
        """Retrieve a series, and raise RefusedError unless the PACS delivers all of it."""

    @abstractmethod
    def _find_series(self, study_uid: str) -> Iterable[Attributes]:
        """Return the UID and the modality of each series."""

    @abstractmethod
    def _find_instances(self, study_uid: str, series_uid: str) -> Iterable[Attributes]:
        """Return the UID and the SOP class of each instance."""

    def series_of(self, study_uid: str) -> list[SeriesMatch]:
        """Return the study's series that hold something to import: images first, then documents."""
        found = []
        for each in _within(list(self._find_series(study_uid)), "StudyInstanceUID", study_uid):
            uid, modality = each.text("SeriesInstanceUID"), each.text("Modality").upper()
            if not uid or modality in _NEITHER_IMAGE_NOR_REPORT:
                continue
            classes = self._classes_by_instance(study_uid, uid)
            if classes and not any(map(_is_imported, classes.values())):
                continue
            radiographs = [name for name, kind in classes.items() if name and _is_imported(kind)]
            is_radiograph = modality in RADIOGRAPH_MODALITIES
            found.append(
                SeriesMatch(study_uid, uid, modality, tuple(radiographs) if is_radiograph else ())
            )
        return sorted(found, key=lambda series: not series.has_images)

    def _classes_by_instance(self, study_uid: str, series_uid: str) -> dict[str, str]:
        try:
            listed = list(self._find_instances(study_uid, series_uid))
        except RefusedError:  # It may still deliver what it will not list.
            return {}
        own = _within(listed, "SeriesInstanceUID", series_uid)
        return {each.text("SOPInstanceUID"): each.text("SOPClassUID") for each in own}


class Archive(ABC):
    """A PACS that is searched, retrieved from and stored to. Each call connects anew."""

    def __init__(self, local: LocalNode, node: RemoteNode, cancellation: Cancellation) -> None:
        self._local = local
        self._node = node
        self._cancellation = cancellation

    @abstractmethod
    def verify(self) -> None:
        """Raise unless the PACS answers. Nothing about any patient is sent."""

    @abstractmethod
    def store(self, content: bytes) -> None:
        """Send a DICOM file, and raise unless the PACS has stored it."""

    @abstractmethod
    def retrieving(self, store: StoreHandler) -> AbstractContextManager[Retriever]:
        """Begin a retrieval, whose instances go to `store`."""

    @abstractmethod
    def _find(self, requests: list[Keys], encoding: str | None) -> Generator[Attributes]:
        """Yield the studies that the PACS returns for each request in turn.

        The first is as the user typed it, and the others have the name in other cases.
        """

    def find_studies(self, query: StudyQuery, fallback_encoding: str | None = None) -> QueryResult:
        """Return the studies that match a query, but at most `MAX_MATCHES` of them."""
        found: dict[tuple[str, str], StudyMatch] = {}

        def keep(study: StudyMatch) -> bool:
            # Filter here, since not every PACS matches on a list of modalities.
            if study.uid and (study.may_hold_radiographs or not query.radiographs_only):
                found.setdefault((study.uid, study.patient_id), study)
            return len(found) > MAX_MATCHES

        try:
            self.for_each_match(query, keep, fallback_encoding)
            is_cut_short = len(found) > MAX_MATCHES
        except CutShortError:
            is_cut_short = True
        newest = sorted(found.values(), key=lambda study: study.moment, reverse=True)
        if any(study.issuer for study in newest):  # It reports issuers, so the others have none.
            newest = [replace(study, issuer=study.issuer or "") for study in newest]
        return QueryResult(tuple(newest[:MAX_MATCHES]), is_cut_short)

    def for_each_match(
        self,
        query: StudyQuery,
        on_match: Callable[[StudyMatch], bool | None],
        fallback_encoding: str | None = None,
    ) -> None:
        """Pass on each match as it arrives, until there are no more or `on_match` returns true.

        Nothing is left out here. A PACS may rightly match on what it does not return, such as a
        former ID or another spelling, so a caller that acts on a match checks whose it is.
        """
        keys = {
            **dict.fromkeys(_RETURN_KEYS, ""),
            "PatientID": query.patient_id,
            "IssuerOfPatientID": query.issuer,
            "AccessionNumber": query.accession,
            "StudyInstanceUID": query.uid,
            "StudyDate": query.date_range,
        }
        requests = [keys | {"PatientName": pattern} for pattern in query.name_patterns]
        with closing(self._find(requests, fallback_encoding)) as answers:
            for match in answers:
                if on_match(_study_match(match)):
                    return

    def _not_stored(self, status: int) -> RemoteNodeError:
        """Return the error for a failure's DICOM status, which is the same over either protocol."""
        failure = RemoteNodeError if status in _TRANSIENT_FAILURES else RefusedError
        return failure(
            Message("{} did not store the report (status {}).", (self._node.name, f"{status:04X}"))
        )


def _within(matches: list[Attributes], keyword: str, uid: str) -> list[Attributes]:
    """Return the matches, except those which say that they belong to another study or series."""
    return [each for each in matches if each.text(keyword) in (uid, "")]


def _study_match(fields: Attributes) -> StudyMatch:
    modalities = fields.text("ModalitiesInStudy").upper().split("\\")
    return StudyMatch(
        uid=fields.text("StudyInstanceUID"),
        patient_id=fields.text("PatientID"),
        issuer=fields.text("IssuerOfPatientID") if "IssuerOfPatientID" in fields else None,
        name=display_name(fields.text("PatientName")),
        birth_date=fields.day("PatientBirthDate"),
        sex=fields.text("PatientSex"),
        accession=fields.text("AccessionNumber"),
        performed_on=fields.day("StudyDate"),
        performed_at=fields.time_of_day("StudyTime"),
        description=fields.text("StudyDescription"),
        modalities=tuple(filter(None, map(str.strip, modalities))),
    )


def _is_imported(sop_class: str) -> bool:
    """Return whether the app imports this SOP class. One that the PACS does not name is tried."""
    return not sop_class or is_image_class(sop_class) or sop_class in DOCUMENT_CLASSES
