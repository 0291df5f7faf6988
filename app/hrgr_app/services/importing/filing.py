"""Filing images under a patient and a study. When in doubt, two people are kept apart."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hrgr_app.services.importing.arrivals import Arrival, copied, enter
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.header import ImageHeader
from hrgr_db import audit, patients, studies
from hrgr_db.audit_records import Act
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Patient, Study


@dataclass(frozen=True)
class Delivery:
    """Files of one study."""

    identity: Identity
    exam: Exam
    arrivals: Sequence[Arrival]
    find_study: Callable[[Transaction], Study | None]
    """Recognises the study, if it is already in the workspace."""


@contextmanager
def filing(
    workspace: Workspace, delivery: Delivery, result: ImportResult
) -> Iterator[tuple[Transaction, Study]]:
    """Files the delivery, and yields its study inside the same transaction."""
    with workspace.db.read() as tx:
        known = delivery.find_study(tx)
    # Copying is slow, so it is done before the lock that the window's saves wait for.
    arrivals = [copied(workspace, arrival, known) for arrival in delivery.arrivals]
    with workspace.db.write() as tx:
        study = delivery.find_study(tx)  # Again, since it may have been corrected meanwhile.
        if known and (study is None or study.id != known.id):
            arrivals = [copied(workspace, arrival, None) for arrival in delivery.arrivals]
        before = result.new_studies, result.new_images
        if study is None:
            study = studies.add(tx, patient_for(tx, delivery.identity), delivery.exam)
            result.new_studies += 1
        named = arrivals[0].source if arrivals else Path(delivery.exam.uid)
        result.note_study(study, delivery.identity, named)
        for arrival in arrivals:
            enter(tx, study, arrival, result)
        if (result.new_studies, result.new_images) != before:
            detail = f"images={result.new_images - before[1]}"
            audit.record(tx, Act.IMPORTED, workspace.reader, study_id=study.id, detail=detail)
        yield tx, studies.get(tx, study.id)


def identity_in(header: ImageHeader) -> Identity:
    return Identity(
        header.patient_id, header.issuer, header.patient_name, header.birth_date, header.sex
    )


def is_same_person(one: Identity, other: Identity) -> bool:
    return one.key == other.key


def may_be_same(one: Identity, other: Identity) -> bool:
    """Whether two files of one study differ only in what one of them leaves empty.

    Without a patient ID, their names must agree.
    """
    if not (one.patient_id or one.name.casefold() == other.name.casefold()):
        return False
    return completed(one, other).key == completed(other, one).key


def completed(known: Identity, other: Identity) -> Identity:
    """Return `known`, with what it leaves empty taken from `other`. The ID is never taken."""
    return Identity(
        known.patient_id,
        known.issuer or other.issuer,
        known.name or other.name,
        known.birth_date or other.birth_date,
        known.sex or other.sex,
    )


def patient_for(tx: Transaction, identity: Identity) -> Patient:
    """Without an ID nobody is recognised, since a name is not enough."""
    if identity.patient_id:
        for patient in patients.with_id(tx, identity.patient_id, identity.issuer):
            if is_same_person(patient.identity, identity):
                return patient
    return patients.add(tx, identity)
