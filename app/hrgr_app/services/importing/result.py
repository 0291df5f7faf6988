"""The result of an import: its counts, errors and warnings."""

from dataclasses import dataclass, field
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import mark, tr
from hrgr_db.records import Identity, Status, Study

_STAYS_REMOVED = mark("its study was removed, and stays so until it is brought back")


@dataclass
class ImportResult:
    """What an import added, and what it left out. Each step of the import adds to it."""

    studies: dict[int, None] = field(default_factory=dict)
    """The id of every study that the files belong to, new or not, in order."""
    new_studies: int = 0
    new_images: int = 0
    new_reports: int = 0
    new_annotations: int = 0
    other_objects: int = 0
    """The count of rejection notes, and of objects that the receiver keeps without showing them."""
    duplicates: int = 0
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    """Files in a folder that were never images, such as a disc's README."""
    warnings: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)
    """The warnings to show even if nobody started the import. They name no file."""
    removed: dict[int, str] = field(default_factory=dict)
    """By id, the UIDs of the removed studies whose files came again, and that stay removed."""
    matched_rows: int = 0
    mismatched_rows: int = 0
    """The counts of collection rows whose DICOM files have the row's ids, and of those whose do
    not.
    """
    stopped: bool = False
    first_urgent: int | None = None
    waiting_reports: dict[str, Path] = field(default_factory=dict)
    """The reports from outside whose images are not here, by Study Instance UID."""
    _warned: dict[tuple[int, str], str] = field(default_factory=dict)

    @property
    def found_nothing(self) -> bool:
        added = self.new_studies + self.new_images + self.new_reports + self.other_objects
        return not (self.studies or added or self.duplicates)

    @property
    def may_have_pseudonyms(self) -> bool:
        """Whether no row has its files' ids. Where some have, the others are mistakes."""
        return bool(self.mismatched_rows) and not self.matched_rows

    @property
    def first_study(self) -> int | None:
        """The id of the study to open: the first urgent one, or else the first."""
        return self.first_urgent or next(iter(self.studies), None)

    def note_study(self, study: Study, named: Identity, file: Path) -> None:
        """Record the study that a file belongs to. `named` is the patient whom the file names."""
        if study.status is Status.REMOVED:
            self.removed[study.id] = study.exam.uid
            self.warn(study.id, file, tr(_STAYS_REMOVED))
            return
        self.studies[study.id] = None
        if study.is_moved and named.key != study.patient.identity.key:
            self.warn(study.id, file, tr("its study was moved to another patient, and stays there"))

    def note_restored(self, study: Study, file: Path) -> None:
        """Record that `file` brought a removed study back, in place of earlier notes on it."""
        if warning := self._warned.pop((study.id, tr(_STAYS_REMOVED)), None):
            self.warnings.remove(warning)
        self.removed.pop(study.id, None)
        problem = tr("the study {} had been removed, and is back because a new image of it arrived")
        self.alert(study.id, file, problem.format(study.exam.uid))

    def alert(self, study_id: int, file: Path, problem: str) -> None:
        """Add a warning that is shown even if nobody started the import."""
        self.warn(study_id, file, problem)
        self.alerts.append(problem)

    def warn(self, study_id: int, file: Path, problem: str) -> None:
        """Add a warning once for a study, however many of its files have the problem."""
        if (study_id, problem) not in self._warned:
            self._warned[study_id, problem] = f"{file}: {problem}"
            self.warnings.append(self._warned[study_id, problem])
