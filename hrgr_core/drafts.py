"""A draft as the model offers it. It needs no torch, so the window and the database share it."""

from dataclasses import dataclass, field
from enum import StrEnum

import msgspec

from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.translation import Message, tr

Point = tuple[float, float]
"""`x` and `y`, in fractions of the width and height of an image as it is stored."""
EvidenceMap = list[list[float]]
"""Rows of values from 0 to 1, to be stretched over the whole of an image as it is stored."""

ZONES = ("upper", "middle", "lower")
# A point this near a boundary, in shares of the lungs' height, could belong to either zone.
_ZONE_DOUBT = 0.03


def zone_at(depth: float) -> str | None:
    """Return the zone at a depth from the lungs' top (0) to bottom (1), or None at an edge."""
    if min(abs(depth - 1 / 3), abs(depth - 2 / 3)) < _ZONE_DOUBT:
        return None
    return ZONES[min(max(int(depth * 3), 0), 2)]


class Source(StrEnum):
    """Where a piece of a report came from."""

    TEMPLATE = "template"
    GENERATED = "generated"
    DEFAULT = "default"
    """A normal sentence, added for a topic that the agent left out."""
    READER = "reader"
    """Offered in the reader's own usual wording, in place of the model's."""
    USER = "user"


@dataclass(frozen=True)
class Guess:
    """A field of a sentence: a side or zone that was read off the image, or an empty place."""

    start: int
    end: int
    """Offsets in code points into the sentence's text. A template's unfilled field has no width."""
    choices: tuple[str, ...] = ()
    unit: str = ""
    """The unit of a measurement, which has no choices."""


@dataclass(frozen=True)
class Alternative:
    """Another template that the model considered for a sentence's place."""

    template: str
    text: str
    """The template's wording, with its fields."""
    probability: float


@dataclass(frozen=True)
class DraftSentence:
    """One sentence of a draft, with where it came from."""

    text: str
    source: Source
    template: str | None = None
    not_assessed: tuple[str, ...] = ()
    """The findings that the sentence denies although the model cannot assess them."""
    guesses: tuple[Guess, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    """The policy's next-best templates for this place, best first."""


@dataclass(frozen=True)
class Question:
    """An open finding: one that the model can neither state nor rule out."""

    finding: str
    position: int
    """How many of the draft's sentences come before it."""
    if_present: DraftSentence
    if_absent: DraftSentence


@dataclass(frozen=True)
class Unworded:
    """A draft's text as the model wrote it, before it was put in a reader's own wording."""

    sentences: tuple[DraftSentence, ...]
    questions: tuple[Question, ...]


@dataclass(frozen=True)
class Region:
    """Where the model sees a finding, in fractions of the image as it is stored."""

    finding: str
    image: int
    """The image's position among those that the model was given."""
    x: float
    y: float
    """The peak of the finding's map."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom of the area around the peak."""
    side: str | None = None
    """The patient's `left` or `right`, or `bilateral`; None where the model is unsure."""
    zone: str | None = None
    """`upper`, `middle` or `lower`; None where the model is unsure."""


@dataclass(frozen=True)
class CardiothoracicRatio:
    """The ratio, with the ends of the two widths that it was measured from."""

    ratio: float
    image: int
    heart: tuple[Point, Point]
    thorax: tuple[Point, Point]


@dataclass(frozen=True)
class LungExtent:
    """Where the lungs are on a frontal view, by which any place on it gets a side and a zone."""

    image: int
    top: Point
    bottom: Point
    """The points of the midline that are level with the lungs' top and bottom."""
    left: Point
    """The outer edge of the patient's left lung, level with `top`."""


class WarningKind(StrEnum):
    """Why the model declined a study, or what limits its draft."""

    NOT_CHEST = "not_chest"
    CHILD = "child"
    UNREADABLE_IMAGE = "unreadable_image"
    NO_FRONTAL_VIEW = "no_frontal_view"
    AP_OR_PORTABLE = "ap_or_portable"
    NOT_ASSESSED = "not_assessed"
    GUESSED = "guessed"
    """Only in stored drafts of format 1 models."""
    NOT_DESCRIBED = "not_described"
    TURNED = "turned"
    LOOKS_MIRRORED = "looks_mirrored"
    NOT_FOR_READING = "not_for_reading"


class DraftWarning(msgspec.Struct, frozen=True):
    """Something that limits a draft, or the reason why there is none."""

    kind: WarningKind
    text: Message | str = msgspec.field(name="message")
    """Drafts that were stored before messages had keys hold plain English here."""

    @property
    def message(self) -> str:
        """The warning in the reader's language."""
        return tr(self.text) if isinstance(self.text, str) else str(self.text)


@dataclass(frozen=True)
class Draft:
    """The model's proposed findings for a study, with the evidence and warnings behind them."""

    model: str
    """The version of the model that wrote it."""
    sentences: tuple[DraftSentence, ...] = ()
    """There are none if the model declined, and the warnings then say why."""
    probabilities: dict[str, float] = field(default_factory=dict)
    likely: tuple[str, ...] = ()
    """The findings whose probability passes the model's threshold."""
    described: tuple[str, ...] = ()
    """The findings that its sentences state."""
    not_assessed: tuple[str, ...] = ()
    """The findings that this model cannot assess, whatever their probability."""
    views: tuple[View, ...] = ()
    """Each given image's view, judged by its pixels. It is unknown for one that was not used."""
    warnings: tuple[DraftWarning, ...] = ()
    language: str = "en"
    template_chances: dict[str, float] = field(default_factory=dict)
    """By template id, the highest probability that the policy gave it anywhere in this draft."""
    questions: tuple[Question, ...] = ()
    """One for each open finding, the gravest first. No sentence states or denies these."""
    regions: tuple[Region, ...] = ()
    """One for each stated or open finding that has a place."""
    cardiothoracic_ratio: CardiothoracicRatio | None = None
    orientations: tuple[Orientation, ...] = ()
    """For each image given, how the model turned it: by its header, and then by its pixels."""
    image_ids: tuple[int, ...] = ()
    """The workspace's ids of the images given, set when the draft is stored."""
    suspected: tuple[str, ...] = ()
    """The findings that no sentence may reassure about, though they need not be stated or open."""
    is_erect_pa: bool = False
    """Whether the film is labelled or was measured as erect PA."""
    lungs: tuple[LungExtent, ...] = ()
    """One for each frontal view on which the masks show a chest."""
    unworded: Unworded | None = None
    """Set while the draft is in a reader's own wording, so that it can be put in another's."""

    @property
    def undeniable(self) -> frozenset[str]:
        """Return the findings that no default text may deny.

        A model cannot rule out lines and tubes, so they are among these unless the film is erect
        PA and the draft states and asks nothing.
        """
        doubted = frozenset((*self.open, *self.likely, *self.suspected))
        is_routine = self.is_erect_pa and not (self.described or self.questions)
        return doubted if is_routine else doubted | {"device"}

    @property
    def open(self) -> tuple[str, ...]:
        """Return the findings that are neither stated nor ruled out."""
        return tuple(question.finding for question in self.questions)

    @property
    def declined(self) -> bool:
        """Return whether the model declined to draft the study."""
        return not self.sentences
