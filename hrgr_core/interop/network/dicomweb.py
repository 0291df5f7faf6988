"""A PACS that speaks DICOMweb: search (QIDO-RS), retrieve (WADO-RS) and store (STOW-RS), PS3.18."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from fnmatch import fnmatchcase
from functools import partial
from http import HTTPStatus
from io import BytesIO
from typing import Any
from urllib.parse import quote

import msgspec
from pydicom import dcmread
from pydicom.datadict import dictionary_VR
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import Tag
from requests import HTTPError

from hrgr_core.imaging.dicom.attributes import Attributes
from hrgr_core.interop.dicom.instances import make_dataset
from hrgr_core.interop.network.archive import (
    DUPLICATE_INSTANCE,
    MAX_MATCHES,
    Archive,
    CutShortError,
    Keys,
    Retriever,
    SeriesMatch,
)
from hrgr_core.interop.network.nodes import LocalNode, RemoteNode
from hrgr_core.interop.network.queries import StoreHandler, StoreStatus
from hrgr_core.interop.network.transport import (
    Cancellation,
    RefusedError,
    RemoteNodeError,
    unreadable_answer,
)
from hrgr_core.interop.network.web_client import (
    NOBODYS_UID,
    HttpStatusError,
    WebClient,
    needs_escaping,
    open_client,
)
from hrgr_core.translation import Message, mark, tr

PAGE_SIZE = 100
_NAME_GROUPS = ("Alphabetic", "Ideographic", "Phonetic")
_DUPLICATES = (DUPLICATE_INSTANCE, 0xB00E)  # The second is that of Azure's DICOM service.
_PROCESSING_FAILURE = 0x0110

_Connect = Callable[[], AbstractContextManager[WebClient]]
_Search = Callable[..., object]
"""One of the library's searches, which takes the client first."""


class _Element(msgspec.Struct):
    """An attribute in DICOM's JSON (PS3.18, annex F)."""

    values: list[Any] | None = msgspec.field(default=None, name="Value")


