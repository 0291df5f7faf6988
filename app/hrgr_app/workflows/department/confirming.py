"""Asking a PACS whom it knows by a report's identifiers, before it files the report by them."""

from collections.abc import Sequence

from hrgr_app.workflows.exporting.releasing import IdentityConflictError
from hrgr_core.errors import HrgrError
from hrgr_core.exchange.network.cancellation import Cancellation
from hrgr_core.exchange.network.finding import find_studies
from hrgr_core.exchange.network.peers import Peer, Station
from hrgr_core.exchange.network.search import FoundStudy, StudySearch
from hrgr_core.translation import tr
from hrgr_db.records import Identity, Study


def confirm_patient(station: Station, peer: Peer, study: Study, cancellation: Cancellation) -> None:
    """A study can be moved to another patient there, and a disc's ID can be someone else's."""

    def ask(search: StudySearch) -> Sequence[FoundStudy]:
        try:
            return find_studies(station, peer, search, cancellation).studies
        except HrgrError:  # One that takes reports need not answer questions.
            return ()

    who, uid = study.patient.identity, study.exam.uid
    if filed := [each for each in ask(StudySearch(uid=uid)) if each.uid == uid]:
        if any(each.patient_id != who.patient_id for each in filed):
            words = tr("{} now has this study under another patient ID.")
            raise IdentityConflictError(words.format(peer.name))
    elif who.patient_id and _is_another(who, ask(StudySearch(patient_id=who.patient_id))):
        words = tr("{} does not have this study, and has another birth date for its patient ID.")
        raise IdentityConflictError(words.format(peer.name))


def _is_another(who: Identity, found: Sequence[FoundStudy]) -> bool:
    """By birth date alone, since two hospitals seldom spell a name alike."""
    born = {
        each.birth_date
        for each in found
        if each.patient_id == who.patient_id
        and each.birth_date
        and (each.issuer == who.issuer or not (each.issuer and who.issuer))
    }
    return bool(born and who.birth_date) and who.birth_date not in born
