"""The earlier studies of a study's patient."""

from dataclasses import dataclass
from datetime import date

from hrgr_app.workflows.workspace import Workspace
from hrgr_db import addenda, conflicts, images, priors, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Image, Study
from hrgr_db.report_records import Addendum, Report, Signature


@dataclass(frozen=True)
class Prior:
    study: Study
    date: date
    images: tuple[Image, ...]
    """Those that could not be read too."""
    report: Report | None
    """As signed. An unsigned report is never passed on."""
    signature: Signature | None
    addenda: tuple[Addendum, ...]

    @property
    def description(self) -> str:
        return self.study.exam.description


def priors_of(workspace: Workspace, study_id: int) -> list[Prior]:
    """Newest first, and only those with this study's patient ID, issuer, name and birth date."""
    with workspace.db.read() as tx:
        study = studies.get(tx, study_id)
        if not study.patient.identity.patient_id or _may_be_anothers(tx, study):
            return []
        return [
            _prior(tx, earlier, earlier.exam.performed_on)
            for earlier in priors.before(tx, study)
            if earlier.exam.performed_on and not _may_be_anothers(tx, earlier)
        ]


def _prior(tx: Transaction, study: Study, day: date) -> Prior:
    report, signature = reports.signed(tx, study.id) or (None, None)
    views = tuple(images.of_study(tx, study.id))
    return Prior(study, day, views, report, signature, addenda.of_study(tx, study.id))


def _may_be_anothers(tx: Transaction, study: Study) -> bool:
    """The study, or one of its images, is filed under a second patient too."""
    return any(
        conflict.kind is not ConflictKind.PATIENT_ID and conflict.other != study.patient.identity
        for conflict in conflicts.of_study(tx, study.id)
    )
