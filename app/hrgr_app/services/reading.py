"""Reading a study: opening it, recording its drafts, and saving and signing its report."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from hrgr_app.services.corrections import draft_for_corrected_age
from hrgr_app.services.critical_results import (
    CriticalStatus,
    critical_status,
    note_addenda,
    note_report,
    raise_results,
)
from hrgr_app.services.layouts import LayoutSets, read_layouts
from hrgr_app.services.own_wording import for_reader
from hrgr_app.services.pacs.outbox import queue_preliminary, queue_report
from hrgr_app.services.roles import Permission, require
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
from hrgr_db import (
    accounts,
    audit,
    corrections,
    cosignatures,
    leases,
    models,
    reopenings,
    reports,
    studies,
    templates,
)
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.corrections import Correction
from hrgr_db.cosignatures import Cosignature, Feedback
from hrgr_db.database import Transaction
from hrgr_db.drafts import add_draft, drafts_by_id, get_draft, latest_draft, source_drafts
from hrgr_db.leases import Lease
from hrgr_db.records import Grade, Identity, Image, Status, Study, User
from hrgr_db.reports import Addendum, ReportVersion, Signature
from hrgr_db.studies import Conflict

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NO_FEEDBACK = Feedback()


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
    critical: CriticalStatus = field(default_factory=CriticalStatus)
    preliminary: ReportVersion | None = None
    """The resident's version of the unsigned report, while that waits for an attending."""
    preliminary_addenda: dict[int, ReportVersion] = field(default_factory=dict)
    """The residents' waiting addenda, by the id of each reader whose text continues one."""
    cosignatures: tuple[Cosignature, ...] = ()
    worded: StoredDraft | None = None
    """The offer, under its id, as it reads in the present reader's own wording."""

    @property
    def reworded_offer(self) -> Draft | None:
        """Return what to offer this reader, if the stored offer is in another wording."""
        offer, worded = self.offer, self.worded
        return (
            worded.draft if offer and worded and worded.id == offer.id and worded != offer else None
        )

    def addendum_to_continue(self, reader: User) -> ReportVersion | None:
        """Return the resident's waiting addendum that this reader's editor holds, or is to hold."""
        if reader.id in self.working_addenda or not Permission.SIGN.allows(reader):
            return self.preliminary_addenda.get(reader.id)
        return min(self.preliminary_addenda.values(), key=lambda each: each.id, default=None)

    def layout_for(self, reader: User | None, written_in: Language) -> Layout:
        """Return the layout in which a reader writes this study's findings."""
        owners = (reader.id, None) if reader else (None,)
        sets = [self.layouts[owner] for owner in owners if owner in self.layouts]
        return choose_layout(sets, self.study.exam.description, written_in)

    @property
    def residents(self) -> dict[int, str]:
        """Return who wrote each co-signed version: 1 is the report, and 2 its first addendum."""
        return {each.version: each.preliminary.author for each in self.cosignatures}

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
        report, signature = None, None
        if study.status.has_report:
            signed = reports.signed_report(tx, study_id)
            report, signature = signed or (reports.working_report(tx, study_id), None)
        report = report or Report(indication=study.exam.indication)
        every_image = studies.images_of(tx, study_id)
        corrected = tuple(corrections.of_study(tx, study_id))
        named = set(() if signature else _DATE.findall("\n".join(report.sections.values())))
        versions = reports.versions_of(tx, study_id)
        case = Case(
            study=study,
            images=tuple(image for image in every_image if image.instance.path),
            missing=tuple(image for image in every_image if not image.instance.path),
            conflicts=tuple(studies.conflicts_of(tx, study_id)),
            report=report,
            signature=signature,
            draft=get_draft(tx, report.draft_id) if report.draft_id else None,
            offer=None if signature else _current_draft(tx, study),
            redrafts=drafts_by_id(tx, replace(report, draft_id=None).draft_ids),
            addenda=reports.addenda_of(tx, study_id) if signature else (),
            working_addenda=reports.working_addenda(tx, study_id) if signature else {},
            lease=leases.current(tx).get(study_id),
            displaced=tuple(each for each in versions if each.is_displaced),
            corrections=corrected,
            signed_under=corrections.signed_under(tx, study) if corrected else None,
            former_prior_dates=corrections.former_study_dates(tx, study.patient, named),
            layouts=read_layouts(tx),
            critical=critical_status(tx, study_id),
        )
        if any(each.status is Status.PRELIMINARY for each in versions):
            case = replace(
                case,
                preliminary=reports.awaiting_cosigning(tx, study_id),
                preliminary_addenda=reports.addenda_awaiting_cosigning(tx, study_id),
                cosignatures=tuple(cosignatures.of_study(tx, study_id)),
            )
        if case.offer and not study.status.has_report:
            worded = replace(case.offer, draft=for_reader(tx, workspace.reader, case.offer.draft))
            case = replace(case, worded=worded)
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
    draft = _in_readers_wording(workspace, draft)
    with workspace.db.write() as tx:
        for image, view in zip(asked.images, draft.views, strict=False):
            if view is not View.UNKNOWN:
                studies.guess_view(tx, image.id, view)
        # The images are sorted by view, so their places may change as soon as it is guessed.
        study, given = asked.study, tuple(image.id for image in asked.images)
        draft = replace(draft_for_corrected_age(draft, study), image_ids=given)
        return add_draft(tx, study.id, study.image_revision, draft)


