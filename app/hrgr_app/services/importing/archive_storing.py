"""What an archive's report adds to its study, given what the workspace already holds."""

from datetime import UTC, datetime
from enum import StrEnum

from hrgr_app.services.importing.archive_folder import FolderStudy
from hrgr_app.services.importing.documents import in_utc
from hrgr_app.services.importing.filing import may_be_same_person
from hrgr_core.ris.cells import ReportStatus
from hrgr_core.ris.reports import SheetAddendum, SheetReport, words_of
from hrgr_core.translation import mark, tr
from hrgr_db import corrections, imported_reports, outside_reports, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Status, Study, StudyKind
from hrgr_db.reports import SignedElsewhere


class Outcome(StrEnum):
    """What an import does with a report or a study, in the order in which a preview lists them."""

    REFUSED = mark("Left out")
    KEPT = mark("The report here is kept")
    NO_REPORT = mark("Images without a report")
    NO_IMAGES = mark("Report without images")
    PRELIMINARY = mark("Kept as preliminary")
    ADDENDA = mark("New addenda")
    SIGNED = mark("Stored as signed")
    UNCHANGED = mark("Already here")


def stored_study(tx: Transaction, found: FolderStudy) -> Study | None:
    """Return the workspace's study that these files are, unless none is or two could be."""

    def fits(study: Study) -> bool:
        moves = corrections.moves(tx, study.id) if study.is_moved else ()
        known = (study.patient.identity, *(each.identity for each in moves[:1]))
        return any(may_be_same_person(found.identity, each) for each in known)

    fitting = list(filter(fits, studies.with_uid(tx, found.exam.uid, StudyKind.DICOM)))
    listed = [each for each in fitting if each.status is not Status.REMOVED] or fitting
    return listed[0] if len(listed) == 1 else None


def decide_outcome(
    tx: Transaction | None, study: Study | None, new: SheetReport
) -> tuple[Outcome, str]:
    """Return what becomes of a report, and why. `study` is None until its images are imported."""
    if new.status is ReportStatus.CANCELLED:
        signed = reports.signed_report(tx, study.id) if tx and study else None
        if signed and signed[1].signer is None:
            reason = tr(
                "It was cancelled after it was imported. Add an addendum, or remove the study."
            )
            return Outcome.REFUSED, reason
        return Outcome.NO_REPORT, tr("Its report was cancelled.")
    if not (new.text or new.addenda):
        return Outcome.NO_REPORT, tr("Its rows hold no text.")
    if tx and study and study.status is Status.REMOVED:
        return Outcome.REFUSED, tr("Its study was removed here. Bring it back first.")
    if tx and study and study.status.has_report:
        return _beside_a_report(tx, study, new)
    if not new.text:
        return Outcome.REFUSED, tr("It is an addendum to a report that the sheet does not hold.")
    if new.status.is_signed:
        return Outcome.SIGNED, ""
    if tx and study and _has_preliminary(tx, study, new):
        return Outcome.UNCHANGED, ""
    return Outcome.PRELIMINARY, tr(
        "It is not final, so it is only shown when its study is a prior."
    )


def store_report(tx: Transaction, study: Study, new: SheetReport) -> tuple[Outcome, str]:
    """Store what the report adds to its study, and return what `decide_outcome` does."""
    outcome, reason = decide_outcome(tx, study, new)
    if outcome is Outcome.PRELIMINARY:
        outside_reports.add(tx, _as_outside_report(study, new))
    if outcome is Outcome.SIGNED:
        elsewhere = SignedElsewhere(new.signer, in_utc(new.signed_at))
        reports.sign(tx, study, new.report, signer=None, elsewhere=elsewhere)
    if outcome in (Outcome.SIGNED, Outcome.ADDENDA):
        for addendum in _new_addenda(tx, study, new):
            # One with no time, or with only the day, is not put before its report.
            known = filter(None, map(in_utc, (addendum.signed_at, new.signed_at)))
            at = max(known, default=datetime.now(UTC))
            author = addendum.signer or tr("an unknown author")
            imported_reports.add_addendum(tx, study.id, addendum.text, author, at)
    return outcome, reason


def _beside_a_report(tx: Transaction, study: Study, new: SheetReport) -> tuple[Outcome, str]:
    signed = reports.signed_report(tx, study.id)
    if signed is None:
        return Outcome.KEPT, tr("Someone has begun a report of this study here.")
    if signed[1].signer is not None:
        return Outcome.KEPT, tr("This study was signed here.")
    if not new.status.is_signed:
        return Outcome.KEPT, tr("This study has a final report here, and the sheet's is not final.")
    if new.status is ReportStatus.FINAL and not _is_known(tx, study, new.text):
        return Outcome.KEPT, tr("Another report was imported for this study before.")
    return Outcome.ADDENDA if _new_addenda(tx, study, new) else Outcome.UNCHANGED, ""


def _new_addenda(tx: Transaction, study: Study, new: SheetReport) -> list[SheetAddendum]:
    """Return the addenda that the study lacks. A report that was amended since is one of them."""
    return [
        each for each in (new.as_addendum(), *new.addenda) if not _is_known(tx, study, each.text)
    ]


def _is_known(tx: Transaction, study: Study, text: str) -> bool:
    signed = reports.signed_report(tx, study.id)
    known = [each.text for each in reports.addenda_of(tx, study.id)]
    known += [signed[0].findings.text + signed[0].impression] if signed else []
    return not text or words_of(text) in map(words_of, known)


def _has_preliminary(tx: Transaction, study: Study, new: SheetReport) -> bool:
    held = outside_reports.of_study_uids(tx, [study.exam.uid])[study.exam.uid]
    return words_of(_as_outside_report(study, new).text) in (words_of(each.text) for each in held)


def _as_outside_report(study: Study, new: SheetReport) -> OutsideReport:
    # Only a few lines show without scrolling, so what may overturn the rest comes first.
    parts = (*(each.text for each in new.addenda), new.report.impression, new.report.findings.text)
    return OutsideReport(
        study_uid=study.exam.uid,
        sop_uid="",
        path="",
        patient=study.patient.identity,
        title="",
        text="\n".join(filter(None, parts)),
        is_verified=False,
        is_complete=False,
        authors=(new.signer,) if new.signer else (),
        written_at=in_utc(new.signed_at),
        predecessors=(),
    )
