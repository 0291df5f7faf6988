"""Describing a study in words, the same way in the worklist, the banner and every dialog."""

from datetime import timedelta

from hrgr_core.imaging.views import View
from hrgr_core.reports.critical import subjects_in_words
from hrgr_core.translation import join_clauses, tr
from hrgr_db.leases import Lease
from hrgr_db.records import Status, Study, StudyKind
from hrgr_db.worklist import WorklistEntry

STATUS_ICONS = {
    Status.UNREAD: ("mdi6.record", "info"),
    Status.IN_PROGRESS: ("mdi6.pencil", "warning"),
    Status.PRELIMINARY: ("mdi6.clock-outline", "warning"),
    Status.SIGNED: ("mdi6.check", "success"),
    Status.PRIOR: ("mdi6.history", "muted"),
    Status.REMOVED: ("mdi6.cancel", "error"),
}
"""The name of each status's icon, and of its colour."""


def is_urgent_and_waiting(study: Study) -> bool:
    """Return whether a study is marked urgent and has not been signed yet."""
    return study.is_urgent and study.status.is_waiting


def study_title(study: Study) -> str:
    """Return the patient's name, or whatever else tells this study from the next."""
    if name := study.patient.identity.name:
        return name
    if study.exam.kind is StudyKind.PICTURES:
        return study.exam.uid
    if study.exam.kind is StudyKind.COLLECTION:
        return tr("Study {}").format(study.exam.uid)
    return tr("Unnamed patient")


def entry_details(entry: WorklistEntry) -> str:
    """Return a worklist row's tooltip, with what tells two patients of one name apart."""
    study = entry.study
    who, exam = study.patient.identity, study.exam
    lines = (
        study_title(study),
        who.patient_id and tr("ID {}").format(who.patient_id),
        who.birth_date and tr("Born {}").format(who.birth_date),
        sex_and_age_text(study),
        " · ".join(filter(None, (exam.description, views_text(entry.views)))),
        performed_text(study),
        exam.accession and tr("Accession {}").format(exam.accession),
        exam.indication,
        critical_text(entry),
        entry.needs_attention and tr("Has a warning about its identity or its views"),
        entry.lease and tr("Open: {}").format(holder_text(entry.lease)),
    )
    return "\n".join(line for line in lines if line)


def critical_text(entry: WorklistEntry) -> str:
    """Return the critical results of a row that nobody has been told of, or else ""."""
    return (
        tr("Not yet told: {}").format(subjects_in_words(entry.critical)) if entry.critical else ""
    )


def holder_text(lease: Lease) -> str:
    """Return who has a study open, and at which station."""
    reader = lease.holder.reader or tr("Unnamed reader")
    return tr("{reader} at {station}").format(reader=reader, station=lease.holder.station)


def status_text(status: Status) -> str:
    """Return the name of a study's status."""
    return {
        Status.UNREAD: tr("Unread"),
        Status.IN_PROGRESS: tr("In progress"),
        Status.PRELIMINARY: tr("Preliminary"),
        Status.SIGNED: tr("Signed"),
        Status.PRIOR: tr("For comparison"),
        Status.REMOVED: tr("Removed"),
    }[status]


def entry_status_text(entry: WorklistEntry) -> str:
    """Return a row's status. A parked preliminary report still shows as preliminary."""
    if entry.awaits_cosigning:
        return tr("Addendum to co-sign") if entry.has_unsigned_addendum else tr("To co-sign")
    if entry.has_unsigned_addendum:
        return tr("Addendum not signed")
    if entry.is_parked and entry.study.status is Status.IN_PROGRESS:
        return tr("Parked")
    return status_text(entry.study.status)


def waiting_time_text(time: timedelta) -> str:
    """Return a waiting time in minutes, hours or days."""
    minutes = max(time // timedelta(minutes=1), 0)
    if minutes < 120:
        return tr("{} min").format(minutes)
    if time < timedelta(days=2):
        return tr("{} h").format(minutes // 60)
    return tr("{} d").format(time.days)


def sex_and_age_text(study: Study) -> str:
    """Return the patient's sex and their age at the study, as far as they are known."""
    sexes = {"F": tr("Female"), "M": tr("Male"), "O": tr("Other")}
    parts = (sexes.get(study.patient.identity.sex, ""), _age_text(study.exam.age_years))
    return join_clauses(filter(None, parts))


def performed_text(study: Study) -> str:
    """Return the study's date and time, as far as they are known."""
    day, time = study.exam.performed_on, study.exam.performed_at
    if day is None:
        return ""
    return f"{day} {time:%H:%M}" if time else str(day)


def views_text(views: tuple[View, ...]) -> str:
    """Return the number of views in words."""
    if not views:
        return tr("No images")
    return tr("1 view") if len(views) == 1 else tr("{} views").format(len(views))


def _age_text(years: float | None) -> str:
    if years is None:
        return ""
    if years < 2:
        return tr("{} mo").format(int(years * 12))
    return tr("{} y").format(int(years))
