"""A model folder's manifest, and the model card that is written from it. Neither needs torch."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from hrgr_core.errors import FileError, unreadable
from hrgr_core.model.settings import Settings, TuningSettings
from hrgr_core.nlp.findings import SiteFinding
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
_CARD = """\
# HRGR-Agent model {version}

It drafts the findings of a chest radiograph. Every draft needs a radiologist's review. This is not
a certified medical device.

## Origin

{origin}
The encoder is {backbone}, starting from the weights `{weights}`. The agent retrieves from
{templates} templates.

{credit}

## Limits

- It declines patients under {min_age}, and pictures that do not look like its training films.
- It warns on AP and portable films, and where there is no frontal view.
- It sees no earlier study and no history, so it makes no comparisons.
- {places} It never gives a size or a severity.
- It cannot assess: {not_assessed}. {of_not_assessed}, and a sentence that denies one is marked
  as not the model's.

## Findings

A finding is assessed if, on val, it has at least {min_positives} positive studies, an AUC of
at least {min_auc}, and a recall of at least {min_recall} at its threshold. A grave finding that has
a second threshold needs no such recall: it is denied only below that one, and is asked about
between the two. These figures are from the studies that chose the thresholds, and they pool
collections in which a finding is not equally common. Both flatter them, so expect less on others.

| Finding | Assessed | Positives | AUC | Stated from | Ruled out below | Precision | Recall |
|---|---|---|---|---|---|---|---|
{rows}
"""


@dataclass(frozen=True)
class FindingRecord:
    """A finding's thresholds, and how the model did on it on val."""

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
    """The contents of a model's `model.json`."""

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
    site_findings: tuple[SiteFinding, ...] = ()
    """The definitions of those of its findings that a site added."""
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
    """Read a model folder's manifest."""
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


def model_card(manifest: Manifest) -> str:
    """Return the card as Markdown."""
    placed = ", ".join(
        r.name.replace("_", " ") for r in manifest.findings if r.has_places and r.assessed
    )
    return _CARD.format(
        version=manifest.version,
        origin=_origin(manifest),
        backbone=manifest.settings.encoder.backbone,
        weights=manifest.settings.encoder.weights,
        templates=len(manifest.template_ids),
        credit=manifest.credit or "Its templates and vocabulary come from the training reports.",
        not_assessed=", ".join(name.replace("_", " ") for name in manifest.not_assessed) or "none",
        of_not_assessed=(
            "It never reports these"
            if manifest.settings.agent.conditioned
            else "Its agent is told no findings, so it may report these all the same"
        ),
        places=f"It reads a place off the image for: {placed}." if placed else "It names no side.",
        rows="\n".join(map(_row, manifest.findings)),
        min_age=MIN_AGE,
        min_positives=MIN_POSITIVES,
        min_auc=MIN_AUC,
        min_recall=MIN_RECALL,
    )


def _origin(manifest: Manifest) -> str:
    train, val = (manifest.studies.get(split, 0) for split in ("train", "val"))
    if manifest.tuning is None:
        own = f"Trained on {train} studies, with {val} more to choose its epochs"
        if manifest.parent is None:
            return f"{own} and thresholds."
        kept = f"Its encoder, thresholds and figures below are from the model {manifest.parent}."
        return f"{own}.\n{kept}"
    return (
        f"Fine-tuned from the model {manifest.parent} on {train} signed reports, whose sentences\n"
        "and words it holds. A finding that was frequent there has its figures from them, by\n"
        "cross-validation."
    )


def _row(record: FindingRecord) -> str:
    cells = (
        record.name.replace("_", " "),
        "yes" if record.assessed else "no",
        str(record.positives),
        "" if record.auc is None else f"{record.auc:.2f}",
        f"{record.threshold:.2f}",
        "" if record.rule_out is None else f"{record.rule_out:.3f}",
        *(f"{value:.2f}" for value in (record.precision, record.recall)),
    )
    return f"| {' | '.join(cells)} |"
