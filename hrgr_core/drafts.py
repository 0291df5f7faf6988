"""A draft as the model offers it. Free of torch, so that the window and the database share it."""

from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.imaging.views import View

EvidenceMap = list[list[float]]
"""Rows of values from 0 to 1, to be stretched over the whole of an image as it is stored."""


class Source(StrEnum):
    """Where a piece of a report came from."""

    TEMPLATE = "template"
    GENERATED = "generated"
    DEFAULT = "default"
    """A normal sentence, added for a topic that the agent left out."""
    USER = "user"


@dataclass(frozen=True)
class Guess:
    """A side, lobe or size inside a sentence, which the model cannot vouch for."""

    start: int
    end: int
    """Code points into the sentence's text. A template's unfilled field has no width."""
    choices: tuple[str, ...] = ()
    unit: str = ""
    """Of a measurement, which has no choices."""


@dataclass(frozen=True)
class Alternative:
    template: str
    text: str
    """With its fields, as the template is worded."""
    probability: float


@dataclass(frozen=True)
class DraftSentence:
    text: str
    source: Source
    template: str | None = None
    not_assessed: tuple[str, ...] = ()
    """The findings that the sentence denies although the model cannot assess them."""
    guesses: tuple[Guess, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    """The policy's next-best templates for this place, best first."""


class WarningKind(StrEnum):
    NOT_CHEST = "not_chest"
    CHILD = "child"
    UNREADABLE_IMAGE = "unreadable_image"
    NO_FRONTAL_VIEW = "no_frontal_view"
    AP_OR_PORTABLE = "ap_or_portable"
    NOT_ASSESSED = "not_assessed"
    GUESSED = "guessed"
    NOT_DESCRIBED = "not_described"


@dataclass(frozen=True)
class DraftWarning:
    kind: WarningKind
    message: str


@dataclass(frozen=True)
class Draft:
    model: str
    """The version of the model that wrote it."""
    sentences: tuple[DraftSentence, ...] = ()
    """Empty where the model declined; the warnings then say why."""
    probabilities: dict[str, float] = field(default_factory=dict)
    likely: tuple[str, ...] = ()
    """The findings whose probability passes the model's threshold."""
    described: tuple[str, ...] = ()
    """The findings that its sentences state."""
    not_assessed: tuple[str, ...] = ()
    """The findings that this model cannot assess, whatever their probability."""
    views: tuple[View, ...] = ()
    """By the pixels, one for each image given; unknown for one that was not used."""
    warnings: tuple[DraftWarning, ...] = ()
    language: str = "en"
    template_chances: dict[str, float] = field(default_factory=dict)
    """By template id, the highest probability that the policy gave it anywhere in this draft."""

    @property
    def declined(self) -> bool:
        return not self.sentences
