"""Priors: the earlier studies of a study's patient, with their images and reports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.views import View
from hrgr_core.reports.prior_findings import PriorReport
from hrgr_core.reports.report import Report
from hrgr_core.translation import tr
from hrgr_db import corrections, outside_reports, rejections, reports, studies
from hrgr_db.database import Transaction
from hrgr_db.outside_reports import OutsideReport
from hrgr_db.records import Image, Study, StudyKind
from hrgr_db.reports import Addendum, Signature
from hrgr_db.studies import ConflictKind

_CHEST = re.compile(r"chest|thora(x|cic$)|cxr|lung|rib|heart|胸(?![椎腰])|肺|肋", re.IGNORECASE)
_OTHER_PART = re.compile(
    r"abdom|kub|pelvi|spine|skull|head|neck|shoulder|clavicle|humerus|elbow|forearm|wrist|femur"
    r"|ankle|extremity|breast|mammo|\b(arm|hand|finger|thumb|hip|knee|leg|foot|toe)s?\b"
    r"|[腹盆椎颅颈肩肘腕手髋膝踝足]|乳腺",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Prior:
    """An earlier study of the same patient."""

    study: Study
    date: date
    images: tuple[Image, ...]
    """All its images, including those that could not be read."""
    report: Report | None
    """The signed report. An unsigned one is never passed on."""
    signature: Signature | None
    addenda: tuple[Addendum, ...]
    outside: tuple[OutsideReport, ...] = ()
    """The reports written elsewhere. The final ones come first, and among equals the newest."""
    is_signed_as_anothers: bool = False
    """Whether the report was signed while the study was filed under another patient."""

    @property
    def description(self) -> str:
        return self.study.exam.description

    @property
    def may_be_chest(self) -> bool:
        return not names_another_part(self.description)

    def shares_a_view(self, images: Sequence[Image]) -> bool:
        """Return whether it has a readable image that may be of the same view as one of these."""
        own = {each.instance.view for each in self.images if each.instance.path}
        other = {each.instance.view for each in images}
        return bool(own and other and (own & other or View.UNKNOWN in own | other))

    def to_follow(self) -> PriorReport:
        """Return its signed report. Ask `why_not_followed` first."""
        report = self.report or Report()
        addenda = tuple(each.text for each in self.addenda)
        return PriorReport(
            self.study.id, self.date, report.findings.text, report.impression, addenda
        )

    def why_not_followed(self) -> str:
        """Return why no text may be carried from its report, or "" if it may."""
        who = self.study.patient.identity
        if self.report is None:
            reason = tr("The study of {} has no report that was signed here.")
        elif self.is_signed_as_anothers:
            reason = tr("The report of {} was signed under another identity.")
        elif not (who.name or who.birth_date):
            reason = tr("Only a patient ID, with no name or birth date, links the study of {}.")
        elif self.to_follow().is_disowned:
            reason = tr("An addendum says that the report of {} is wrong.")
        else:
            return ""
        return tr("Nothing was carried. {}").format(reason.format(self.date))


def names_another_part(text: str) -> bool:
    """Return whether a description or a body part names some other part, and not the chest."""
    return bool(_OTHER_PART.search(text)) and not _CHEST.search(text)


def priors_of(workspace: Workspace, study_id: int) -> list[Prior]:
    """Return the priors with this study's patient ID, issuer, name and birth date, newest first."""
    with workspace.db.read() as tx:
        study = studies.get_study(tx, study_id)
        earlier = studies.priors_of(tx, study) if study.patient.identity.patient_id else []
        if not earlier or _has_identity_conflict(tx, study):
            return []
        return [
            _prior(tx, prior, prior.exam.performed_on)
            for prior in earlier
            if prior.exam.performed_on
            and not (prior.is_signed_on_rejected or _has_identity_conflict(tx, prior))
        ]


def is_report_of(report: OutsideReport, study: Study) -> bool:
    """Return whether an outside report belongs to a study.

    It must have the study's UID and patient ID. Other demographics count only where both give them,
    since a RIS often omits them.
    """
    one, other = report.patient, study.patient.identity
    details = (
        (one.issuer, other.issuer),
        (one.name.casefold(), other.name.casefold()),
        (one.birth_date, other.birth_date),
    )
    return (
        study.exam.kind is StudyKind.DICOM
        and (report.study_uid, one.patient_id) == (study.exam.uid, other.patient_id)
        and all(said == known for said, known in details if said and known)
    )


def _prior(tx: Transaction, study: Study, day: date) -> Prior:
    report, signature = reports.signed_report(tx, study.id) or (None, None)
    views = tuple(studies.images_of(tx, study.id))
    written = reports.addenda_of(tx, study.id)
    outside, former = _outside_reports(tx, study), corrections.signed_under(tx, study)
    if report:  # An archive's preliminary report has no file, and gives way to its final one.
        outside = tuple(each for each in outside if each.path)
    return Prior(study, day, views, report, signature, written, outside, former is not None)


def _outside_reports(tx: Transaction, study: Study) -> tuple[OutsideReport, ...]:
    """Return a study's outside reports, without those that were rejected or replaced."""
    held = outside_reports.of_study_uids(tx, [study.exam.uid])[study.exam.uid]
    rejected = (
        {each.sop_uid for each in rejections.list_rejections(tx, [study.exam.uid])} if held else ()
    )
    own = [
        report for report in held if is_report_of(report, study) and report.sop_uid not in rejected
    ]
    current = [old for old in own if not any(_replaces(new, old) for new in own)]
    return tuple(sorted(current, key=_finality_and_time)[::-1])


def _replaces(new: OutsideReport, old: OutsideReport) -> bool:
    """Return whether `new` is final, names `old` and, if that was final too, repeats its text."""
    # Some systems send an addendum alone, which would otherwise hide the report that it amends.
    return (
        new.is_final
        and old.sop_uid in new.predecessors
        and new.sop_uid not in old.predecessors
        and (not old.is_final or all(line in new.text for line in old.text.split("\n")))
    )


def _finality_and_time(report: OutsideReport) -> tuple[bool, float]:
    return report.is_final, report.written_at.timestamp() if report.written_at else 0


def _has_identity_conflict(tx: Transaction, study: Study) -> bool:
    """Return whether the study, or one of its images, is also filed under another patient."""
    harmless = (ConflictKind.PATIENT_ID, ConflictKind.ACCESSION)
    return any(
        conflict.kind not in harmless and conflict.other != study.patient.identity
        for conflict in studies.conflicts_of(tx, study.id)
    )
