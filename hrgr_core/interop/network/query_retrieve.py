"""The Query/Retrieve service as an SCU: C-FIND, C-GET and C-MOVE in the Study Root model.

A study is retrieved a series at a time, so that one failure costs no other series.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pydicom import uid as uids
from pydicom.dataset import Dataset
from pynetdicom import StoragePresentationContexts, build_context
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.interop.dicom.instances import is_image_class, make_dataset
from hrgr_core.interop.dicom.structured_report import SR_CLASSES
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.association import (
    TRANSFER_SYNTAXES,
    UNCOMPRESSED_SYNTAXES,
    open_association,
    status_code,
)
from hrgr_core.interop.network.dimse import (
    RADIOGRAPH_MODALITIES,
    QueryResult,
    StoreHandler,
    StudyMatch,
    StudyQuery,
)
from hrgr_core.interop.network.nodes import CharacterSet, LocalNode, RemoteNode, RetrieveMethod
from hrgr_core.interop.network.transport import Cancellation, RefusedError, RemoteNodeError
from hrgr_core.translation import Message, mark, tr

_STUDY_ROOT_FIND = "1.2.840.10008.5.1.4.1.2.2.1"
_RETURN_KEYS = (
    "PatientBirthDate",
    "PatientSex",
    "StudyTime",
    "StudyDescription",
    "ModalitiesInStudy",
)
_PENDING = (0xFF00, 0xFF01)
MAX_MATCHES = 500
_CHARACTER_SETS = {
    CharacterSet.UTF8: "ISO_IR 192",
    CharacterSet.GB18030: "GB18030",
    CharacterSet.LATIN1: "ISO_IR 100",
}

_STUDY_ROOT_RETRIEVE = {
    RetrieveMethod.GET: "1.2.840.10008.5.1.4.1.2.2.3",
    RetrieveMethod.MOVE: "1.2.840.10008.5.1.4.1.2.2.2",
}
_NEITHER_IMAGE_NOR_REPORT = {"PR", "DOC", "REG", "SEG", "FID", "RWV", "AU", "ECG", "PLAN"}
_UNKNOWN_DESTINATION = 0xA801
_MAX_CONTEXTS = 126  # An association has 128, and two go to C-FIND and C-GET.

_RADIOGRAPH_CLASSES = (
    uids.ComputedRadiographyImageStorage,
    uids.DigitalXRayImageStorageForPresentation,
    uids.DigitalXRayImageStorageForProcessing,
    uids.SecondaryCaptureImageStorage,
)
# Besides images, the app imports reports, and the key object notes that may reject an image.
_DOCUMENT_CLASSES = (*SR_CLASSES, uids.KeyObjectSelectionDocumentStorage)


def find_studies(
    local: LocalNode,
    pacs: RemoteNode,
    query: StudyQuery,
    cancellation: Cancellation,
    fallback_encoding: str | None = None,
) -> QueryResult:
    """Query a PACS for studies, and return at most `MAX_MATCHES` of them."""
    found: dict[tuple[str, str], StudyMatch] = {}

    def keep(study: StudyMatch) -> bool:
        # Filter here, since not every PACS matches on a list of modalities.
        if study.uid and (study.may_hold_radiographs or not query.radiographs_only):
            found.setdefault((study.uid, study.patient_id), study)
        return len(found) > MAX_MATCHES

    for_each_match(local, pacs, query, cancellation, keep, fallback_encoding)
    newest = sorted(found.values(), key=lambda study: study.moment, reverse=True)
    return QueryResult(tuple(newest[:MAX_MATCHES]), is_cut_short=len(found) > MAX_MATCHES)


def for_each_match(
    local: LocalNode,
    pacs: RemoteNode,
    query: StudyQuery,
    cancellation: Cancellation,
    on_match: Callable[[StudyMatch], bool | None],
    fallback_encoding: str | None = None,
) -> None:
    """Pass on each match as it arrives, until there are no more or `on_match` returns true."""
    typed, *other_cases = query.name_patterns
    keys = {
        **dict.fromkeys(_RETURN_KEYS, ""),
        "PatientID": query.patient_id,
        "IssuerOfPatientID": query.issuer,
        "AccessionNumber": query.accession,
        "StudyInstanceUID": query.uid,
        "StudyDate": query.date_range,
    }
    requests = [_identifier(pacs, "STUDY", PatientName=typed, **keys)]
    for pattern in other_cases:
        with suppress(HrgrError):  # The capital of ÿ is not in Latin-1.
            requests.append(_identifier(pacs, "STUDY", PatientName=pattern, **keys))
    with open_association(local, pacs, [_STUDY_ROOT_FIND], cancellation) as association:
        for request in requests:
            for match in _c_find(association, pacs, request):
                if on_match(_study_match(match, fallback_encoding)):
                    association.abort()  # Many a PACS ignores C-CANCEL.
                    return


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


class RetrieveScu:
    """An open association over which series are listed and retrieved."""

    def __init__(self, association: Association, local: LocalNode, pacs: RemoteNode) -> None:
        self._association = association
        self._local = local
        self._pacs = pacs

    def series_of(self, study_uid: str) -> list[SeriesMatch]:
        """Return the study's series that hold something to import: images first, then documents."""
        found = []
        for each in self._find(
            "SERIES", StudyInstanceUID=study_uid, SeriesInstanceUID="", Modality=""
        ):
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

    def retrieve(self, series: SeriesMatch) -> None:
        """Retrieve a series, and raise RefusedError unless the PACS delivers all of it."""
        pacs, title, sop_class = (
            self._pacs,
            self._local.ae_title,
            _STUDY_ROOT_RETRIEVE[self._pacs.retrieval],
        )
        keys = _identifier(
            pacs, "SERIES", StudyInstanceUID=series.study_uid, SeriesInstanceUID=series.uid
        )
        if pacs.retrieval is RetrieveMethod.GET:
            responses = self._association.send_c_get(keys, sop_class)
        else:
            responses = self._association.send_c_move(keys, title, sop_class)
        code = failed = 0
        for status, _ in responses:
            code, failed = status_code(pacs, status), status.get("NumberOfFailedSuboperations")
        if code == _UNKNOWN_DESTINATION:
            problem = tr("{} does not know where {} is; its administrator must add this station.")
            raise RefusedError(problem.format(pacs.name, title))
        if code or failed:
            problem = tr("{} did not deliver the whole study (status {:04X}).")
            raise RefusedError(problem.format(pacs.name, code))

    def _classes_by_instance(self, study_uid: str, series_uid: str) -> dict[str, str]:
        keys = {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid}
        try:
            listed = self._find("IMAGE", **keys, SOPInstanceUID="", SOPClassUID="")
        except RefusedError:  # It may still deliver what it will not list.
            return {}
        return {each.text("SOPInstanceUID"): each.text("SOPClassUID") for each in listed}

    def _find(self, level: str, **keys: str) -> list[Attributes]:
        request = _identifier(self._pacs, level, **keys)
        return [Attributes(each, None) for each in _c_find(self._association, self._pacs, request)]


