"""What an import did."""

from dataclasses import dataclass, field
from pathlib import Path

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db.records import Identity, Status, Study


@dataclass
class ImportResult:
    studies: dict[int, None] = field(default_factory=dict)
    """The id of every study that the files belong to, new or not, in order."""
    new_studies: int = 0
    new_images: int = 0
    new_reports: int = 0
    duplicates: int = 0
    left_out: list[FileError] = field(default_factory=list)
    passed_over: list[FileError] = field(default_factory=list)
    """Files in a folder that were never images, such as a disc's README."""
    warnings: list[str] = field(default_factory=list)
    stopped: bool = False
    first_urgent: int | None = None
    flagged: set[tuple[int, str]] = field(default_factory=set)
    waiting_reports: dict[str, Path] = field(default_factory=dict)
    """The reports from outside whose images are not here, by Study Instance UID."""

    @property
    def found_nothing(self) -> bool:
        return not (self.studies or self.new_reports or self.duplicates)

    @property
    def first_study(self) -> int | None:
        """The one to open."""
        return self.first_urgent or next(iter(self.studies), None)

    def note_study(self, study: Study, named: Identity, file: Path) -> None:
        """The study that a file belongs to. `named` is the patient whom the file names."""
        if study.status is Status.REMOVED:
            problem = tr("its study was removed, and stays so until it is brought back")
            self.flag(study.id, file, problem)
            return
        self.studies[study.id] = None
        if study.is_moved and named.key != study.patient.identity.key:
            self.flag(study.id, file, tr("its study was moved to another patient, and stays there"))

    def flag(self, study_id: int, file: Path, problem: str) -> None:
        """Warns once for a study, however many of its files have the problem."""
        if (study_id, problem) not in self.flagged:
            self.flagged.add((study_id, problem))
            self.warnings.append(f"{file}: {problem}")
