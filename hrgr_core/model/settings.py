"""The settings of a training run, their presets, and the paper's variants. None needs torch."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from hrgr_core.errors import HrgrError
from hrgr_core.templates.mining import TemplateSource

LabelSource = Literal["auto", "codes", "reports"]
_Count = Annotated[int, Meta(ge=0)]
_Positive = Annotated[int, Meta(ge=1)]
_Share = Annotated[float, Meta(ge=0, le=1)]
_Weight = Annotated[float, Meta(ge=0)]
_Sizes = Annotated[tuple[Annotated[int, Meta(ge=64, le=1024)], ...], Meta(min_length=1)]
# The paper's most sentences in a report, and tokens in a sentence, where English's would not do.
_LIMITS = {"zh": (18, 44)}


@dataclass(frozen=True)
class EncoderSettings:
    """How the image model is built and trained."""

    backbone: str = "resnet18"
    """An architecture of timm."""
    weights: str = "timm/resnet18.a1_in1k"
    """`torchvision`, `random`, a safetensors file, its folder, or a model on huggingface.co."""
    frozen: bool = False
    """The backbone stays as it came, and only the layers above it learn."""
    labels: LabelSource = "auto"
    """Where the findings come from; `auto` prefers the collection's codes."""
    epoch_sizes: _Sizes = (128,) * 4 + (160,) * 4 + (192,) * 3 + (256,) * 2
    """The side of the images in each epoch: the early epochs learn as much from small ones."""
    thrifty_above: _Positive = 160
    """Epochs at a larger side skip small films without outlines, and half of the laterals."""
    optimizer: Literal["adamw_one_cycle", "sgd_steps"] = "adamw_one_cycle"
    learning_rate: _Weight = 1e-3
    backbone_rates: tuple[_Weight, _Weight] = (0.3, 1.0)
    """The shares of the learning rate that the backbone's first and last layers get."""
    weight_decay: _Weight = 0.05
    drop_path: _Share = 0.0
    batch_size: _Positive = 32
    average_decay: _Share = 0.995
    """The kept weights are a moving average of the trained ones; 0 turns that off."""
    planted_lesions: _Share = 0.1
    """The chance that a frontal film is shown with a synthetic nodule or mass, and likewise with a
    synthetic pneumothorax. Harmless tubes are planted more often.
    """


@dataclass(frozen=True)
class InputCheckSettings:
    """How the input check is built and trained."""

    weights: str = "starter"
    """Where its ResNet-18 starts: from the starter's input check, or as `encoder.weights`."""
    side: Annotated[int, Meta(ge=64, multiple_of=64)] = 128
    steps: _Positive = 400
    batch_size: _Positive = 32
    learning_rate: _Weight = 1e-3


@dataclass(frozen=True)
class TemplateSettings:
    """Where the agent's templates come from."""

    source: TemplateSource = "both"
    min_frequency: _Positive = 20
    """The fewest reports that must hold one of a group's wordings."""


@dataclass(frozen=True)
class AgentSettings:
    """The agent's size, and the rules by which it decodes."""

    hidden: _Positive = 256
    sentence_layers: _Positive = 2
    grid: _Positive = 4
    """The feature maps are pooled to this side before the agent attends to them."""
    max_sentences: _Positive = 8
    max_tokens: _Positive = 16
    min_word_frequency: _Positive = 3
    conditioned: bool = True
    """The sentence decoder is told the findings to describe and its own last action."""
    generates: bool = True
    known_runs_only: bool = True
    """The generator keeps to runs of five words that it was trained on."""
    beam_width: _Positive = 5
    by_anatomy: bool = True
    """A draft is sorted by anatomy, so that no finding hides at its end."""
    dropout: _Share = 0.3
    word_temperature: Annotated[float, Meta(gt=0)] = 0.5
    """The temperature of sampled words. At 1 they are so poor that the policy stops generating."""


@dataclass(frozen=True)
class CrossEntropySettings:
    """How the agent is trained to imitate reports."""

    epochs: _Positive = 7
    learning_rate: _Weight = 3e-3
    batch_size: _Positive = 16
    patience: _Positive = 3
    """Stop after this many epochs without a better loss on val."""


@dataclass(frozen=True)
class ReinforceSettings:
    """How the agent is trained by reinforcement learning."""

    epochs: _Count = 4
    patience: _Positive | None = None
    """Stop after this many epochs without a better reward on val."""
    learning_rate: _Weight = 6e-4
    anneals: bool = True
    """The learning rate falls to nearly nothing, so that the last epochs settle."""
    batch_size: _Positive = 16
    discount: _Share = 0.99
    samples: _Positive = 2
    """The rollouts for each study. Each one's baseline is the mean of the others."""
    kept_findings: _Share = 0.5
    """The chance that a true finding is asked of a rollout, since in use many are missed."""
    clinical_weight: _Weight = 0.2
    """Earned for stating a true finding, and lost for a false one or a refused sentence."""
    overlap_weight: _Weight = 2.0
    """The weight of delta ROUGE-L and BLEU-1. CIDEr alone pays mostly for rare exact matches."""
    word_weight: _Weight = 0.02
    """The weight of the word rewards. One sentence's CIDEr swings far more than a report's."""
    fluency_weight: _Weight = 0.02
    """The weight of the generator's cross-entropy, which keeps its sentences grammatical."""


