"""Searching a PACS, and retrieving studies and a patient's priors into the workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from functools import partial

from hrgr_app.services.importing.receiving import study_uid_of
from hrgr_app.services.pacs.nodes import archive_of, remote_nodes
from hrgr_app.services.pacs.outbox import is_clinical_study
from hrgr_app.services.pacs.receiving import store_received_file
from hrgr_app.services.priors import priors_of
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.archive import Retriever, SeriesMatch
from hrgr_core.interop.network.nodes import NodeKind, RemoteNode
from hrgr_core.interop.network.queries import QueryResult, StoreStatus, StudyMatch, StudyQuery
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

_MAX_PRIORS = 3


@dataclass
class RetrieveResult:
    """The studies that a retrieval brought, and its problems."""

    studies: list[int] = field(default_factory=list)
    """The ids of the studies that are now here, whole or not."""
    problems: list[str] = field(default_factory=list)

    def add_problem(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)


def search_pacs(
    workspace: Workspace, remote: RemoteNode, query: StudyQuery, cancellation: Cancellation
) -> QueryResult:
    """Query a PACS for studies. A query for everything is refused."""
    if not query.is_narrowed:
        raise HrgrError(tr("Give a name, a patient ID, an accession number or a date."))
    archive = archive_of(workspace, remote, cancellation)
    return archive.find_studies(query, fallback_encoding(workspace))


def retrieve_studies(
    workspace: Workspace,
    remote: RemoteNode,
    uids: Sequence[str],
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
    after_series: Callable[[str], object] = lambda uid: None,
) -> RetrieveResult:
    """Retrieve studies by their UIDs. What has arrived stays, even after a failure or cancellation.

    An image that did not arrive shows as missing. `after_series` gets the study's UID after each
    series, however that ended.
    """
    result = RetrieveResult()

    def store(content: bytes) -> StoreStatus:
        if study_uid_of(content) not in (*uids, ""):
            problem = tr("{} sent a file of another study, which was left out.")
            result.add_problem(problem.format(remote.name))
            return StoreStatus.NOT_UNDERSTOOD
        return store_received_file(workspace, result.add_problem, content, is_retrieved=True)

    try:
        with archive_of(workspace, remote, cancellation).retrieving(store) as retriever:
            for done, uid in enumerate(uids):
                on_progress(Progress(tr("Retrieving"), done, len(uids)))
                _retrieve_study(workspace, remote, retriever, uid, result, after_series)
    except (RemoteNodeError, CancelledError) as error:
        result.add_problem(str(error))
    return result


def retrieve_priors(
    workspace: Workspace,
    study_id: int,
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
) -> RetrieveResult:
    """Retrieve a study's latest priors from every PACS.

    The result lists only those that the importer filed under this very patient.
    """
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
    identity, exam, result = study.patient.identity, study.exam, RetrieveResult()
    if not (is_clinical_study(study) and identity.patient_id and exam.performed_on):
        raise HrgrError(tr("Only a DICOM study with a patient ID and a date can have priors."))
    query = StudyQuery(
        patient_id=identity.patient_id,
        issuer=identity.issuer,
        until=exam.performed_on,
        radiographs_only=True,
    )
    holders: dict[str, tuple[StudyMatch, RemoteNode]] = {}
    for remote in remote_nodes(workspace, NodeKind.PACS):
        try:
            answer = search_pacs(workspace, remote, query, cancellation)
        except RemoteNodeError as error:
            result.add_problem(str(error))
            continue
        for found in answer.studies:
            if is_same_patient(found, identity) and _is_before(found, exam):
                holders.setdefault(found.uid, (found, remote))
        if answer.is_cut_short:
            problem = tr("{} did not list all this patient's studies, so a prior may be missing.")
            result.add_problem(problem.format(remote.name))
    latest = sorted(holders.values(), key=lambda pair: pair[0].moment, reverse=True)[:_MAX_PRIORS]
    with workspace.db.read() as tx:
        here = [s for found, _ in latest for s in studies.with_uid(tx, found.uid, StudyKind.DICOM)]
    to_be_read = {study.id for study in here if study.status is not Status.PRIOR}
    mark_as_priors = partial(_mark_as_priors, workspace, to_be_read)
    arrived: list[int] = []
    for remote in dict.fromkeys(remote for _, remote in latest):
        uids = [found.uid for found, holder in latest if holder == remote]
        retrieved = retrieve_studies(
            workspace, remote, uids, cancellation, on_progress, mark_as_priors
        )
        arrived += retrieved.studies
        result.problems += retrieved.problems
    own = {prior.study.id for prior in priors_of(workspace, study_id)}
    result.studies = [each for each in arrived if each in own]
    if len(result.studies) < len(arrived):
        result.add_problem(
            tr(
                "An earlier study has this patient's ID, but its other details differ. "
                "It is in the workspace, but is not shown as a prior."
            )
        )
    return result


def is_same_patient(found: StudyMatch, identity: Identity) -> bool:
    """Return whether a match is this patient's.

    A PACS may ignore the issuer and the ID's case, or expand a `*` in the ID.
    """
    if found.patient_id != identity.patient_id:
        return False
    if found.issuer is not None:
        return found.issuer == identity.issuer
    # The PACS names no issuer, so the name and the birth date must agree.
    return (found.name.casefold(), found.birth_date) == (
        identity.name.casefold(),
        identity.birth_date,
    )


def _retrieve_study(
    workspace: Workspace,
    remote: RemoteNode,
    retriever: Retriever,
    uid: str,
    result: RetrieveResult,
    after_series: Callable[[str], object],
) -> None:
    # An empty UID, or a wildcard, would ask for the whole archive.
    all_series = retriever.series_of(uid) if uid and set(uid).isdisjoint("*?\\") else []
    if not any(series.has_images for series in all_series):
        result.add_problem(tr("{} has no images of the study {}.").format(remote.name, uid))
        return
    is_delivered = True
    try:
        for series in all_series:
            try:
                retriever.retrieve(series)
            except RefusedError as error:
                # The images are whole without an SR. A key object note may reject one of them.
                if series.modality != "SR":
                    is_delivered = False
                    result.add_problem(str(error))
            finally:
                after_series(uid)
    finally:
        here, is_whole = _record_missing(workspace, uid, all_series)
        result.studies += here
    if is_delivered and not is_whole:
        problem = tr("{} says that it sent the study, but not all of it arrived here.")
        result.add_problem(problem.format(remote.name))
    elif is_whole and not here:
        result.add_problem(
            tr("The study {} was removed here, and can be brought back.").format(uid)
        )


def _record_missing(
    workspace: Workspace, uid: str, all_series: list[SeriesMatch]
) -> tuple[list[int], bool]:
    """Record the images that did not arrive, lest a study without its lateral look complete.

    Return the ids of the studies with this UID that are not removed, and whether all is here.
    """
    cause = tr("it did not arrive from the PACS; retrieve the study again")
    with workspace.db.write() as tx:
        rejected = {each.sop_uid for each in rejections.list_rejections(tx, [uid])}
        expected = [
            radiograph
            for series in all_series
            for radiograph in series.radiographs
            if radiograph not in rejected
        ]
        filed = studies.with_uid(tx, uid, StudyKind.DICOM)
        held = studies.images_by_study(tx, [study.id for study in filed], with_rejected=True)
        here = [study for study in filed if study.status is not Status.REMOVED]
        is_whole = bool(filed)
        for study in here or filed:
            sharing = (each for each in filed if not here or _shares_images(tx, each, study))
            radiographs = [image.instance for each in sharing for image in held[each.id]]
            known, readable = (
                {i.sop_uid for i in radiographs},
                {i.sop_uid for i in radiographs if i.path},
            )
            is_whole &= readable.issuperset(expected)
            # A moved study would take the image for its own, though it may be the former patient's.
            for radiograph in expected if here and not study.is_moved else ():
                if radiograph not in known:
                    studies.add_image(
                        tx, study.id, Instance(radiograph, sop_uid=radiograph, problem=cause)
                    )
    return [study.id for study in here], is_whole


def _shares_images(tx: Transaction, other: Study, study: Study) -> bool:
    """Return whether the images of `other`, which has the same UID, count as those of `study`.

    Those of a corrected study count only for the patients whom it has been filed under. Once the
    PACS has corrected the name, its copies must not pass for the images that are awaited.
    """
    if study.is_moved or not (other.is_moved or other.status is Status.REMOVED):
        return True
    first = (each.identity for each in corrections.moves(tx, other.id)[:1])
    return any(
        identity.key == study.patient.identity.key for identity in (other.patient.identity, *first)
    )


def _mark_as_priors(workspace: Workspace, to_be_read: set[int], uid: str) -> None:
    """Mark a study as a prior while its images arrive, lest it open as the next unread one."""
    with workspace.db.write() as tx:
        here = {study.id for study in studies.with_uid(tx, uid, StudyKind.DICOM)}
        worklist.change_status(tx, here - to_be_read, Status.UNREAD, Status.PRIOR)


def _is_before(found: StudyMatch, exam: Exam) -> bool:
    if found.performed_on is None or found.uid == exam.uid:
        return False
    own = (exam.performed_on or date.min, exam.performed_at or time.min)
    return (found.performed_on, found.performed_at or time.max) < own