class DicomWebArchive(Archive):
    """A PACS at a DICOMweb URL. `secret` is the password or token, if its connection has one."""

    def __init__(
        self, local: LocalNode, node: RemoteNode, cancellation: Cancellation, secret: str | None
    ) -> None:
        super().__init__(local, node, cancellation)
        self._connect: _Connect = partial(open_client, local, node, secret, cancellation)
        self._searcher = _Searcher(node, self._connect)

    def verify(self) -> None:
        next(self._searcher.studies({"StudyInstanceUID": NOBODYS_UID}), None)

    def store(self, content: bytes) -> None:
        """Send a DICOM file, and raise unless the PACS names this very instance as stored.

        A status is not enough: 202 allows failures, and a gateway's sign-in page comes with 200.
        """
        instance = dcmread(BytesIO(content))
        receipt = self._post(instance)
        failures = receipt.items("FailedSOPSequence") + receipt.items("OtherFailuresSequence")
        for failure in failures:
            reason = failure.integer("FailureReason") or _PROCESSING_FAILURE
            if reason not in _DUPLICATES:
                raise self._not_stored(reason)
        uid = instance.SOPInstanceUID
        named = receipt.items("ReferencedSOPSequence") + failures
        if any(each.text("ReferencedSOPInstanceUID") == uid for each in named):
            return
        # Some answer with no receipt, and then only a search can tell.
        with suppress(RefusedError):
            listed = self._searcher.instances(instance.StudyInstanceUID, instance.SeriesInstanceUID)
            if any(each.text("SOPInstanceUID") == uid for each in listed):
                return
        raise RemoteNodeError(
            Message("{} did not confirm that it stored the report.", (self._node.name,))
        )

    def retrieving(self, store: StoreHandler) -> AbstractContextManager[Retriever]:
        return nullcontext(_WebRetriever(self._node, self._connect, store))

    def _find(self, requests: list[Keys], encoding: str | None) -> Generator[Attributes]:
        # A PACS need not match on the issuer, and some refuse a search that asks them to.
        requests = [keys | {"IssuerOfPatientID": ""} for keys in requests]
        is_found = False
        for keys in requests:
            for match in self._searcher.studies(keys):
                is_found = True
                yield match
        if (
            not is_found
            and any(map(needs_escaping, requests[0].values()))
            and self._lacks_escapes()
        ):
            for keys in requests:
                yield from self._find_without_escapes(keys)

    def _lacks_escapes(self) -> bool:
        """Return whether the PACS takes a query's percent escapes as they stand.

        Debian's Orthanc 1.10 does, and so finds no Chinese name, nor an ID with a space.
        """
        try:
            with self._connect() as client:
                client.search_with_escaped_limit()
        except HttpStatusError as error:
            if error.status != HTTPStatus.BAD_REQUEST:
                raise
            return True
        return False

    def _find_without_escapes(self, keys: Keys) -> Iterator[Attributes]:
        """Ask with wildcards where the keys need escapes, and match those keys here."""
        unsent = {keyword: value for keyword, value in keys.items() if needs_escaping(value)}
        widened = {keyword: _widened(value) for keyword, value in unsent.items()}
        others = 0
        for match in self._searcher.studies(keys | widened):
            if all(_fits(match.text(keyword), value) for keyword, value in unsent.items()):
                yield match
            elif (others := others + 1) > MAX_MATCHES:
                problem = mark(
                    "{} returns too many studies that do not fit the search; "
                    "search by something else too, such as a date."
                )
                raise RemoteNodeError(Message(problem, (self._node.name,)))

    def _post(self, instance: Dataset) -> Attributes:
        """Send an instance, and return the receipt for it, which may be empty (PS3.18, annex I)."""
        receipt = Dataset()
        # The library fails in any of these ways on an answer that is no receipt.
        unreadable = (ValueError, TypeError, KeyError, AttributeError, SyntaxError)
        with self._connect() as client:
            try:
                with suppress(*unreadable):
                    receipt = client.store_instances([instance])
            except HTTPError as error:
                if error.response is not None and client.status == HTTPStatus.CONFLICT:
                    with suppress(*unreadable):
                        receipt = Dataset.from_json(error.response.json())
                if not receipt.get("FailedSOPSequence"):
                    raise
        return Attributes(receipt, None)


class _Searcher:
    """Searches a page at a time."""

    def __init__(self, node: RemoteNode, connect: _Connect) -> None:
        self._node = node
        self._connect = connect

    def studies(self, keys: Keys) -> Iterator[Attributes]:
        filters = {keyword: value for keyword, value in keys.items() if value}
        wanted = [keyword for keyword in keys if keyword not in filters]
        search = partial(WebClient.search_for_studies, fields=wanted, search_filters=filters)
        return self._matches(search, ("StudyInstanceUID", *keys))

    def series(self, study_uid: str) -> Iterator[Attributes]:
        search = partial(WebClient.search_for_series, study_instance_uid=quote(study_uid, ""))
        return self._matches(search, ("SeriesInstanceUID", "StudyInstanceUID", "Modality"))

    def instances(self, study_uid: str, series_uid: str) -> Iterator[Attributes]:
        search = partial(
            WebClient.search_for_instances,
            study_instance_uid=quote(study_uid, ""),
            series_instance_uid=quote(series_uid, ""),
        )
        return self._matches(search, ("SOPInstanceUID", "SeriesInstanceUID", "SOPClassUID"))

    def _matches(self, search: _Search, keywords: Sequence[str]) -> Iterator[Attributes]:
        """Yield each match once, with these attributes, of which the first is its UID.

        A PACS may give fewer than it was asked for and not say that more remain, so this asks until
        nothing new comes. The library's own paging would never end if the offset were ignored.
        """
        seen: set[tuple[str, ...]] = set()
        offset = 0
        while True:
            with self._connect() as client:
                answer = search(client, limit=PAGE_SIZE, offset=offset)
                page = [
                    _attributes(match, keywords)
                    for match in msgspec.convert(answer, list[dict[str, _Element]])
                ]
                has_more = client.has_more_matches or len(page) == PAGE_SIZE
            known = len(seen)
            for match in page:
                # One UID can be filed under two patients, so a match is known by all that it says.
                values = tuple(map(match.text, keywords))
                if not values[0]:
                    raise unreadable_answer(self._node)
                if values not in seen:
                    seen.add(values)
                    yield match
            if len(seen) == known:
                break
            offset += len(page)
        if has_more:
            raise CutShortError(Message("{} does not give all its matches.", (self._node.name,)))