@dataclass(frozen=True)
class TuningSettings:
    """How a model is fine-tuned on a site's reports."""

    seed: _Count = 0
    batch_size: _Positive = 16
    epochs: _Positive = 6
    min_steps: _Count = 120
    """Few reports get more epochs."""
    learning_rate: _Weight = 2e-3
    rehearsals: _Count = 96
    """How many made-up reports are replayed, to keep what the parent says of each finding."""
    pull_to_parent: _Weight = 1.0
    """Weight decay, towards the parent's weights in place of zero."""
    reinforce_epochs: _Count = 1
    min_reinforce_steps: _Count = 12
    reinforce_learning_rate: _Weight = 1e-4
    image_learning_rate: _Weight = 6e-4
    image_showings: _Count | None = None
    """How many films each fold's image model is shown. The data and the device choose this and the
    next two by default.
    """
    image_depth: _Share | None = None
    """The share of the backbone's layers that learn, counted from its last."""
    image_batch_size: _Positive | None = None


@dataclass(frozen=True)
class Settings:
    """All the settings of a training run. A model's manifest stores them."""

    language: str = "en"
    seed: _Count = 0
    encoder: EncoderSettings = EncoderSettings()
    input_check: InputCheckSettings = InputCheckSettings()
    templates: TemplateSettings = TemplateSettings()
    agent: AgentSettings = AgentSettings()
    cross_entropy: CrossEntropySettings = CrossEntropySettings()
    reinforce: ReinforceSettings = ReinforceSettings()


def for_language(settings: Settings, language: str) -> Settings:
    """Return the settings for a report language, with the limits that it needs."""
    sentences, tokens = _LIMITS.get(language, (0, 0))
    agent = replace(
        settings.agent,
        max_sentences=max(settings.agent.max_sentences, sentences),
        max_tokens=max(settings.agent.max_tokens, tokens),
    )
    return replace(settings, language=language, agent=agent)


PRESETS = {
    "standard": Settings(),
    "starter": Settings(
        encoder=EncoderSettings(
            epoch_sizes=(128,) * 3 + (160,) + (192,) * 3 + (224,) + (256,) * 9 + (288,),
            thrifty_above=128,
            backbone_rates=(0.4, 0.9),
            average_decay=0.996,
            planted_lesions=0.07,
        ),
        input_check=InputCheckSettings("timm/resnet18.a1_in1k", steps=1000),
        templates=TemplateSettings(source="stock"),
    ),
    "foundation": Settings(
        encoder=EncoderSettings(
            backbone="vit_base_patch14_dinov2",
            weights="microsoft/rad-dino",
            frozen=True,
            epoch_sizes=(518,) * 6,
            backbone_rates=(0.005, 0.05),
        ),
    ),
    "paper": Settings(
        encoder=EncoderSettings(
            backbone="densenet121",
            weights="torchvision",
            epoch_sizes=(256,) * 30,
            optimizer="sgd_steps",
            learning_rate=0.1,
            thrifty_above=256,
            backbone_rates=(1.0, 1.0),
            weight_decay=1e-4,
            batch_size=16,
            average_decay=0.0,
            planted_lesions=0.0,
        ),
        templates=TemplateSettings(source="mined", min_frequency=100),
        agent=AgentSettings(
            hidden=512,
            grid=16,
            max_sentences=7,
            max_tokens=15,
            conditioned=False,
            known_runs_only=False,
            beam_width=1,
            by_anatomy=False,
            word_temperature=1.0,
        ),
        cross_entropy=CrossEntropySettings(epochs=30, learning_rate=5e-4, patience=30),
        reinforce=ReinforceSettings(
            epochs=30,
            learning_rate=5e-5,
            anneals=False,
            clinical_weight=0.0,
            overlap_weight=0.0,
            word_weight=1.0,
            fluency_weight=0.0,
        ),
    ),
}


def overridden(settings: Settings, changes: Mapping[str, object]) -> Settings:
    """Return the settings with some values changed.

    Names are dotted, as in `agent.hidden`. Numbers and flags may be given as text.
    """
    tree: dict[str, Any] = msgspec.to_builtins(settings)
    for name, value in changes.items():
        section, _, key = name.rpartition(".")
        table = tree.get(section) if section else tree
        if not isinstance(table, dict) or key not in table or isinstance(table[key], dict):
            raise HrgrError(f"There is no setting {name!r}.")
        is_list = isinstance(table[key], tuple | list) and isinstance(value, str)
        table[key] = str(value).split(",") if is_list else value
    try:
        return msgspec.convert(tree, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise HrgrError(f"A setting is not valid: {error}.") from error


def spread_sizes(sizes: tuple[int, ...], epochs: int) -> tuple[int, ...]:
    """Stretch the rise in image size over another number of epochs, to the same last size."""
    return tuple(sizes[((epoch + 1) * len(sizes) - 1) // epochs] for epoch in range(epochs))


class Variant(StrEnum):
    """The models of the paper's Table 2."""

    GENERATION = "generation"
    """No templates and no reinforcement learning."""
    RETRIEVAL = "retrieval"
    """HRGR-Agent, with its generator masked when it drafts."""
    HRG = "hrg"
    """No reinforcement learning."""
    HRGR = "hrgr"


def as_variant(settings: Settings, variant: Variant) -> Settings:
    """Return the settings changed to train one of the paper's variants."""
    if variant in (Variant.GENERATION, Variant.HRG):
        settings = replace(settings, reinforce=replace(settings.reinforce, epochs=0))
    if variant == Variant.GENERATION:
        settings = replace(settings, templates=replace(settings.templates, source="none"))
    if variant == Variant.RETRIEVAL:
        settings = replace(settings, agent=replace(settings.agent, generates=False))
    return settings
