"""Reading a study: opening it, recording its drafts, and saving and signing its report."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from hrgr_app.services.corrections import draft_for_corrected_age
from hrgr_app.services.layouts import LayoutSets, read_layouts
from hrgr_app.services.pacs.outbox import queue_report
from hrgr_app.services.workspace import Workspace
from hrgr_core.drafts import Draft, WarningKind
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.views import View
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language
from hrgr_core.reports.layouts import Layout, choose_layout
from hrgr_core.reports.problems import Problem
from hrgr_core.reports.report import Report, Section, StoredDraft
from hrgr_core.reports.signing import require_complete, require_filled
from hrgr_core.translation import tr
from hrgr_db import audit, corrections, leases, models, reopenings, reports, studies, templates
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.corrections import Correction
from hrgr_db.database import Transaction
from hrgr_db.leases import Lease
from hrgr_db.records import Identity, Image, Status, Study, User
from hrgr_db.reports import Addendum, ReportVersion, Signature
from hrgr_db.studies import Conflict

_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Case:
    """Everything that the window shows of one study, loaded in one transaction."""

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
    redrafts: dict[int, Draft]
    """By id, the later drafts that the findings refer to."""
    addenda: tuple[Addendum, ...]
    working_addenda: dict[int, str]
    """By the author's id, the text of an addendum that is not yet signed."""
    lease: Lease | None = None
    """The lease of whichever window has the study open, which may be this one."""
    displaced: tuple[ReportVersion, ...] = ()
    """The texts that are in the history because someone else took the report over."""
    corrections: tuple[Correction, ...] = ()
    signed_under: Identity | None = None
    """The other patient whose study this was when it was signed."""
    former_prior_dates: frozenset[str] = frozenset()
    """The dates in an unsigned report that are those of studies which have left this patient."""
    layouts: LayoutSets = field(default_factory=dict)

    def layout_for(self, reader: User | None, written_in: Language) -> Layout:
        """Return the layout in which a reader writes this study's findings."""
        owners = (reader.id, None) if reader else (None,)
        sets = [self.layouts[owner] for owner in owners if owner in self.layouts]
        return choose_layout(sets, self.study.exam.description, written_in)

    @property
    def is_closed(self) -> bool:
        """Return whether its report and annotations can no longer change."""
        return self.signature is not None or self.study.status is Status.REMOVED

    @property
    def is_begun_for_another(self) -> bool:
        """Return whether its unsigned report was begun while it was another patient's study."""
        has_moved_text = any(
            each.act is AuditAction.MOVED and each.report for each in self.corrections
        )
        return has_moved_text and self.study.status is Status.IN_PROGRESS


def open_case(workspace: Workspace, study_id: int) -> Case:
    """Load a study with its images, report, drafts, addenda and lease."""
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
        signed = reports.signed_report(tx, study_id)
        report, signature = signed or (reports.working_report(tx, study_id), None)
        report = report or Report(indication=study.exam.indication)
        every_image = studies.images_of(tx, study_id)
        corrected = tuple(corrections.of_study(tx, study_id))
        named = set(() if signature else _DATE.findall("\n".join(report.sections.values())))
        case = Case(
            study=study,
            images=tuple(image for image in every_image if image.instance.path),
            missing=tuple(image for image in every_image if not image.instance.path),
            conflicts=tuple(studies.conflicts_of(tx, study_id)),
            report=report,
            signature=signature,
            draft=reports.get_draft(tx, report.draft_id) if report.draft_id else None,
            offer=None if signature else _current_draft(tx, study),
            redrafts=reports.drafts_by_id(tx, replace(report, draft_id=None).draft_ids),
            addenda=reports.addenda_of(tx, study_id) if signature else (),
            working_addenda=reports.working_addenda(tx, study_id) if signature else {},
            lease=leases.current(tx).get(study_id),
            displaced=tuple(
                each for each in reports.versions_of(tx, study_id) if each.is_displaced
            ),
            corrections=corrected,
            signed_under=corrections.signed_under(tx, study) if corrected else None,
            former_prior_dates=corrections.former_study_dates(tx, study.patient, named),
            layouts=read_layouts(tx),
        )
    if stored := case.draft or case.offer:
        _load_lexicon(stored.draft)
    return case


def load_images(workspace: Workspace, study: Study) -> tuple[Image, ...]:
    """Return a study's readable images, as in `Case.images`."""
    with workspace.db.read() as tx:
        return tuple(image for image in studies.images_of(tx, study.id) if image.instance.path)


def record_draft(workspace: Workspace, asked: Case, draft: Draft) -> StoredDraft:
    """Store a draft and the views that it guessed. `asked` is the case that went to the model."""
    _load_lexicon(draft)
    with workspace.db.write() as tx:
        for image, view in zip(asked.images, draft.views, strict=False):
            if view is not View.UNKNOWN:
                studies.guess_view(tx, image.id, view)
        # The images are sorted by view, so their places may change as soon as it is guessed.
        study, given = asked.study, tuple(image.id for image in asked.images)
        draft = replace(draft_for_corrected_age(draft, study), image_ids=given)
        return reports.add_draft(tx, study.id, study.image_revision, draft)


def record_redraft(
    workspace: Workspace, seen: Study, draft: Draft, ticked: Collection[str]
) -> StoredDraft:
    """Store the draft that the model wrote for some ticked findings."""
    with workspace.db.write() as tx:
        return reports.add_draft(
            tx, seen.id, seen.image_revision, draft_for_corrected_age(draft, seen), ticked
        )


