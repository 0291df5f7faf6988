"""C-GET and C-MOVE of a study, a series at a time, so that one failure costs no other series."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pynetdicom import StoragePresentationContexts, build_context
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext

from hrgr_core.imaging.dicom.fields import Fields
from hrgr_core.interop.network import connecting
from hrgr_core.interop.network.calling import associated, status_code
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import RefusedError
from hrgr_core.interop.network.finding import FIND, answers, identifier
from hrgr_core.interop.network.peers import Peer, Retrieval, Station
from hrgr_core.interop.network.search import FILM_MODALITIES
from hrgr_core.interop.network.storage import (
    DOCUMENT_CLASSES,
    FILM_CLASSES,
    PLAIN,
    TRANSFER_SYNTAXES,
    Store,
    is_image_class,
)
from hrgr_core.translation import tr

_SERVICES = {
    Retrieval.GET: "1.2.840.10008.5.1.4.1.2.2.3",
    Retrieval.MOVE: "1.2.840.10008.5.1.4.1.2.2.2",
}
_NEITHER_IMAGE_NOR_REPORT = {"PR", "DOC", "REG", "SEG", "FID", "RWV", "AU", "ECG", "PLAN"}
_UNKNOWN_DESTINATION = 0xA801
_MOST_CONTEXTS = 126  # Of an association's 128, two are for asking.


@dataclass(frozen=True)
class Series:
    study_uid: str
    uid: str
    modality: str
    films: tuple[str, ...]
    """The SOP Instance UIDs of its radiographs, if the PACS lists them."""

    @property
    def has_images(self) -> bool:
        return self.modality not in ("SR", "KO")


class Retriever:
    def __init__(self, association: Association, station: Station, peer: Peer) -> None:
        self._association = association
        self._station = station
        self._peer = peer

    def series_of(self, study_uid: str) -> list[Series]:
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
            is_film = modality in FILM_MODALITIES
            found.append(Series(study_uid, uid, modality, tuple(films) if is_film else ()))
        return sorted(found, key=lambda series: not series.has_images)

    def retrieve(self, series: Series) -> None:
        """Raises RefusedError unless the PACS has delivered all of it."""
        peer, title, service = self._peer, self._station.ae_title, _SERVICES[self._peer.retrieval]
        keys = identifier(
            peer, "SERIES", StudyInstanceUID=series.study_uid, SeriesInstanceUID=series.uid
        )
        if peer.retrieval is Retrieval.GET:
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

    def _ask(self, level: str, **keys: str) -> list[Fields]:
        question = identifier(self._peer, level, **keys)
        return [Fields(each, None) for each in answers(self._association, self._peer, question)]


@contextmanager
def retriever(
    station: Station, peer: Peer, store: Store, cancellation: Cancellation
) -> Iterator[Retriever]:
    """By C-MOVE, objects go to the station's receiver and not to `store`."""
    services = [FIND, _SERVICES[peer.retrieval]]
    incoming = _incoming() if peer.retrieval is Retrieval.GET else []
    with associated(
        station, peer, services, cancellation, incoming=incoming, store=store
    ) as association:
        # An old study may have to come from a slower archive first.
        association.dimse_timeout = 4 * connecting.ANSWER_SECONDS
        yield Retriever(association, station, peer)


def _is_read(sop_class: str) -> bool:
    """A PACS need not name the class."""
    return not sop_class or is_image_class(sop_class) or sop_class in DOCUMENT_CLASSES


def _incoming() -> list[PresentationContext]:
    """A context takes one syntax. Films get one for each, and so arrive as they are stored."""
    contexts = [
        build_context(kind, syntax) for kind in FILM_CLASSES for syntax in TRANSFER_SYNTAXES
    ]
    contexts += [build_context(kind, list(PLAIN)) for kind in DOCUMENT_CLASSES]
    for common in StoragePresentationContexts:
        kind = str(common.abstract_syntax)
        if is_image_class(kind) and kind not in FILM_CLASSES:
            contexts.append(build_context(kind, list(TRANSFER_SYNTAXES)))
    return contexts[:_MOST_CONTEXTS]