def record_reworded(workspace: Workspace, seen: Study, draft: Draft) -> StoredDraft:
    """Store a case's `reworded_offer`, which then is the study's offer."""
    with workspace.db.write() as tx:
        return add_draft(tx, seen.id, seen.image_revision, draft)


def record_redraft(
    workspace: Workspace, seen: Study, draft: Draft, ticked: Collection[str]
) -> StoredDraft:
    """Store the draft that the model wrote for some ticked findings."""
    draft = _in_readers_wording(workspace, draft)
    with workspace.db.write() as tx:
        return add_draft(
            tx, seen.id, seen.image_revision, draft_for_corrected_age(draft, seen), ticked
        )


def choose_view(workspace: Workspace, image_id: int, view: View) -> None:
    """Store the view that a reader chose for an image."""
    with workspace.db.write() as tx:
        studies.choose_view(tx, image_id, view)


def save_report(workspace: Workspace, seen: Study, report: Report, author: User | None) -> int:
    """Save an unsigned report and return its new revision. `seen` is the study on screen."""
    with workspace.db.write() as tx:
        if author:  # What is typed before anybody has given a name must not be lost.
            require(tx, author, Permission.REPORT)
        reports.archive_other_authors_text(tx, seen.id, report, author)
        reports.save(tx, seen, report, author)
        note_report(tx, seen.id, report)
    return seen.report_revision + 1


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
        require(tx, author, Permission.REPORT)
        reports.archive_other_authors_text(tx, seen.id, report, author)
        reports.park(tx, seen, report, author)
        note_report(tx, seen.id, report)


def sign_report(
    workspace: Workspace,
    seen: Study,
    report: Report,
    signer: User,
    acknowledged: Sequence[Problem] = (),
    reopenable_for: timedelta = timedelta(),
    feedback: Feedback = _NO_FEEDBACK,
) -> Status:
    """Sign the report, record each problem that was `acknowledged`, and return the new status.

    A resident's signature makes it preliminary. An attending's makes it final, and co-signs it if
    it is a resident's. A final report is not sent until `reopenable_for` has passed.
    """
    with workspace.db.write() as tx:
        if _needs_cosigning(tx, signer):
            _mark_preliminary(tx, seen, report, signer, acknowledged)
            return Status.PRELIMINARY
        residents = _by_another(reports.awaiting_cosigning(tx, seen.id), signer)
        is_major = residents is not None and feedback.grade is Grade.MAJOR
        _hand_in(tx, seen, report, signer, acknowledged, is_major=is_major)
        reports.sign(tx, seen, report, signer, reopenable_for=reopenable_for)
        if residents:
            cosignatures.add(tx, seen.id, residents, signer, feedback)
        queue_report(tx, seen.id)
    return Status.SIGNED


def reopen_report(workspace: Workspace, study_id: int, reader: User) -> None:
    """Make a report editable again, if this reader has just signed it and it has gone nowhere."""
    with workspace.db.write() as tx:
        require(tx, reader, Permission.SIGN)
        reopenings.reopen(tx, study_id, reader)


def mark_preliminary(
    workspace: Workspace,
    seen: Study,
    report: Report,
    author: User,
    acknowledged: Sequence[Problem] = (),
) -> Status:
    """Release the report as preliminary. Clinicians act on it, so it must be complete too."""
    with workspace.db.write() as tx:
        _mark_preliminary(tx, seen, report, author, acknowledged)
    return Status.PRELIMINARY


def save_addendum(
    workspace: Workspace, study_id: int, text: str, author: User, cosigning: int | None = None
) -> None:
    """Save an author's unsigned addendum. `cosigning` is the resident's version that it edits."""
    with workspace.db.write() as tx:
        require(tx, author, Permission.REPORT)
        waiting = _waiting_addendum(tx, study_id, cosigning)
        reports.save_working_addendum(tx, study_id, text, author, waiting.id if waiting else None)
        note_addenda(tx, study_id)


