"""From what the workspace holds of a study to the record that every format is made of."""

from dataclasses import dataclass, replace

from hrgr_app.services.export.originals import describe_study
from hrgr_app.services.settings import FALLBACK_ENCODING, Setting
from hrgr_app.services.workspace import Workspace
from hrgr_core.editing.questions import questions_in
from hrgr_core.errors import HrgrError
from hrgr_core.interop.identifiers import short_id
from hrgr_core.interop.passages import one_line, plain
from hrgr_core.interop.record import Amendment, Letterhead, OutgoingReport, Section, Standing
from hrgr_core.interop.wording import moment_text, wording
from hrgr_core.names import findings_in_words
from hrgr_core.nlp.languages import language_of
from hrgr_core.translation import tr
from hrgr_db import addenda, conflicts, corrections, exports, reports, settings, studies
from hrgr_db.backup import changes
from hrgr_db.database import Transaction
from hrgr_db.records import ConflictKind, Identity, Status, Study
from hrgr_db.report_records import Report, Signature

LETTERHEAD = Setting("letterhead", Letterhead(), for_site=True)


@dataclass(frozen=True)
class Shown:
    """What a window has on screen, which may be ahead of the workspace or behind it."""

    report: Report
    version: int
    """0 for an unsigned report, else one more than the number of its addenda."""
    patient: Identity | None = None


def outgoing_report(
    workspace: Workspace, study_id: int, *, version: int | None = None, shown: Shown | None = None
) -> OutgoingReport:
    """The latest version, unless an earlier one is named: 1 is the report as first signed."""
    with workspace.db.read() as tx:
        study = studies.get(tx, study_id)
        _check_filing(study, shown)
        report, standing, signature = _text_and_standing(tx, study, shown)
        written = addenda.of_study(tx, study_id)
        site = settings.of_user(tx, None)
        origin = changes.origin(tx)
        clashes = conflicts.of_study(tx, study_id)
        former = corrections.signed_under(tx, study)
        reported = exports.reported_images(tx, study_id)
        key = short_id(str(study_id), study.exam.uid, exports.received_at(tx, study_id).isoformat())
    latest = 1 + len(written) if standing is Standing.FINAL else 0
    if shown and shown.version != latest:
        raise HrgrError(tr("This report has changed in another window; open the study again."))
    if version is not None and not min(latest, 1) <= version <= latest:
        raise HrgrError(tr("This report has no version {}.").format(version))
    if report.is_empty:
        raise HrgrError(tr("This study has no report to export yet."))
    if unanswered := questions_in(report.findings):
        message = tr("Answer the report's open questions first: {}.")
        raise HrgrError(message.format(findings_in_words(unanswered)))
    patient, examination = describe_study(
        workspace, study, key, reported, FALLBACK_ENCODING.read(site) or None
    )
    if any(clash.kind is ConflictKind.INSTANCE_UID for clash in clashes):
        examination = replace(examination, images=())  # A reference could lead to another picture.
    language = language_of(f"{report.findings.text}\n{report.impression}").code
    in_doubt = {clash.kind for clash in clashes if clash.puts_in_doubt(study)}
    return OutgoingReport(
        patient=patient,
        study=examination,
        sections=_sections(report, language),
        standing=standing,
        signer=one_line(signature.signer) if signature and signature.signer else None,
        signed_at=signature.signed_at.astimezone() if signature else None,
        addenda=tuple(
            Amendment(one_line(each.author), each.written_at.astimezone(), plain(each.text))
            for each in written[: (version or latest) - 1]
        ),
        language=language,
        site=LETTERHEAD.read(site),
        origin=origin,
        has_identity_conflict=bool(in_doubt - {ConflictKind.ACCESSION}),
        shares_accession=ConflictKind.ACCESSION in in_doubt,
        is_signed_on_rejected=study.is_signed_on_rejected,
        has_late_view=study.has_late_view,
        is_signed_as_anothers=former is not None,
    )


def _check_filing(study: Study, shown: Shown | None) -> None:
    if study.status is Status.REMOVED:
        raise HrgrError(tr("This study has been removed."))
    if shown and shown.patient not in (None, study.patient.identity):
        raise HrgrError(tr("This study has been moved to another patient."))


def _text_and_standing(
    tx: Transaction, study: Study, shown: Shown | None
) -> tuple[Report, Standing, Signature | None]:
    if signed := reports.signed(tx, study.id):
        return signed[0], Standing.FINAL, signed[1]
    report = shown.report if shown else reports.working(tx, study.id) or Report()
    marked = [each for each in reports.versions(tx, study.id) if each.status is Status.PRELIMINARY]
    # A study stays preliminary while its text is edited, but the edits have passed no check.
    is_marked = marked and study.status is Status.PRELIMINARY
    if is_marked and _wording(marked[-1].report) == _wording(report):
        return report, Standing.PRELIMINARY, Signature(marked[-1].author, marked[-1].written_at)
    return report, Standing.DRAFT, None


def _wording(report: Report) -> object:
    return {kind: plain(text) for kind, text in report.sections.items()}, report.told


def _sections(report: Report, language: str) -> tuple[Section, ...]:
    texts = dict(report.sections)
    if told := report.told:
        at = moment_text(told.at.astimezone())
        texts["communication"] = wording(language)["told"].format(person=told.person, time=at)
    return tuple(Section(kind, plain(text)) for kind, text in texts.items() if plain(text))
