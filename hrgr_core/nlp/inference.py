"""What a statement implies without naming it: signs, descriptions and measurements."""

import tomllib
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise

from hrgr_core.nlp.catalogue import Rule, findings_named
from hrgr_core.nlp.lexicon import LEXICONS

RULES = tomllib.loads((LEXICONS / "inference.toml").read_text(encoding="utf-8"))
_IMPLICATIONS = [
    (Rule.parse(rule.format_map(RULES["classes"])), change.split())
    for rule, change in RULES["implications"].items()
]
_ELSEWHERE = "with_"
_CONTEXT = frozenset(
    word.removeprefix(_ELSEWHERE)
    for rule, _ in _IMPLICATIONS
    for word in rule.words
    if word.startswith(_ELSEWHERE)
)
_DOUBT = "?"
_CENTIMETRES = {"cm": 1.0, "mm": 0.1}
_NORMAL_RATIO, _BORDERLINE_RATIO = 0.5, 0.52
_PLAUSIBLE_RATIOS = (0.25, 0.95)


def inferred(concepts: Sequence[str], context: Set[str]) -> tuple[frozenset[str], bool]:
    """Return the concepts with what they imply, and whether that is only a possibility.

    `context` is all that the sentence states or suspects.
    """
    facts = lengths(concepts) | {_ELSEWHERE + word for word in _CONTEXT & context}
    named = _implied(_with_ratio(concepts) | facts)
    return named - facts - {_DOUBT}, _DOUBT in named


@lru_cache(maxsize=20_000)
def findings_implied(concepts: frozenset[str]) -> frozenset[str]:
    """Return the findings that the concepts name or imply, even if they are only spoken of."""
    return findings_named(_implied(concepts - {"hypothetical"}))


def lengths(concepts: Sequence[str]) -> frozenset[str]:
    """Return `measured` and the classes, such as `under_2cm`, of the first length that is given."""
    for (number, unit), earlier in zip(pairwise(concepts), ["", "", *concepts], strict=False):
        if unit in _CENTIMETRES and (values := list(_numbers([earlier, number]))):
            length = max(values) * _CENTIMETRES[unit]  # "2 x 4 cm"
            classes = {"under_2cm": length < 2, "from_3cm": length >= 3, "over_7cm": length > 7}
            return frozenset({"measured", *(name for name, fits in classes.items() if fits)})
    return frozenset()


@lru_cache(maxsize=20_000)
def _implied(concepts: frozenset[str]) -> frozenset[str]:
    is_hypothetical = concepts & {"hypothetical"}
    concepts -= is_hypothetical
    for rule, change in _IMPLICATIONS:
        if rule.fits(concepts):
            concepts -= {word[1:] for word in change if word.startswith("-")}
            concepts |= {word for word in change if not word.startswith("-")}
    return concepts | is_hypothetical


def _numbers(concepts: Sequence[str]) -> Iterator[float]:
    return (float(word) for word in concepts if word.replace(".", "", 1).isdecimal())


def _with_ratio(concepts: Sequence[str]) -> frozenset[str]:
    """A cardiothoracic ratio says whether the heart is enlarged, unless the words do."""
    named = frozenset(concepts) - {"ctr"}
    if "ctr" not in concepts or named & {"normal", "upper_normal", "enlarged", "borderline"}:
        return named
    ratio = _ratio(list(_numbers(concepts)))
    if ratio is None or ("less_than" in named and ratio > _NORMAL_RATIO):
        return named
    if "more_than" in named:
        return named | {"enlarged"} if ratio >= _NORMAL_RATIO else named
    if ratio <= _NORMAL_RATIO:
        return named | {"normal"}
    is_unsure = ratio <= _BORDERLINE_RATIO or named & {"ap", "supine", "portable"}
    return named | {"borderline" if is_unsure else "enlarged"}


def _ratio(numbers: Sequence[float]) -> float | None:
    """From "0.6", "60%" or "18/30"."""
    low, high = _PLAUSIBLE_RATIOS
    candidates = [numbers[0], numbers[0] / 100] if numbers else []
    if len(numbers) > 1 and numbers[0] > 1 and numbers[1] > 1.25 * numbers[0]:
        candidates = [numbers[0] / numbers[1]]
    return next((ratio for ratio in candidates if low <= ratio <= high), None)
