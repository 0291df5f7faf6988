"""C-FIND, in the Study Root model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pydicom.config import IGNORE
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import DataElement
from pydicom.dataset import Dataset
from pynetdicom import StoragePresentationContexts, build_context
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.attributes import Attributes, display_name
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.association import (
    DOCUMENT_CLASSES,
    RADIOGRAPH_CLASSES,
    TRANSFER_SYNTAXES,
    UNCOMPRESSED_SYNTAXES,
    StoreHandler,
    is_image_class,
    open_association,
    status_code,
)
from hrgr_core.interop.network.dimse import (
    RADIOGRAPH_MODALITIES,
    QueryResult,
    StudyMatch,
    StudyQuery,
)
from hrgr_core.interop.network.nodes import CharacterSet, LocalNode, RemoteNode, RetrieveMethod
from hrgr_core.interop.network.transport import Cancellation, RefusedError, RemoteNodeError
from hrgr_core.translation import tr

# MERGED finding: C-FIND, in the Study Root model.
FIND = "1.2.840.10008.5.1.4.1.2.2.1"
_PENDING = (0xFF00, 0xFF01)
MAX_MATCHES = 500
_CHARACTER_SETS = {
    CharacterSet.UTF8: "ISO_IR 192",
    CharacterSet.GB18030: "GB18030",
    CharacterSet.LATIN1: "ISO_IR 100",
}


def find_studies(
    station: LocalNode,
    peer: RemoteNode,
    search: StudyQuery,
    cancellation: Cancellation,
    fallback_encoding: str | None = None,
) -> QueryResult:
    found: dict[tuple[str, str], StudyMatch] = {}

    def keep(study: StudyMatch) -> bool:
        # Sifted here, since not every PACS matches on a list of modalities.
        if study.uid and (study.may_hold_films or not search.films_only):
            found.setdefault((study.uid, study.patient_id), study)
        return len(found) > MAX_MATCHES

    for_each_match(station, peer, search, cancellation, keep, fallback_encoding)
    newest = sorted(found.values(), key=lambda study: study.moment, reverse=True)
    return QueryResult(tuple(newest[:MAX_MATCHES]), is_cut_short=len(found) > MAX_MATCHES)


def for_each_match(
    station: LocalNode,
    peer: RemoteNode,
    search: StudyQuery,
    cancellation: Cancellation,
    on_found: Callable[[StudyMatch], bool | None],
    fallback_encoding: str | None = None,
) -> None:
    """Hand over each answer as it comes, until there are no more or `on_found` returns true."""
    typed, *other_cases = search.name_patterns
    questions = [_question(peer, search, typed)]
    for pattern in other_cases:
        with suppress(HrgrError):  # The capital of ÿ is not in Latin-1.
            questions.append(_question(peer, search, pattern))
    with open_association(station, peer, [FIND], cancellation) as association:
        for question in questions:
            for answer in answers(association, peer, question):
                if on_found(_study(answer, fallback_encoding)):
                    association.abort()  # Many a PACS ignores C-CANCEL.
                    return


def _question(peer: RemoteNode, search: StudyQuery, name_pattern: str) -> Dataset:
    return identifier(
        peer,
        "STUDY",
        PatientName=name_pattern,
        PatientID=search.patient_id,
        IssuerOfPatientID=search.issuer,
        AccessionNumber=search.accession,
        StudyInstanceUID=search.uid,
        StudyDate=search.date_range,
        PatientBirthDate="",
        PatientSex="",
        StudyTime="",
        StudyDescription="",
        ModalitiesInStudy="",
    )


def identifier(peer: RemoteNode, level: str, **keys: str) -> Dataset:
    """An empty key asks for its value."""
    dataset, text = Dataset(), "".join(keys.values())
    try:
        text.encode(peer.query_characters)
    except UnicodeEncodeError:  # pydicom would write "?", which matches any character.
        words = tr("The search has characters that {} is not set up to be asked in.")
        raise HrgrError(words.format(peer.name)) from None
    if not text.isascii() or level == "STUDY":
        # Some answer in the character set of the question.
        dataset.SpecificCharacterSet = _CHARACTER_SETS[peer.query_characters]
    for keyword, value in {"QueryRetrieveLevel": level, **keys}.items():
        dataset.add(DataElement(keyword, dictionary_VR(keyword), value, validation_mode=IGNORE))
    return dataset


def answers(association: Association, peer: RemoteNode, question: Dataset) -> Iterator[Dataset]:
    for status, answer in association.send_c_find(question, FIND):
        code = status_code(peer, status)
        if code not in (0, *_PENDING):
            raise RefusedError(tr("{} refused the search (status {:04X}).").format(peer.name, code))
        if answer is not None:
            yield answer
        elif code:  # Passed over, it would look as if the PACS had no such study.
            raise RemoteNodeError(tr("{} gave an answer that cannot be read.").format(peer.name))


def _study(answer: Dataset, fallback_encoding: str | None) -> StudyMatch:
    fields = Attributes(answer, fallback_encoding)
    modalities = fields.text("ModalitiesInStudy").upper().split("\\")
    return StudyMatch(
        uid=fields.text("StudyInstanceUID"),
        patient_id=fields.text("PatientID"),
        issuer=fields.text("IssuerOfPatientID") if "IssuerOfPatientID" in answer else None,
        name=display_name(fields.text("PatientName")),
        birth_date=fields.day("PatientBirthDate"),
        sex=fields.text("PatientSex"),
        accession=fields.text("AccessionNumber"),
        performed_on=fields.day("StudyDate"),
        performed_at=fields.time_of_day("StudyTime"),
        description=fields.text("StudyDescription"),
        modalities=tuple(filter(None, map(str.strip, modalities))),
    )


# MERGED retrieving: C-GET and C-MOVE of a study, a series at a time, so that one failure costs no other series.
_SERVICES = {
    RetrieveMethod.GET: "1.2.840.10008.5.1.4.1.2.2.3",
    RetrieveMethod.MOVE: "1.2.840.10008.5.1.4.1.2.2.2",
}
_NEITHER_IMAGE_NOR_REPORT = {"PR", "DOC", "REG", "SEG", "FID", "RWV", "AU", "ECG", "PLAN"}
_UNKNOWN_DESTINATION = 0xA801
_MOST_CONTEXTS = 126  # Of an association's 128, two are for asking.


@dataclass(frozen=True)
class SeriesMatch:
    study_uid: str
    uid: str
    modality: str
    films: tuple[str, ...]
    """The SOP Instance UIDs of its radiographs, if the PACS lists them."""

    @property
    def has_images(self) -> bool:
        return self.modality not in ("SR", "KO")


class RetrieveScu:
    def __init__(self, association: Association, station: LocalNode, peer: RemoteNode) -> None:
        self._association = association
        self._station = station
        self._peer = peer

    def series_of(self, study_uid: str) -> list[SeriesMatch]:
        """Those that hold something that the app reads: images first, then documents."""
        found = []
        for each in self._ask(
            "SERIES", StudyInstanceUID=study_uid, SeriesInstanceUID="", Modality=""
        ):
            uid, modality = each.text("SeriesInstanceUID"), each.text("Modality").upper()
            if not uid or modality in _NEITHER_IMAGE_NOR_REPORT:
                continue
            classes = self._classes_by_instance(study_uid, uid)
            if classes and not any(map(_is_read, classes.values())):
                continue
            films = [name for name, kind in classes.items() if name and _is_read(kind)]
            is_film = modality in RADIOGRAPH_MODALITIES
            found.append(SeriesMatch(study_uid, uid, modality, tuple(films) if is_film else ()))
        return sorted(found, key=lambda series: not series.has_images)

    def retrieve(self, series: SeriesMatch) -> None:
        """Raises RefusedError unless the PACS has delivered all of it."""
        peer, title, service = self._peer, self._station.ae_title, _SERVICES[self._peer.retrieval]
        keys = identifier(
            peer, "SERIES", StudyInstanceUID=series.study_uid, SeriesInstanceUID=series.uid
        )
        if peer.retrieval is RetrieveMethod.GET:
            replies = self._association.send_c_get(keys, service)
        else:
            replies = self._association.send_c_move(keys, title, service)
        code = failed = 0
        for status, _ in replies:
            code, failed = status_code(peer, status), status.get("NumberOfFailedSuboperations")
        if code == _UNKNOWN_DESTINATION:
            words = tr("{} does not know where {} is; its administrator must add this station.")
            raise RefusedError(words.format(peer.name, title))
        if code or failed:
            words = tr("{} did not deliver the whole study (status {:04X}).")
            raise RefusedError(words.format(peer.name, code))

    def _classes_by_instance(self, study_uid: str, series_uid: str) -> dict[str, str]:
        keys = {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid}
        try:
            listed = self._ask("IMAGE", **keys, SOPInstanceUID="", SOPClassUID="")
        except RefusedError:  # It may still deliver what it will not list.
            return {}
        return {each.text("SOPInstanceUID"): each.text("SOPClassUID") for each in listed}

    def _ask(self, level: str, **keys: str) -> list[Attributes]:
        question = identifier(self._peer, level, **keys)
        return [Attributes(each, None) for each in answers(self._association, self._peer, question)]


@contextmanager
def open_retrieve_scu(
    station: LocalNode, peer: RemoteNode, store: StoreHandler, cancellation: Cancellation
) -> Iterator[RetrieveScu]:
    """By C-MOVE, objects go to the station's receiver and not to `store`."""
    services = [FIND, _SERVICES[peer.retrieval]]
    incoming = _incoming() if peer.retrieval is RetrieveMethod.GET else []
    with open_association(
        station, peer, services, cancellation, incoming=incoming, store=store
    ) as association:
        # An old study may have to come from a slower archive first.
        association.dimse_timeout = 4 * transport.RESPONSE_SECONDS
        yield RetrieveScu(association, station, peer)


def _is_read(sop_class: str) -> bool:
    """A PACS need not name the class."""
    return not sop_class or is_image_class(sop_class) or sop_class in DOCUMENT_CLASSES


def _incoming() -> list[PresentationContext]:
    """A context takes one syntax. Films get one for each, and so arrive as they are stored."""
    contexts = [
        build_context(kind, syntax) for kind in RADIOGRAPH_CLASSES for syntax in TRANSFER_SYNTAXES
    ]
    contexts += [build_context(kind, list(UNCOMPRESSED_SYNTAXES)) for kind in DOCUMENT_CLASSES]
    for common in StoragePresentationContexts:
        kind = str(common.abstract_syntax)
        if is_image_class(kind) and kind not in RADIOGRAPH_CLASSES:
            contexts.append(build_context(kind, list(TRANSFER_SYNTAXES)))
    return contexts[:_MOST_CONTEXTS]
