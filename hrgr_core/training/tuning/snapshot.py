"""The snapshot: everything that a run learns from, fixed when it starts. It needs no torch."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from hrgr_core.errors import FileError, HrgrError, unreadable
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.settings import TuningSettings
from hrgr_core.templates.library import Template
from hrgr_core.translation import mark, tr

SNAPSHOT = "snapshot.json"
MIN_REPORTS = 10
OTHER_LANGUAGE = mark("in another language")
"""The exclusion reason of a report that is not in the run's language."""
_MIN_TO_LEARN_FROM = 3
_HELD_OUT_ONE_IN = 4


def is_held_out(patient: str) -> bool:
    """Return whether a patient is kept aside for testing.

    It depends on the patient alone, so that nobody changes sets as reports are added or left out.
    """
    return hashlib.sha256(patient.encode()).digest()[0] % _HELD_OUT_ONE_IN == 0


@dataclass(frozen=True)
class SignedStudy:
    """A study's images and signed findings."""

    id: str
    patient: str
    """A key that is the same for one patient's studies, in this run and all later ones."""
    images: tuple[str, ...]
    findings: str

    @property
    def held_out(self) -> bool:
        return is_held_out(self.patient)


@dataclass(frozen=True)
class Snapshot:
    """The input of a run, as it is stored in the run's folder."""

    parent: str
    """The model's folder. A relative path, here or of an image, starts at the run's `root`."""
    studies: tuple[SignedStudy, ...]
    """The oldest first."""
    templates: tuple[Template, ...]
    """The whole library, as drafts use it."""
    curated: frozenset[str] = frozenset()
    """The templates that someone has changed, which a run leaves as they are."""
    anatomy_order: tuple[str, ...] | None = None
    settings: TuningSettings = field(default_factory=TuningSettings)
    language: str | None = None
    """The language of the templates and reports. By default it is the parent's."""
    site_words: tuple[str, ...] = ()
    """The tokeniser keeps these whole."""


def check_enough_reports(to_learn_from: int, held_out: int) -> None:
    """Raise HrgrError if the reports are too few to fine-tune on."""
    reports = to_learn_from + held_out
    if reports < MIN_REPORTS:
        one = tr(
            "Fine-tuning needs at least {} signed reports that have findings and a chest image, "
            "and there is {}."
        )
        several = tr(
            "Fine-tuning needs at least {} signed reports that have findings and a chest image, "
            "and there are {}."
        )
        raise HrgrError((one if reports == 1 else several).format(MIN_REPORTS, reports))
    if to_learn_from < _MIN_TO_LEARN_FROM:
        raise HrgrError(tr("Fine-tuning needs signed reports of more patients than these."))


def write_snapshot(snapshot: Snapshot, run: Path) -> None:
    """Store the snapshot in a run's folder."""
    atomic_write(run / SNAPSHOT, msgspec.json.encode(snapshot, order="deterministic"), mode=0o600)


def read_snapshot(run: Path) -> Snapshot:
    """Load the snapshot from a run's folder, or raise FileError."""
    path = run / SNAPSHOT
    try:
        return msgspec.json.decode(path.read_bytes(), type=Snapshot)
    except OSError as error:
        raise unreadable(path, error) from error
    except msgspec.DecodeError as error:
        raise FileError(path, tr("the file is damaged; start a new run")) from error
