"""A PACS that speaks DIMSE: C-ECHO and C-STORE, and Study Root C-FIND, C-GET and C-MOVE."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO

from pydicom import dcmread
from pydicom import uid as uids
from pydicom.dataset import Dataset
from pynetdicom import StoragePresentationContexts, build_context
from pynetdicom.association import Association
from pynetdicom.presentation import PresentationContext
from pynetdicom.status import code_to_category

from hrgr_core.errors import HrgrError
from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.interop.dicom.instances import is_image_class, make_dataset
from hrgr_core.interop.network import transport
from hrgr_core.interop.network.archive import (
    DOCUMENT_CLASSES,
    DUPLICATE_INSTANCE,
    Archive,
    Keys,
    Retriever,
    SeriesMatch,
)
from hrgr_core.interop.network.association import (
    TRANSFER_SYNTAXES,
    UNCOMPRESSED_SYNTAXES,
    VERIFICATION,
    open_association,
    status_code,
)
from hrgr_core.interop.network.nodes import CharacterSet, LocalNode, RemoteNode, RetrieveMethod
from hrgr_core.interop.network.queries import StoreHandler
from hrgr_core.interop.network.transport import RefusedError, RemoteNodeError, unreadable_answer
from hrgr_core.translation import Message, mark, tr

_STUDY_ROOT_FIND = "1.2.840.10008.5.1.4.1.2.2.1"
_PENDING = (0xFF00, 0xFF01)
_CHARACTER_SETS = {
    CharacterSet.UTF8: "ISO_IR 192",
    CharacterSet.GB18030: "GB18030",
    CharacterSet.LATIN1: "ISO_IR 100",
}

_STUDY_ROOT_RETRIEVE = {
    RetrieveMethod.GET: "1.2.840.10008.5.1.4.1.2.2.3",
    RetrieveMethod.MOVE: "1.2.840.10008.5.1.4.1.2.2.2",
}
_UNKNOWN_DESTINATION = 0xA801
_MAX_CONTEXTS = 126  # An association has 128, and two go to C-FIND and C-GET.

_RADIOGRAPH_CLASSES = (
    uids.ComputedRadiographyImageStorage,
    uids.DigitalXRayImageStorageForPresentation,
    uids.DigitalXRayImageStorageForProcessing,
    uids.SecondaryCaptureImageStorage,
)


class DimseArchive(Archive):
    """A PACS at a host and port, with an AE title."""

    def verify(self) -> None:
        node = self._node
        with open_association(self._local, node, [VERIFICATION], self._cancellation) as association:
            if code := status_code(node, association.send_c_echo()):
                raise RemoteNodeError(
                    Message("{} answered with the status {}.", (node.name, f"{code:04X}"))
                )

    def store(self, content: bytes) -> None:
        dataset = dcmread(BytesIO(content))
        with open_association(
            self._local, self._node, [dataset.SOPClassUID], self._cancellation
        ) as association:
            code = status_code(self._node, association.send_c_store(dataset))
        if code_to_category(code) not in ("Success", "Warning") and code != DUPLICATE_INSTANCE:
            raise self._not_stored(code)

    @contextmanager
    def retrieving(self, store: StoreHandler) -> Iterator[Retriever]:
        """Open an association for retrieval.

        With C-GET the instances go to `store`, and with C-MOVE to this station's storage SCP.
        """
        local, pacs = self._local, self._node
        if pacs.retrieval is RetrieveMethod.MOVE and not local.receives:
            problem = tr("{} sends studies to this station's receiver, which is switched off.")
            raise HrgrError(problem.format(pacs.name))
        sop_classes = [_STUDY_ROOT_FIND, _STUDY_ROOT_RETRIEVE[pacs.retrieval]]
        incoming = _storage_contexts() if pacs.retrieval is RetrieveMethod.GET else []
        with open_association(
            local, pacs, sop_classes, self._cancellation, incoming=incoming, store=store
        ) as association:
            # An old study may have to come from a slower archive first.
            association.dimse_timeout = 4 * transport.RESPONSE_SECONDS
            yield _RetrieveScu(association, local, pacs)

    def _find(self, requests: list[Keys], encoding: str | None) -> Generator[Attributes]:
        """Yield the matches. Closing this early aborts, since many a PACS ignores C-CANCEL."""
        pacs, (typed, *other_cases) = self._node, requests
        identifiers = [_identifier(pacs, "STUDY", **typed)]
        for keys in other_cases:
            with suppress(HrgrError):  # The capital of ÿ is not in Latin-1.
                identifiers.append(_identifier(pacs, "STUDY", **keys))
        with open_association(
            self._local, pacs, [_STUDY_ROOT_FIND], self._cancellation
        ) as association:
            for identifier in identifiers:
                for match in _c_find(association, pacs, identifier):
                    yield Attributes(match, encoding)


class _RetrieveScu(Retriever):
    """An open association over which series are listed and retrieved."""

    def __init__(self, association: Association, local: LocalNode, pacs: RemoteNode) -> None:
        self._association = association
        self._local = local
        self._pacs = pacs

    def retrieve(self, series: SeriesMatch) -> None:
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

    def _find_series(self, study_uid: str) -> list[Attributes]:
        return self._find("SERIES", StudyInstanceUID=study_uid, SeriesInstanceUID="", Modality="")

    def _find_instances(self, study_uid: str, series_uid: str) -> list[Attributes]:
        keys = {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid}
        return self._find("IMAGE", **keys, SOPInstanceUID="", SOPClassUID="")

    def _find(self, level: str, **keys: str) -> list[Attributes]:
        request = _identifier(self._pacs, level, **keys)
        return [Attributes(each, None) for each in _c_find(self._association, self._pacs, request)]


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
            raise unreadable_answer(pacs)


def _storage_contexts() -> list[PresentationContext]:
    """Return the presentation contexts in which a C-GET may deliver.

    A context is accepted with one transfer syntax. Radiographs get a context for each syntax, and
    so arrive as they are stored.
    """
    contexts = [
        build_context(kind, syntax) for kind in _RADIOGRAPH_CLASSES for syntax in TRANSFER_SYNTAXES
    ]
    contexts += [build_context(kind, list(UNCOMPRESSED_SYNTAXES)) for kind in DOCUMENT_CLASSES]
    for common in StoragePresentationContexts:
        kind = str(common.abstract_syntax)
        if is_image_class(kind) and kind not in _RADIOGRAPH_CLASSES:
            contexts.append(build_context(kind, list(TRANSFER_SYNTAXES)))
    return contexts[:_MAX_CONTEXTS]