def choose_view(workspace: Workspace, image_id: int, view: View) -> None:
    """Store the view that a reader chose for an image."""
    with workspace.db.write() as tx:
        studies.choose_view(tx, image_id, view)


def save_report(workspace: Workspace, seen: Study, report: Report, author: User | None) -> int:
    """Save an unsigned report and return its new revision. `seen` is the study on screen."""
    with workspace.db.write() as tx:
        reports.archive_other_authors_text(tx, seen.id, report, author)
        reports.save(tx, seen, report, author)
        return studies.get_study(tx, seen.id).report_revision


def resolve_uncertain_save(workspace: Workspace, seen: Study, sent: Report) -> Study:
    """Return `seen`, with the next revision if a save whose answer was lost was stored."""
    with workspace.db.write() as tx:  # As a writer it waits for that save, if it is still landing.
        revision = studies.get_study(tx, seen.id).report_revision
        is_stored = (
            revision == seen.report_revision + 1 and reports.working_report(tx, seen.id) == sent
        )
    return replace(seen, report_revision=revision) if is_stored else seen


def keep_displaced(workspace: Workspace, study_id: int, report: Report, author: User) -> None:
    """Put in the history a text that could not be saved because someone else took over."""
    with workspace.db.write() as tx:
        reports.archive_displaced(tx, study_id, report, author)


def park_report(workspace: Workspace, seen: Study, report: Report, author: User) -> None:
    """Save the report, and keep this version of it in the history."""
    with workspace.db.write() as tx:
        reports.archive_other_authors_text(tx, seen.id, report, author)
        reports.park(tx, seen, report, author)


def sign_report(
    workspace: Workspace,
    seen: Study,
    report: Report,
    signer: User,
    acknowledged: Sequence[Problem] = (),
    reopenable_for: timedelta = timedelta(),
) -> None:
    """Sign the report, and record each problem that the signer has `acknowledged`.

    It is not sent until `reopenable_for` has passed.
    """
    with workspace.db.write() as tx:
        _check_ready(tx, seen, report)
        reports.archive_other_authors_text(tx, seen.id, report, signer)
        _record_acknowledged(tx, seen.id, acknowledged, signer)
        reports.sign(tx, seen, report, signer, reopenable_for=reopenable_for)
        queue_report(tx, seen.id)


def reopen_report(workspace: Workspace, study_id: int, reader: User) -> None:
    """Make a report editable again, if this reader has just signed it and it has gone nowhere."""
    with workspace.db.write() as tx:
        reopenings.reopen(tx, study_id, reader)


def mark_preliminary(
    workspace: Workspace,
    seen: Study,
    report: Report,
    author: User,
    acknowledged: Sequence[Problem] = (),
) -> None:
    """Release the report as preliminary. Clinicians act on it, so it must be complete too."""
    with workspace.db.write() as tx:
        _check_ready(tx, seen, report)
        reports.archive_other_authors_text(tx, seen.id, report, author)
        _record_acknowledged(tx, seen.id, acknowledged, author)
        reports.mark_preliminary(tx, seen, report, author)


def save_addendum(workspace: Workspace, study_id: int, text: str, author: User) -> None:
    """Save an author's unsigned addendum."""
    with workspace.db.write() as tx:
        reports.save_working_addendum(tx, study_id, text, author)


def sign_addendum(
    workspace: Workspace,
    study_id: int,
    text: str,
    author: User,
    acknowledged: Sequence[Problem] = (),
    *,
    patient_id: int | None = None,
) -> None:
    """Sign an addendum. With `patient_id`, refuse it if the study is now another patient's."""
    if not text.strip():
        raise HrgrError(tr("An empty addendum cannot be signed."))
    require_filled({Section.ADDENDUM: text})
    with workspace.db.write() as tx:
        if patient_id not in (None, studies.get_study(tx, study_id).patient.id):
            raise HrgrError(tr("This study has been moved to another patient."))
        _record_acknowledged(tx, study_id, acknowledged, author)
        reports.add_addendum(tx, study_id, text.strip(), author)
        queue_report(tx, study_id)


def _load_lexicon(draft: Draft) -> None:
    """Load the draft's lexicon on this thread, since the first parse would freeze the window."""
    language(draft.language).parse("")


def _current_draft(tx: Transaction, study: Study) -> StoredDraft | None:
    """Return the stored draft of the study's present images, templates and model, if any."""
    offer = reports.latest_draft(
        tx, study.id, study.image_revision, since=templates.last_changed(tx)
    )
    if offer and (active := models.active(tx)) and offer.draft.model != active.version:
        return None
    # A file that the model could not read may be back by now.
    if offer and any(w.kind is WarningKind.UNREADABLE_IMAGE for w in offer.draft.warnings):
        return None
    return offer


def _check_ready(tx: Transaction, study: Study, report: Report) -> None:
    first_draft = reports.source_drafts(tx, study.id, report).get(None)
    require_complete(report, first_draft, study.exam.indication)


def _record_acknowledged(
    tx: Transaction, study_id: int, problems: Sequence[Problem], reader: User
) -> None:
    """Enter each problem by kind and finding. The audit trail never holds a report's words."""
    details = (
        f"problem={each.kind}" + (f" finding={each.finding}" if each.finding else "")
        for each in problems
    )
    audit.record_all(
        tx, [AuditEvent(AuditAction.ACKNOWLEDGED, study_id, each) for each in details], reader
    )