def sign_addendum(
    workspace: Workspace,
    study_id: int,
    text: str,
    author: User,
    acknowledged: Sequence[Problem] = (),
    *,
    patient_id: int | None = None,
    cosigning: int | None = None,
    feedback: Feedback = _NO_FEEDBACK,
) -> Status:
    """Sign an addendum, and return its status, which is preliminary for a resident's.

    With `patient_id`, it is refused if the study is now another patient's. `cosigning` is the id
    of the resident's version that it takes the place of.
    """
    if not (text := text.strip()):
        raise HrgrError(tr("An empty addendum cannot be signed."))
    require_filled({Section.ADDENDUM: text})
    with workspace.db.write() as tx:
        needs_cosigning = _needs_cosigning(tx, author)
        if patient_id not in (None, studies.get_study(tx, study_id).patient.id):
            raise HrgrError(tr("This study has been moved to another patient."))
        residents = _still_waiting(tx, study_id, cosigning) if cosigning else None
        raise_results(tx, study_id, Report.of_addendum(text), author)
        _record_acknowledged(tx, study_id, acknowledged, author)
        if needs_cosigning:
            reports.add_preliminary_addendum(tx, study_id, text, author)
        else:
            reports.add_addendum(tx, study_id, text, author)
            if residents:
                reports.end_preliminary_addendum(tx, study_id, residents)
            if residents and residents.author_id != author.id:
                cosignatures.add(tx, study_id, residents, author, feedback)
            queue_report(tx, study_id)
        note_addenda(tx, study_id)
    return Status.PRELIMINARY if needs_cosigning else Status.SIGNED


def decline_addendum(
    workspace: Workspace, study_id: int, version_id: int, attending: User, feedback: Feedback
) -> None:
    """End the wait of a resident's addendum without signing it. The history keeps its text."""
    with workspace.db.write() as tx:
        require(tx, attending, Permission.SIGN)
        if not feedback.comment:
            raise HrgrError(tr("Say why in the note to the resident."))
        residents = _still_waiting(tx, study_id, version_id)
        reports.end_preliminary_addendum(tx, study_id, residents)
        cosignatures.add(tx, study_id, residents, attending, feedback, is_declined=True)
        note_addenda(tx, study_id)


def _needs_cosigning(tx: Transaction, signer: User) -> bool:
    """Return whether a signature is a resident's, and raise if it is no reader's at all."""
    require(tx, signer, Permission.REPORT)
    return not Permission.SIGN.allows(accounts.get_account(tx, signer.id).user)


def _by_another(version: ReportVersion | None, signer: User) -> ReportVersion | None:
    """Leave out the signer's own version. A resident may have become an attending since."""
    return version if version and version.author_id != signer.id else None


def _waiting_addendum(
    tx: Transaction, study_id: int, version_id: int | None
) -> ReportVersion | None:
    waiting = reports.addenda_awaiting_cosigning(tx, study_id).values() if version_id else ()
    return next((each for each in waiting if each.id == version_id), None)


def _still_waiting(tx: Transaction, study_id: int, version_id: int) -> ReportVersion:
    if (version := _waiting_addendum(tx, study_id, version_id)) is None:
        raise HrgrError(tr("The resident's addendum has been co-signed or withdrawn since."))
    return version


def _mark_preliminary(
    tx: Transaction, seen: Study, report: Report, author: User, acknowledged: Sequence[Problem]
) -> None:
    needs_cosigning = _needs_cosigning(tx, author)
    _hand_in(tx, seen, report, author, acknowledged)
    reports.mark_preliminary(tx, seen, report, author, needs_cosigning=needs_cosigning)
    queue_preliminary(tx, seen)


def _hand_in(
    tx: Transaction,
    seen: Study,
    report: Report,
    author: User,
    acknowledged: Sequence[Problem],
    *,
    is_major: bool = False,
) -> None:
    """Do what comes before any signature: check the report, and record what it leaves open."""
    first_draft = source_drafts(tx, seen.id, report).get(None)
    require_complete(report, first_draft, seen.exam.indication)
    reports.archive_other_authors_text(tx, seen.id, report, author)
    raise_results(tx, seen.id, report, author, is_major=is_major)
    _record_acknowledged(tx, seen.id, acknowledged, author)


def _in_readers_wording(workspace: Workspace, draft: Draft) -> Draft:
    with workspace.db.read() as tx:
        return for_reader(tx, workspace.reader, draft)


def _load_lexicon(draft: Draft) -> None:
    """Load the draft's lexicon on this thread, since the first parse would freeze the window."""
    language(draft.language).parse("")


def _current_draft(tx: Transaction, study: Study) -> StoredDraft | None:
    """Return the stored draft of the study's present images, templates and model, if any."""
    offer = latest_draft(tx, study.id, study.image_revision, since=templates.last_changed(tx))
    if offer and (active := models.active(tx)) and offer.draft.model != active.version:
        return None
    # A file that the model could not read may be back by now.
    if offer and any(w.kind is WarningKind.UNREADABLE_IMAGE for w in offer.draft.warnings):
        return None
    return offer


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
