"""Reading a study: open it, keep its draft, save its report, sign it."""

from dataclasses import dataclass

from hrgr_app.workflows.workspace import Workspace
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.provenance import denials_not_assessed
from hrgr_db import conflicts, drafts, images, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.records import Conflict, Image, Study, User
from hrgr_db.report_records import Report, Signature, StoredDraft


@dataclass(frozen=True)
class Case:
    """Everything that the window shows of one study, read at one moment."""

    study: Study
    images: tuple[Image, ...]
    missing: tuple[Image, ...]
    """The views whose files could not be read."""
    conflicts: tuple[Conflict, ...]
    report: Report
    signature: Signature | None
    draft: StoredDraft | None
    """The draft that the report was begun from."""
    offer: StoredDraft | None
    """A draft of the study's present images, if the model has made one."""


def open_case(workspace: Workspace, study_id: int) -> Case:
    with workspace.db.read() as tx:
        study = studies.get(tx, study_id)
        report, signature = reports.signed(tx, study_id) or (reports.working(tx, study_id), None)
        report = report or Report(indication=study.exam.indication)
        every_image = images.of_study(tx, study_id)
        return Case(
            study=study,
            images=tuple(image for image in every_image if image.instance.path),
            missing=tuple(image for image in every_image if not image.instance.path),
            conflicts=tuple(conflicts.of_study(tx, study_id)),
            report=report,
            signature=signature,
            draft=drafts.get(tx, report.draft_id) if report.draft_id else None,
            offer=None if signature else _standing_offer(tx, study),
        )


def _standing_offer(tx: Transaction, study: Study) -> StoredDraft | None:
    offer = drafts.latest(tx, study.id, study.image_revision)
    # A file that the model could not read may be back by now.
    if offer and any(w.kind is WarningKind.UNREADABLE_IMAGE for w in offer.draft.warnings):
        return None
    return offer


def record_draft(workspace: Workspace, asked: Case, draft: Draft) -> StoredDraft:
    """`asked` is the case as it was when its images went to the model."""
    with workspace.db.write() as tx:
        for image, view in zip(asked.images, draft.views, strict=False):
            if view is not View.UNKNOWN:
                images.guess_view(tx, image.id, view)
        return drafts.add(tx, asked.study.id, asked.study.image_revision, draft)


def choose_view(workspace: Workspace, image_id: int, view: View) -> None:
    with workspace.db.write() as tx:
        images.choose_view(tx, image_id, view)


def save_report(workspace: Workspace, seen: Study, report: Report, author: User | None) -> int:
    """Returns the report's new revision. `seen` is the study as the author has it on screen."""
    with workspace.db.write() as tx:
        reports.save(tx, seen, report, author)
        return studies.get(tx, seen.id).report_revision


def check_signable(report: Report) -> None:
    if report.is_empty:
        raise HrgrError("An empty report cannot be signed; write findings or an impression.")


def sign_report(
    workspace: Workspace, seen: Study, report: Report, signer: User, confirmed: tuple[str, ...] = ()
) -> None:
    """`confirmed` names the findings that the model cannot assess and the signer has checked."""
    check_signable(report)
    with workspace.db.write() as tx:
        if report.draft_id is not None:
            denied = denials_not_assessed(drafts.get(tx, report.draft_id).draft, report.findings)
            if unconfirmed := [finding for finding in denied if finding not in confirmed]:
                raise HrgrError(f"Confirm what the model cannot assess: {', '.join(unconfirmed)}.")
        reports.sign(tx, seen, report, signer, confirmed)
