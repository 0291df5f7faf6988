"""A study in words, the same in the worklist and in the banner."""

from datetime import timedelta

from PySide6.QtCore import QObject

from hrgr_core.imaging.views import View
from hrgr_core.translation import join_clauses, tr
from hrgr_db.leases import Lease
from hrgr_db.records import Status, Study, StudyKind
from hrgr_db.worklist import WorklistEntry

STATUS_LOOKS = {
    Status.UNREAD: ("mdi6.record", "info"),
    Status.IN_PROGRESS: ("mdi6.pencil", "warning"),
    Status.PRELIMINARY: ("mdi6.clock-outline", "warning"),
    Status.SIGNED: ("mdi6.check", "success"),
    Status.PRIOR: ("mdi6.history", "muted"),
    Status.REMOVED: ("mdi6.cancel", "error"),
}
"""An icon's name and a colour's."""


def is_urgent_and_waiting(study: Study) -> bool:
    return study.is_urgent and study.status.is_waiting


class StudyWords(QObject):
    def title(self, study: Study) -> str:
        """The patient's name, or whatever else tells this study from the next."""
        if name := study.patient.identity.name:
            return name
        if study.exam.kind is StudyKind.PICTURES:
            return study.exam.uid
        if study.exam.kind is StudyKind.COLLECTION:
            return tr("Study {}").format(study.exam.uid)
        return tr("Unnamed patient")

    def details(self, entry: WorklistEntry) -> str:
        """What a row has no room for, and what tells two people of one name apart."""
        study = entry.study
        who, exam = study.patient.identity, study.exam
        lines = (
            self.title(study),
            who.patient_id and tr("ID {}").format(who.patient_id),
            who.birth_date and tr("Born {}").format(who.birth_date),
            self.sex_and_age(study),
            " · ".join(filter(None, (exam.description, self.views(entry.views)))),
            self.performed(study),
            exam.accession and tr("Accession {}").format(exam.accession),
            exam.indication,
            entry.needs_attention and tr("Has a warning about its identity or its views"),
            entry.lease and tr("Open: {}").format(self.holder(entry.lease)),
        )
        return "\n".join(line for line in lines if line)

    def holder(self, lease: Lease) -> str:
        reader = lease.holder.reader or tr("Unnamed reader")
        return tr("{reader} at {station}").format(reader=reader, station=lease.holder.station)

    def status(self, status: Status) -> str:
        return {
            Status.UNREAD: tr("Unread"),
            Status.IN_PROGRESS: tr("In progress"),
            Status.PRELIMINARY: tr("Preliminary"),
            Status.SIGNED: tr("Signed"),
            Status.PRIOR: tr("For comparison"),
            Status.REMOVED: tr("Removed"),
        }[status]

    def entry_status(self, entry: WorklistEntry) -> str:
        """A preliminary report that is parked is still preliminary to whoever has read it."""
        if entry.has_unsigned_addendum:
            return tr("Addendum not signed")
        if entry.is_parked and entry.study.status is Status.IN_PROGRESS:
            return tr("Parked")
        return self.status(entry.study.status)

    def waited(self, time: timedelta) -> str:
        minutes = max(time // timedelta(minutes=1), 0)
        if minutes < 120:
            return tr("{} min").format(minutes)
        if time < timedelta(days=2):
            return tr("{} h").format(minutes // 60)
        return tr("{} d").format(time.days)

    def sex_and_age(self, study: Study) -> str:
        sexes = {"F": tr("Female"), "M": tr("Male"), "O": tr("Other")}
        parts = (sexes.get(study.patient.identity.sex, ""), self._age(study.exam.age_years))
        return join_clauses(filter(None, parts))

    def performed(self, study: Study) -> str:
        day, time = study.exam.performed_on, study.exam.performed_at
        if day is None:
            return ""
        return f"{day} {time:%H:%M}" if time else str(day)

    def views(self, views: tuple[View, ...]) -> str:
        if not views:
            return tr("No images")
        return tr("1 view") if len(views) == 1 else tr("{} views").format(len(views))

    def _age(self, years: float | None) -> str:
        if years is None:
            return ""
        if years < 2:
            return tr("{} mo").format(int(years * 12))
        return tr("{} y").format(int(years))
