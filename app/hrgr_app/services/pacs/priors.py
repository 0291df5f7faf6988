"""Fetching a patient's earlier films from every PACS."""

from datetime import date, time
from functools import partial

from hrgr_app.services.pacs.connections import site_peers
from hrgr_app.services.pacs.fetched import Fetched
from hrgr_app.services.pacs.fetching import retrieve_studies, search_pacs
from hrgr_app.services.pacs.queueing import is_the_departments
from hrgr_app.services.priors import priors_of
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import PeerError
from hrgr_core.interop.network.peers import Peer, PeerKind
from hrgr_core.interop.network.search import FoundStudy, StudySearch
from hrgr_core.progress import OnProgress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db import studies, triage
from hrgr_db.records import Exam, Identity, Status, StudyKind

MOST_PRIORS = 3


def fetch_priors(
    workspace: Workspace,
    study_id: int,
    cancellation: Cancellation,
    on_progress: OnProgress = ignore_progress,
) -> Fetched:
    """The latest few. Its `studies` are those that the importer filed under this very patient."""
    with workspace.db.read() as tx:
        study = studies.get(tx, study_id)
    who, exam, fetched = study.patient.identity, study.exam, Fetched()
    if not (is_the_departments(study) and who.patient_id and exam.performed_on):
        raise HrgrError(tr("Only a DICOM study with a patient ID and a date can have priors."))
    search = StudySearch(
        patient_id=who.patient_id, issuer=who.issuer, until=exam.performed_on, films_only=True
    )
    holders: dict[str, tuple[FoundStudy, Peer]] = {}
    for peer in site_peers(workspace, PeerKind.PACS):
        try:
            for found in search_pacs(workspace, peer, search, cancellation).studies:
                if is_of_patient(found, who) and _is_before(found, exam):
                    holders.setdefault(found.uid, (found, peer))
        except PeerError as error:
            fetched.report(str(error))
    latest = sorted(holders.values(), key=lambda pair: pair[0].moment, reverse=True)[:MOST_PRIORS]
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
        triage.change_status(tx, here - to_be_read, Status.UNREAD, Status.PRIOR)


def is_of_patient(found: FoundStudy, who: Identity) -> bool:
    """Checked here, since a PACS may ignore the issuer and the ID's case, or expand a `*` in it."""
    if found.patient_id != who.patient_id:
        return False
    if found.issuer is not None:
        return found.issuer == who.issuer
    # It will not say whose ID this is, so the rest must agree.
    return (found.name.casefold(), found.birth_date) == (who.name.casefold(), who.birth_date)


def _is_before(found: FoundStudy, exam: Exam) -> bool:
    if found.performed_on is None or found.uid == exam.uid:
        return False
    own = (exam.performed_on or date.min, exam.performed_at or time.min)
    return (found.performed_on, found.performed_at or time.max) < own
