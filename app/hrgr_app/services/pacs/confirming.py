"""Asking a PACS whom it knows by a report's identifiers, before the report is filed by them."""

from dataclasses import dataclass, field

from hrgr_app.services.export.doubts import Doubt, doubts_here, in_words
from hrgr_app.services.export.releasing import IdentityConflictError
from hrgr_app.services.pacs.connections import site_peers, this_station
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import HrgrError
from hrgr_core.interop.identifiers import short_id
from hrgr_core.interop.network.cancellation import Cancellation
from hrgr_core.interop.network.failures import CancelledError, PeerError, UnreachableError
from hrgr_core.interop.network.finding import MOST_ANSWERS, each_study
from hrgr_core.interop.network.peers import Peer, PeerKind
from hrgr_core.interop.network.search import FoundStudy, StudySearch
from hrgr_core.translation import tr
from hrgr_db.outbox_records import OutboxEntry
from hrgr_db.records import Identity, Study


class PatientInDoubtError(IdentityConflictError):
    """A person must look at these doubts before the report goes."""

    def __init__(self, doubts: list[Doubt]) -> None:
        super().__init__(in_words(doubts))
        self.keys = [doubt.key for doubt in doubts]


@dataclass
class _Answer:
    doubts: list[Doubt] = field(default_factory=list)
    has_study: bool = False
    failure: HrgrError | None = None
    """Why the search did not end. What it had found by then still counts."""


class PatientCheck:
    """Checks the entries of one round of sending."""

    def __init__(self, workspace: Workspace, cancellation: Cancellation) -> None:
        self._workspace = workspace
        self._cancellation = cancellation
        self._away: dict[Peer, _Answer] = {}
        """Those that could not be reached, so that each report does not wait for them anew."""

    def confirm(self, entry: OutboxEntry) -> bool:
        """Raise unless the report may go. Return whether every PACS that was asked has answered.

        A RIS cannot be asked, so each PACS is asked for it.
        """
        with self._workspace.db.read() as tx:
            doubts = doubts_here(tx, entry.study)
        is_pacs = entry.peer.kind is PeerKind.PACS
        archives = [entry.peer] if is_pacs else site_peers(self._workspace, PeerKind.PACS)
        away = {} if is_pacs else self._away
        answers = {peer: away.get(peer) or self._ask(peer, entry) for peer in archives}
        # Where one PACS has the study, another may well use its patient ID for someone else.
        holders = [answer for answer in answers.values() if answer.has_study]
        doubts += [doubt for answer in holders or answers.values() for doubt in answer.doubts]
        waived = entry.checked_doubts if entry.is_vouched_for else ()
        if any(doubt.key not in waived for doubt in doubts):
            raise PatientInDoubtError(doubts)
        for peer, answer in answers.items():
            if is_pacs and isinstance(answer.failure, UnreachableError):
                raise answer.failure
            if answer.failure and not peer.sends_unchecked:
                words = tr(
                    "The patient could not be checked, so the report waits. {failure} "
                    "If {name} never answers searches, its connection can allow unchecked sending."
                )
                raise PeerError(words.format(failure=answer.failure, name=peer.name))
        return not any(each.failure for each in answers.values())

    def _ask(self, peer: Peer, entry: OutboxEntry) -> _Answer:
        """Search a PACS for the study or, failing that, for its patient ID.

        A study can be moved to another patient there, and a disc's ID can be someone else's.
        """
        study, answer = entry.study, _Answer()
        who, filed, namesakes = study.patient.identity, list[FoundStudy](), list[FoundStudy]()
        try:
            # Whoever released a moved study's report knows that the PACS has the former patient.
            if not (study.is_moved and entry.is_vouched_for):
                self._search(peer, StudySearch(uid=study.exam.uid), filed)
            if who.patient_id and not _of_study(filed, study):
                self._search(peer, StudySearch(patient_id=who.patient_id), namesakes)
        except CancelledError:
            raise
        except HrgrError as error:
            answer.failure = error
            if isinstance(error, UnreachableError):
                self._away[peer] = _Answer(failure=error)
        for found in _of_study(filed, study):
            answer.has_study = True
            if words := _difference(who, found):
                answer.doubts.append(_doubt(words, peer, found))
        if stranger := _stranger(who, namesakes):
            words = tr(
                "{} does not have this study, and has another birth date for its patient ID."
            )
            answer.doubts.append(_doubt(words, peer, stranger))
        return answer

    def _search(self, peer: Peer, search: StudySearch, found: list[FoundStudy]) -> None:
        """Add each answer to `found` as it comes, so that a failure loses none."""

        def keep(study: FoundStudy) -> bool:
            found.append(study)
            return len(found) > MOST_ANSWERS

        each_study(this_station(self._workspace), peer, search, self._cancellation, keep)
        if search.uid and len(found) > MOST_ANSWERS:
            raise PeerError(tr("{} does not search by Study Instance UID.").format(peer.name))


def _of_study(found: list[FoundStudy], study: Study) -> list[FoundStudy]:
    """Return the answers that are about this study.

    A PACS may ignore the UID that it was asked for, or leave it out of its answer.
    """
    return [each for each in found if each.uid in (study.exam.uid, "")]


def _difference(who: Identity, found: FoundStudy) -> str:
    if found.patient_id != who.patient_id or _differ(found.issuer, who.issuer):
        return tr("{} now has this study under another patient ID.")
    if _differ(found.birth_date, who.birth_date):
        return tr("{} has this study under a patient with another birth date.")
    return ""


def _stranger(who: Identity, found: list[FoundStudy]) -> FoundStudy | None:
    """By birth date alone, since two hospitals seldom spell a name alike."""
    dated = [
        each
        for each in found
        if each.patient_id == who.patient_id
        and each.birth_date
        and not _differ(each.issuer, who.issuer)
    ]
    is_another = dated and all(_differ(each.birth_date, who.birth_date) for each in dated)
    return min(dated, key=lambda each: str(each.birth_date)) if is_another else None


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other


def _doubt(words: str, peer: Peer, found: FoundStudy) -> Doubt:
    theirs = short_id(found.patient_id, found.issuer or "", str(found.birth_date))
    return Doubt(f"pacs {theirs}", words.format(peer.name))
