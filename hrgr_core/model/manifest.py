"""What a model folder says about itself. Free of torch."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from hrgr_core.errors import FileError, unreadable
from hrgr_core.model.settings import Settings, TuningSettings
from hrgr_core.translation import tr

FORMAT = 2
MANIFEST = "model.json"
IMAGE = "image.safetensors"
AGENT = "agent.safetensors"
VOCABULARY = "vocabulary.json"
TEMPLATES = "templates.json"
FREQUENCIES = "frequencies.json"
CARD = "CARD.md"

GRAVE = ("pneumothorax", "mass", "edema", "opacity", "effusion")
"""The findings that a draft denies only where a second, sensitive threshold rules them out."""
MIN_AGE = 18
# What a finding must reach on val to count as assessed.
MIN_POSITIVES = 8
MIN_AUC = 0.7
MIN_RECALL = 0.25


@dataclass(frozen=True)
class FindingRecord:
    """How the classifier did on val, and what follows from that."""

    name: str
    threshold: float
    assessed: bool
    positives: int
    auc: float | None
    precision: float
    recall: float
    rule_out: float | None = None
    """Of a grave finding: between this probability and `threshold`, the finding is open."""
    has_places: bool = False
    """Radiologists' outlines taught its map, so that a draft may say where it is."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    version: str = ""
    """Set on saving: a hash of all the rest, the checksums included."""
    parent: str | None = None
    credit: str = ""
    studies: dict[str, int] = field(default_factory=dict)
    """How many it was trained and validated on."""
    scores: dict[str, float] = field(default_factory=dict)
    """Of its drafts on val, or on the held-out patients."""
    settings: Settings
    tuning: TuningSettings | None = None
    """Set on a model that was fine-tuned from its parent."""
    findings: tuple[FindingRecord, ...]
    template_ids: tuple[str, ...]
    """The policy's actions, from 1 on."""
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def not_assessed(self) -> tuple[str, ...]:
        return tuple(record.name for record in self.findings if not record.assessed)


@dataclass(frozen=True)
class _Format:
    format: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    try:
        content = path.read_bytes()
        if msgspec.json.decode(content, type=_Format).format > FORMAT:
            raise FileError(
                folder, tr("this model is from a newer version of the app; update the app")
            )
        return msgspec.json.decode(content, type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        raise FileError(
            folder, tr("this is not a model folder, as it has no {}").format(MANIFEST)
        ) from None
    except OSError as error:
        raise unreadable(path, error) from error
    except msgspec.DecodeError as error:
        raise FileError(path, tr("the file is damaged ({})").format(error)) from error