@contextmanager
def open_retrieve_scu(
    local: LocalNode, pacs: RemoteNode, store: StoreHandler, cancellation: Cancellation
) -> Iterator[RetrieveScu]:
    """Open an association for retrieval.

    With C-GET the instances go to `store`, and with C-MOVE to this station's storage SCP.
    """
    sop_classes = [_STUDY_ROOT_FIND, _STUDY_ROOT_RETRIEVE[pacs.retrieval]]
    incoming = _storage_contexts() if pacs.retrieval is RetrieveMethod.GET else []
    with open_association(
        local, pacs, sop_classes, cancellation, incoming=incoming, store=store
    ) as association:
        # An old study may have to come from a slower archive first.
        association.dimse_timeout = 4 * transport.RESPONSE_SECONDS
        yield RetrieveScu(association, local, pacs)


def _identifier(pacs: RemoteNode, level: str, **keys: str) -> Dataset:
    """Build the identifier of a request. An empty key asks for its value."""
    dataset, text = Dataset(), "".join(keys.values())
    try:
        text.encode(pacs.query_characters)
    except UnicodeEncodeError:  # pydicom would write "?", which matches any character.
        problem = mark("The search has characters that {} is not set up to be asked in.")
        raise HrgrError(Message(problem, (pacs.name,))) from None
    if not text.isascii() or level == "STUDY":
        # Some PACS answer in the character set of the request.
        dataset.SpecificCharacterSet = _CHARACTER_SETS[pacs.query_characters]
    dataset.update(make_dataset(QueryRetrieveLevel=level, **keys))
    return dataset


def _c_find(association: Association, pacs: RemoteNode, request: Dataset) -> Iterator[Dataset]:
    for status, match in association.send_c_find(request, _STUDY_ROOT_FIND):
        code = status_code(pacs, status)
        if code not in (0, *_PENDING):
            raise RefusedError(
                Message("{} refused the search (status {}).", (pacs.name, f"{code:04X}"))
            )
        if match is not None:
            yield match
        elif code:  # If it were skipped, the PACS would seem to have no such study.
            raise RemoteNodeError(Message("{} gave an answer that cannot be read.", (pacs.name,)))


def _study_match(match: Dataset, fallback_encoding: str | None) -> StudyMatch:
    fields = Attributes(match, fallback_encoding)
    modalities = fields.text("ModalitiesInStudy").upper().split("\\")
    return StudyMatch(
        uid=fields.text("StudyInstanceUID"),
        patient_id=fields.text("PatientID"),
        issuer=fields.text("IssuerOfPatientID") if "IssuerOfPatientID" in match else None,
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
    return not sop_class or is_image_class(sop_class) or sop_class in _DOCUMENT_CLASSES


def _storage_contexts() -> list[PresentationContext]:
    """Return the presentation contexts in which a C-GET may deliver.

    A context is accepted with one transfer syntax. Radiographs get a context for each syntax, and
    so arrive as they are stored.
    """
    contexts = [
        build_context(kind, syntax) for kind in _RADIOGRAPH_CLASSES for syntax in TRANSFER_SYNTAXES
    ]
    contexts += [build_context(kind, list(UNCOMPRESSED_SYNTAXES)) for kind in _DOCUMENT_CLASSES]
    for common in StoragePresentationContexts:
        kind = str(common.abstract_syntax)
        if is_image_class(kind) and kind not in _RADIOGRAPH_CLASSES:
            contexts.append(build_context(kind, list(TRANSFER_SYNTAXES)))
    return contexts[:_MAX_CONTEXTS]