class _WebRetriever(Retriever):
    """Retrieves each series as one stream, of which one file at a time is in memory."""

    def __init__(self, node: RemoteNode, connect: _Connect, store: StoreHandler) -> None:
        self._node = node
        self._connect = connect
        self._searcher = _Searcher(node, connect)
        self._store = store

    def retrieve(self, series: SeriesMatch) -> None:
        status, is_stored = self._download(series, as_stored=True)
        if status == HTTPStatus.NOT_ACCEPTABLE:  # Every PACS offers the default transfer syntax.
            status, is_stored = self._download(series, as_stored=False)
        if status != HTTPStatus.OK:
            problem = tr("{} did not deliver the whole study (HTTP status {}).")
            raise RefusedError(problem.format(self._node.name, status))
        if not is_stored:
            raise RefusedError(tr("Not all that {} sent could be kept.").format(self._node.name))

    def _download(self, series: SeriesMatch, *, as_stored: bool) -> tuple[int, bool]:
        """Return the HTTP status, and whether each file that came was stored."""
        try:
            with self._connect() as client:
                files = client.series_files(series.study_uid, series.uid, as_stored=as_stored)
                outcomes = set(map(self._store, files))
                return client.status, outcomes <= {StoreStatus.STORED}
        except HttpStatusError as error:
            return error.status, False

    def _find_series(self, study_uid: str) -> Iterator[Attributes]:
        try:
            yield from self._searcher.series(study_uid)
        except HttpStatusError as error:
            if error.status != HTTPStatus.NOT_FOUND:  # Some say so of a study that they lack.
                raise

    def _find_instances(self, study_uid: str, series_uid: str) -> Iterator[Attributes]:
        return self._searcher.instances(study_uid, series_uid)


def _widened(value: str) -> str:
    """Return a key with a wildcard for each run of characters that would need escapes."""
    return re.sub(r"\*+", "*", "".join("*" if needs_escaping(each) else each for each in value))


def _fits(value: str, pattern: str) -> bool:
    # To fnmatch, though not to DICOM, a bracket begins a set of characters.
    return fnmatchcase(value.casefold(), pattern.casefold().replace("[", "[[]"))


def _attributes(match: dict[str, _Element], keywords: Sequence[str]) -> Attributes:
    """Return some of a match's attributes, to be read as those of a C-FIND are.

    pydicom's own reader of JSON would refuse a whole match for one odd value.
    """
    dataset = make_dataset(SpecificCharacterSet="ISO_IR 192")
    elements = {name.upper(): element for name, element in match.items()}
    for tag in map(Tag, keywords):
        if (element := elements.get(f"{tag:08X}")) is not None:
            raw = "\\".join(map(_text, element.values or ())).encode(errors="backslashreplace")
            dataset[tag] = RawDataElement(tag, dictionary_VR(tag), len(raw), raw, 0, False, True)
    return Attributes(dataset, None)


def _text(value: object) -> str:
    if isinstance(value, dict):
        return "=".join(_text(value.get(group)) for group in _NAME_GROUPS).rstrip("=")
    return "" if value is None else str(value)
