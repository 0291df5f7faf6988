"""Finding studies in a PACS, and bringing them into the workspace."""

from collections.abc import Callable, Sequence
from functools import partial

from hrgr_app.services.pacs.connections import this_station
from hrgr_app.services.pacs.fetched import Fetched
from hrgr_app.services.pacs.intake import take_in
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import CancelledError, PeerError, RefusedError
from hrgr_core.interop.network.finding import find_studies
from hrgr_core.interop.network.peers import Peer, Retrieval
from hrgr_core.interop.network.retrieving import Retriever, Series, retriever
from hrgr_core.interop.network.search import SearchResult, StudySearch
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import corrections, images, rejections, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Instance, Status, Study, StudyKind


def search_pacs(
    workspace: Workspace, peer: Peer, search: StudySearch, cancellation: Cancellation
) -> SearchResult:
    if not search.is_narrowed:
        raise HrgrError(tr("Give a name, a patient ID, an accession number or a date."))
    station, encoding = this_station(workspace), fallback_encoding(workspace)
    return find_studies(station, peer, search, cancellation, encoding)


def retrieve_studies(
    workspace: Workspace,
    peer: Peer,
    uids: Sequence[str],
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
    after_series: Callable[[str], object] = lambda uid: None,
) -> Fetched:
    """What has arrived stays, if it fails or is cancelled. A film that has not shows as missing.

    `after_series` gets the study's UID, however that series ended.
    """
    station, fetched = this_station(workspace), Fetched()
    if peer.retrieval is Retrieval.MOVE and not station.receives:
        words = tr("{} sends studies to this station's receiver, which is switched off.")
        raise HrgrError(words.format(peer.name))
    store = partial(take_in, workspace, fetched.report, is_asked_for=True)
    try:
        with retriever(station, peer, store, cancellation) as pacs:
            for done, uid in enumerate(uids):
                on_progress(Progress(tr("Retrieving"), done, len(uids)))
                _retrieve_study(workspace, peer, pacs, uid, fetched, after_series)
    except (PeerError, CancelledError) as error:
        fetched.report(str(error))
    return fetched


def _retrieve_study(
    workspace: Workspace,
    peer: Peer,
    pacs: Retriever,
    uid: str,
    fetched: Fetched,
    after_series: Callable[[str], object],
) -> None:
    # An empty UID, or a wildcard, would ask for the whole archive.
    every = pacs.series_of(uid) if uid and set(uid).isdisjoint("*?\\") else []
    if not any(series.has_images for series in every):
        fetched.report(tr("{} has no images of the study {}.").format(peer.name, uid))
        return
    is_delivered = True
    try:
        for series in every:
            try:
                pacs.retrieve(series)
            except RefusedError as error:
                # The images are whole without an SR. A key object note may reject one of them.
                if series.modality != "SR":
                    is_delivered = False
                    fetched.report(str(error))
            finally:
                after_series(uid)
    finally:
        here, is_whole = _record_missing(workspace, uid, every)
        fetched.studies += here
    if is_delivered and not is_whole:
        words = tr("{} says that it sent the study, but not all of it arrived here.")
        fetched.report(words.format(peer.name))
    elif is_whole and not here:
        fetched.report(tr("The study {} was removed here, and can be brought back.").format(uid))


def _record_missing(workspace: Workspace, uid: str, every: list[Series]) -> tuple[list[int], bool]:
    """Else a study without its lateral would look complete to whoever opens it."""
    cause = tr("it did not arrive from the PACS; retrieve the study again")
    with workspace.db.write() as tx:
        rejected = {each.sop_uid for each in rejections.every(tx, [uid])}
        expected = [film for series in every for film in series.films if film not in rejected]
        filed = studies.with_uid(tx, uid, StudyKind.DICOM)
        held = images.of_studies(tx, [study.id for study in filed], with_rejected=True)
        here = [study for study in filed if study.status is not Status.REMOVED]
        is_whole = bool(filed)
        for study in here or filed:
            sharing = (each for each in filed if not here or _shares_films(tx, each, study))
            films = [image.instance for each in sharing for image in held[each.id]]
            known, readable = {i.sop_uid for i in films}, {i.sop_uid for i in films if i.path}
            is_whole &= readable.issuperset(expected)
            # A moved study would take the film for its own, though it may be the former patient's.
            for film in expected if here and not study.is_moved else ():
                if film not in known:
                    images.add(tx, study.id, Instance(film, sop_uid=film, problem=cause))
    return [study.id for study in here], is_whole


def _shares_films(tx: Transaction, other: Study, study: Study) -> bool:
    """A corrected study keeps its films only from those whom it has been filed under.

    Once the PACS has mended the name, its copies must not pass for the films that are awaited.
    """
    if study.is_moved or not (other.is_moved or other.status is Status.REMOVED):
        return True
    first = (each.identity for each in corrections.moves(tx, other.id)[:1])
    return any(who.key == study.patient.identity.key for who in (other.patient.identity, *first))
