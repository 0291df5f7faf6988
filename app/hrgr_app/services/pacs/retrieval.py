"""What a retrieval did. It is apart from `fetching`, which loads pynetdicom."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import partial

from hrgr_app.services.pacs.nodes import local_node, remote_nodes
from hrgr_app.services.pacs.outbox import is_clinical_study
from hrgr_app.services.pacs.receiving import store_received_file
from hrgr_app.services.priors import priors_of
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.dimse import QueryResult, StudyMatch, StudyQuery
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode, RetrieveMethod
from hrgr_core.interop.network.query_retrieve import (
    RetrieveScu,
    SeriesMatch,
    find_studies,
    open_retrieve_scu,
)
from hrgr_core.interop.network.transport import (
    Cancellation,
    CancelledError,
    RefusedError,
    RemoteNodeError,
)
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import corrections, rejections, studies, worklist
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Status, Study, StudyKind


# MERGED fetched: What a retrieval did. It is apart from `fetching`, which loads pynetdicom.
@dataclass
class RetrieveResult:
    studies: list[int] = field(default_factory=list)
    """The ids of those that are now here, whole or not."""
    problems: list[str] = field(default_factory=list)

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)


# MERGED fetching: Finding studies in a PACS, and bringing them into the workspace.
def search_pacs(
    workspace: Workspace, peer: RemoteNode, search: StudyQuery, cancellation: Cancellation
) -> QueryResult:
    if not search.is_narrowed:
        raise HrgrError(tr("Give a name, a patient ID, an accession number or a date."))
    station, encoding = local_node(workspace), fallback_encoding(workspace)
    return find_studies(station, peer, search, cancellation, encoding)


def retrieve_studies(
    workspace: Workspace,
    peer: RemoteNode,
    uids: Sequence[str],
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
    after_series: Callable[[str], object] = lambda uid: None,
) -> RetrieveResult:
    """What has arrived stays, if it fails or is cancelled. A film that has not shows as missing.

    `after_series` gets the study's UID, however that series ended.
    """
    station, fetched = local_node(workspace), RetrieveResult()
    if peer.retrieval is RetrieveMethod.MOVE and not station.receives:
        words = tr("{} sends studies to this station's receiver, which is switched off.")
        raise HrgrError(words.format(peer.name))
    store = partial(store_received_file, workspace, fetched.report, is_asked_for=True)
    try:
        with open_retrieve_scu(station, peer, store, cancellation) as pacs:
            for done, uid in enumerate(uids):
                on_progress(Progress(tr("Retrieving"), done, len(uids)))
                _retrieve_study(workspace, peer, pacs, uid, fetched, after_series)
    except (RemoteNodeError, CancelledError) as error:
        fetched.report(str(error))
    return fetched


def _retrieve_study(
    workspace: Workspace,
    peer: RemoteNode,
    pacs: RetrieveScu,
    uid: str,
    fetched: RetrieveResult,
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


def _record_missing(
    workspace: Workspace, uid: str, every: list[SeriesMatch]
) -> tuple[list[int], bool]:
    """Else a study without its lateral would look complete to whoever opens it."""
    cause = tr("it did not arrive from the PACS; retrieve the study again")
    with workspace.db.write() as tx:
        rejected = {each.sop_uid for each in rejections.list_rejections(tx, [uid])}
        expected = [film for series in every for film in series.films if film not in rejected]
        filed = studies.with_uid(tx, uid, StudyKind.DICOM)
        held = studies.images_by_study(tx, [study.id for study in filed], with_rejected=True)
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
                    studies.add_image(tx, study.id, Instance(film, sop_uid=film, problem=cause))
    return [study.id for study in here], is_whole


def _shares_films(tx: Transaction, other: Study, study: Study) -> bool:
    """A corrected study keeps its films only from those whom it has been filed under.

    Once the PACS has mended the name, its copies must not pass for the films that are awaited.
    """
    if study.is_moved or not (other.is_moved or other.status is Status.REMOVED):
        return True
    first = (each.identity for each in corrections.moves(tx, other.id)[:1])
    return any(who.key == study.patient.identity.key for who in (other.patient.identity, *first))


# MERGED priors: Fetching a patient's earlier films from every PACS.
MAX_PRIORS = 3


def retrieve_priors(
    workspace: Workspace,
    study_id: int,
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
) -> RetrieveResult:
    """The latest few. Its `studies` are those that the importer filed under this very patient."""
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
    who, exam, fetched = study.patient.identity, study.exam, RetrieveResult()
    if not (is_clinical_study(study) and who.patient_id and exam.performed_on):
        raise HrgrError(tr("Only a DICOM study with a patient ID and a date can have priors."))
    search = StudyQuery(
        patient_id=who.patient_id, issuer=who.issuer, until=exam.performed_on, films_only=True
    )
    holders: dict[str, tuple[StudyMatch, RemoteNode]] = {}
    for peer in remote_nodes(workspace, NodeKind.PACS):
        try:
            for found in search_pacs(workspace, peer, search, cancellation).studies:
                if is_same_patient(found, who) and _is_before(found, exam):
                    holders.setdefault(found.uid, (found, peer))
        except RemoteNodeError as error:
            fetched.report(str(error))
    latest = sorted(holders.values(), key=lambda pair: pair[0].moment, reverse=True)[:MAX_PRIORS]
    with workspace.db.read() as tx:
        here = [s for found, _ in latest for s in studies.with_uid(tx, found.uid, StudyKind.DICOM)]
    to_be_read = {study.id for study in here if study.status is not Status.PRIOR}
    set_aside = partial(_set_aside, workspace, to_be_read)
    arrived: list[int] = []
    for peer in dict.fromkeys(peer for _, peer in latest):
        uids = [found.uid for found, holder in latest if holder == peer]
        retrieved = retrieve_studies(workspace, peer, uids, cancellation, on_progress, set_aside)
        arrived += retrieved.studies
        fetched.problems += retrieved.problems
    own = {prior.study.id for prior in priors_of(workspace, study_id)}
    fetched.studies = [each for each in arrived if each in own]
    if len(fetched.studies) < len(arrived):
        fetched.report(
            tr(
                "An earlier study has this patient's ID, but its other details differ. "
                "It is in the workspace, but is not shown as a prior."
            )
        )
    return fetched


def _set_aside(workspace: Workspace, to_be_read: set[int], uid: str) -> None:
    """As its images come, or a reader could be served an old film as the next unread one."""
    with workspace.db.write() as tx:
        here = {study.id for study in studies.with_uid(tx, uid, StudyKind.DICOM)}
        worklist.change_status(tx, here - to_be_read, Status.UNREAD, Status.PRIOR)


def is_same_patient(found: StudyMatch, who: Identity) -> bool:
    """Checked here, since a PACS may ignore the issuer and the ID's case, or expand a `*` in it."""
    if found.patient_id != who.patient_id:
        return False
    if found.issuer is not None:
        return found.issuer == who.issuer
    # It will not say whose ID this is, so the rest must agree.
    return (found.name.casefold(), found.birth_date) == (who.name.casefold(), who.birth_date)


def _is_before(found: StudyMatch, exam: Exam) -> bool:
    if found.performed_on is None or found.uid == exam.uid:
        return False
    own = (exam.performed_on or date.min, exam.performed_at or time.min)
    return (found.performed_on, found.performed_at or time.max) < own
