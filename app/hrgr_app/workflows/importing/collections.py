"""A collection's studies, with their reports stored as signed elsewhere."""

from hrgr_app.workflows.importing.arrivals import Arrival, examine
from hrgr_app.workflows.importing.filing import Delivery, filing
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.datasets.collection import Collection, CollectionStudy
from hrgr_core.provenance import SourcedText
from hrgr_core.translation import tr
from hrgr_db import corrections, images, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study, StudyKind
from hrgr_db.report_records import Report


def import_collection_study(
    workspace: Workspace, collection: Collection, entry: CollectionStudy, result: ImportResult
) -> None:
    arrivals = [examine(image.path, image.view) for image in entry.images]
    arrivals += [examine(path) for path in entry.missing_images]
    result.left_out += [arrival.error for arrival in arrivals if arrival.error]
    # Patient 1 of one collection is not patient 1 of another.
    issuer = collection.path.resolve().as_uri()
    identity = Identity(patient_id=entry.patient, issuer=issuer)
    exam = Exam(uid=entry.id, kind=StudyKind.COLLECTION, indication=entry.indication)
    report = Report(
        # Text under other headings is kept, heading and all, where no model learns from it.
        "\n".join(filter(None, (entry.indication, entry.other_text))),
        SourcedText.typed(entry.findings),
        entry.impression,
        technique=entry.technique,
        comparison=entry.comparison,
    )

    def find_study(tx: Transaction) -> Study | None:
        namesakes = studies.with_uid(tx, exam.uid, exam.kind)
        return next((s for s in namesakes if _is_same_study(tx, s, identity, arrivals)), None)

    with filing(workspace, Delivery(identity, exam, arrivals, find_study), result) as (tx, study):
        if report.is_empty or study.status is Status.REMOVED:
            return
        if study.status is Status.UNREAD:
            reports.sign(tx, study, report, signer=None)
            result.new_reports += 1
        elif not _has_signed(tx, study, report):
            warning = tr("{}: study {} already has another report, which was kept")
            result.warnings.append(warning.format(collection.path, entry.id))


def _is_same_study(
    tx: Transaction, study: Study, identity: Identity, arrivals: list[Arrival]
) -> bool:
    """Exports count from 1 again and again, so an id alone does not recognise a study."""
    filed = (
        corrections.moves(tx, study.id)[0].identity if study.is_moved else study.patient.identity
    )
    if filed.patient_id != identity.patient_id:
        return False
    held = {image.instance.pixel_hash for image in images.of_study(tx, study.id)} - {None}
    arriving = {arrival.instance.pixel_hash for arrival in arrivals} - {None}
    if held and arriving:
        return not held.isdisjoint(arriving)
    return filed.issuer == identity.issuer


def _has_signed(tx: Transaction, study: Study, report: Report) -> bool:
    signed = reports.signed(tx, study.id)
    return signed is not None and signed[0] == report
