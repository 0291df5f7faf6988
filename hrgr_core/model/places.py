"""Where a finding is: read off its map and the masks, and written into a sentence's fields."""

import re
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from hrgr_core.drafts import Guess, Point
from hrgr_core.model.anatomy import Anatomy
from hrgr_core.model.image_model import pooled
from hrgr_core.nlp.findings import DEGREES, PLACES
from hrgr_core.nlp.language import Language
from hrgr_core.templates.wordings import without_fields

# In logits: how far the stronger side must lead to be named, and how near both must be for both.
_ONE_SIDE_LEAD, _BOTH_SIDES_GAP = 1.0, 2.0
# In logits too: how far above its threshold a finding must be on each side, to be called bilateral.
_BOTH_SIDES_MARGIN = 1.5
_MIDLINE_DOUBT = 0.02
_BOX_LEVEL = 0.5
_WHERE = (PLACES | {"retrocardiac", "peripheral", "around"}) - {"thoracic", "lobe"}
_HOW_MUCH = (DEGREES - {"borderline"}) | {"mm", "cm"}
_ARTICLE = re.compile(r"\b([Aa])n? $")


@dataclass(frozen=True)
class Place:
    """Where a finding shows on an upright picture, in fractions of it."""

    peak: Point
    box: tuple[float, float, float, float]
    side: str | None = None
    zone: str | None = None


def locate(logits: Tensor, anatomy: Anatomy | None, stated_from: float) -> Place:
    """Find the place on a finding's map, (rows, columns). Without `anatomy` it has no side or zone.

    `stated_from` is the pooled logit from which the finding is stated.
    """
    smooth = smoothed(logits)
    peak, box = _peak(smooth), _box(smooth)
    if anatomy is None:
        return Place(peak, box)
    across = (torch.arange(logits.shape[1]) + 0.5) / logits.shape[1]
    halves = {"right": across < anatomy.midline, "left": across >= anatomy.midline}
    strengths = {side: float(pooled(logits, half.float())) for side, half in halves.items()}
    (weaker, low), (stronger, high) = sorted(strengths.items(), key=lambda pair: pair[1])
    zone = anatomy.zone(peak[1])
    if low >= stated_from + _BOTH_SIDES_MARGIN and high - low < _BOTH_SIDES_GAP:
        zones = {anatomy.zone(_peak(smooth + halves[s].log())[1]) for s in (weaker, stronger)}
        return Place(peak, box, "bilateral", zone if len(zones) == 1 else None)
    # How far the peak lies on the stronger side of the midline.
    offset = (peak[0] - anatomy.midline) * (1 if stronger == "left" else -1)
    is_sure = high - low >= _ONE_SIDE_LEAD and offset > _MIDLINE_DOUBT
    return Place(peak, box, stronger if is_sure else None, zone)


def smoothed(logits: Tensor) -> Tensor:
    """Blur a map by one cell, which removes the grain of the head's sub-cells."""
    row = logits.new_tensor([0.25, 0.5, 0.25])
    padded = functional.pad(logits[None, None], (1, 1, 1, 1), mode="replicate")
    return functional.conv2d(padded, torch.outer(row, row)[None, None])[0, 0]


def _peak(logits: Tensor) -> Point:
    """Return the centre of the highest cell, moved towards its higher neighbours."""
    rows, columns = logits.shape
    row, column = divmod(int(logits.argmax()), columns)
    top, left = max(row - 1, 0), max(column - 1, 0)
    near = (logits[top : row + 2, left : column + 2] - logits.max()).exp()
    x = left + near.sum(0) @ torch.arange(near.shape[1]).float() / near.sum()
    y = top + near.sum(1) @ torch.arange(near.shape[0]).float() / near.sum()
    return (float(x) + 0.5) / columns, (float(y) + 0.5) / rows


def _box(logits: Tensor) -> tuple[float, float, float, float]:
    """Return the bounds of the cells that adjoin the peak and are at least half as probable."""
    high = (logits.sigmoid() >= _BOX_LEVEL * logits.max().sigmoid()).float()[None]
    reached = (logits == logits.max()).float()[None]
    while not (grown := functional.max_pool2d(reached, 3, 1, 1) * high).equal(reached):
        reached = grown
    ys, xs = reached[0].nonzero().T.tolist()
    rows, columns = logits.shape
    return min(xs) / columns, min(ys) / rows, (max(xs) + 1) / columns, (max(ys) + 1) / rows


def placed(
    wording: str, language: Language, side: str | None = None, zone: str | None = None
) -> tuple[str, tuple[Guess, ...]]:
    """Return the sentence's text and fields, with every place and size taken out of its words.

    Each becomes a field, which is filled only where it asks for the `side` or `zone` given.
    """
    source, fields = without_fields(wording)
    gap, text, position = language.join(["", ""]), "", 0
    # A zone is no lobe: the lower lobe reaches far above the lower zone.
    zone = None if "lobe" in language.lexicon.concepts(source) else zone
    guesses = []
    for field in sorted((*fields, *language.guesses(source)), key=lambda each: each.start):
        text = _joined(text, source[position : field.start])
        position = field.end + (field.end > field.start and source[field.end :].startswith(" "))
        value = language.place_choice(field.choices, side, zone)
        is_before_word = source[position:][:1].isalnum()
        if not is_before_word:
            text = text.rstrip()
        text = _joined(text, value if is_before_word or not value else gap + value)
        guesses.append(Guess(len(text) - len(value), len(text), field.choices, field.unit))
        text += gap if value and is_before_word else ""
    text = _joined(text, source[position:])
    return (text[:1].upper() + text[1:] if guesses else text), tuple(guesses)


def has_fixed_place(wording: str, language: Language) -> bool:
    """Return whether a sentence says where or how large a finding is in words that are no field."""
    parsed = language.parse(placed(wording, language)[0])
    concepts = (m.concepts for m in parsed.mentions if m.finding in parsed.stated)
    return any(not each.isdisjoint(_WHERE | _HOW_MUCH) for each in concepts)


def _joined(text: str, more: str) -> str:
    """Append to the text, keeping an English "a" or "an" at its end right for what follows."""
    if more[:1].isascii() and more[:1].isalpha():
        text = _ARTICLE.sub(r"\1n " if more[0].lower() in "aeiou" else r"\1 ", text)
    return text + more
