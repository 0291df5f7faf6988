"""The snapshot: everything that a run learns from, fixed when it starts. It needs no torch."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from hrgr_core.annotations import AnnotationKind, Point
from hrgr_core.errors import FileError, HrgrError, unreadable
from hrgr_core.io.atomic import atomic_write
from hrgr_core.model.settings import TuningSettings
from hrgr_core.names import join_list
from hrgr_core.nlp.findings import SiteFinding
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import findings_as_sentences
from hrgr_core.templates.library import Template
from hrgr_core.training.tuning.labels import Label, is_readable
from hrgr_core.translation import mark, tr

SNAPSHOT = "snapshot.json"
MIN_REPORTS = 10
OTHER_LANGUAGE = mark("in another language")
"""The exclusion reason of a report that is not in the run's language."""
_MIN_TO_LEARN_FROM = 3
FOLDS = 4


def fold_of(patient: str) -> int:
    """Return a patient's fold of the cross-validation.

    It depends on the patient alone, so that nobody changes folds as reports are added or left out.
    """
    return hashlib.sha256(patient.encode()).digest()[0] % FOLDS


def is_held_out(patient: str) -> bool:
    """Return whether a patient's wording is kept aside for testing, as the first fold's is."""
    return fold_of(patient) == 0


@dataclass(frozen=True)
class Mark:
    """An annotation that teaches: one that is tied to a finding, or a cardiothoracic ratio."""

    image: int
    """The position of its image among the study's."""
    kind: AnnotationKind
    points: tuple[Point, ...]
    finding: str = ""


@dataclass(frozen=True)
class SignedStudy:
    """A study's images and signed findings, with its labels and annotations."""

    id: str
    patient: str
    """A key that is the same for one patient's studies, in this run and all later ones."""
    images: tuple[str, ...]
    findings: str
    labels: dict[str, Label] | None = None
    """Without the unmentioned findings. By default they are read from `findings` alone."""
    marks: tuple[Mark, ...] = ()
    is_impression: bool = False
    """Whether the report is only an impression, which then stands in `findings`."""
    signer: str = ""
    drafted: tuple[str, ...] = ()
    """The pieces of the findings that a model, a template or a layout wrote."""

    @property
    def fold(self) -> int:
        return fold_of(self.patient)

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
    site_findings: tuple[SiteFinding, ...] = ()
    base: str | None = None
    """The folder of the parent's nearest ancestor that was not tuned here. By default the parent's.

    Every run trains that one's image model anew, so that no fold has seen its own patients in an
    earlier run, and a model gains one copy of its layers however often it is tuned here.
    """
    parent_probabilities: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By study, the cross-validated probabilities of a parent that has learned from the study."""


def text_exclusion(findings: str, language: Language) -> str | None:
    """Return why a run cannot learn from these findings, or None if it can."""
    if language_of(findings, language) is not language:
        return OTHER_LANGUAGE
    # An imported report may hold other sections under their headings.
    text = findings_as_sentences(findings, language)
    if not language.sentences(text):
        return mark("without findings")
    if not is_readable(text, language):
        return mark("with findings that the model cannot read, as in another language")
    return None


def left_out_text(counts: Mapping[str, int]) -> str:
    """Say how many reports were left out for each reason, or nothing if none was."""
    reasons = join_list(
        tr("{count} {reason}").format(count=count, reason=tr(reason))
        for reason, count in counts.items()
    )
    return tr("Left out: {}.").format(reasons) if counts else ""


def check_enough_reports(
    to_learn_from: int, held_out: int, left_out: Mapping[str, int] | None = None
) -> None:
    """Raise HrgrError if the reports are too few to fine-tune on, and say what was left out."""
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
        too_few = (one if reports == 1 else several).format(MIN_REPORTS, reports)
        raise HrgrError(f"{too_few} {left_out_text(left_out or {})}".strip())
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
