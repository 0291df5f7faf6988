"""The findings that the app knows, and the kinds of concept. The same in every language."""

import tomllib
from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

from hrgr_core.nlp.lexicon import LEXICONS

# MERGED catalogue: The findings that the app knows, and the kinds of concept. The same in every language.
_CATALOGUE = tomllib.loads((LEXICONS / "findings.toml").read_text(encoding="utf-8"))

FINDINGS: tuple[str, ...] = tuple(_CATALOGUE["findings"])
"""Most important first."""
ANATOMY: frozenset[str] = frozenset(_CATALOGUE["anatomy"])
ROUTINELY_DESCRIBED: frozenset[str] = frozenset(_CATALOGUE["routinely_described"])
PLACES: frozenset[str] = frozenset(_CATALOGUE["places"])
SIDES: frozenset[str] = frozenset(_CATALOGUE["sides"])
DEGREES: frozenset[str] = frozenset(_CATALOGUE["degrees"])
COMPARISONS: frozenset[str] = frozenset(_CATALOGUE["comparisons"])
QUALITIES: frozenset[str] = frozenset(_CATALOGUE["qualities"]) | COMPARISONS
QUALIFIERS: frozenset[str] = frozenset(_CATALOGUE["qualifiers"])
CARRIERS: frozenset[str] = frozenset(_CATALOGUE["carriers"])
CIRCUMSTANCES: frozenset[str] = frozenset(_CATALOGUE["circumstances"])
ABNORMALITIES: frozenset[str] = frozenset(_CATALOGUE["abnormalities"])
DEVICES: frozenset[str] = frozenset(_CATALOGUE["devices"])
OUTSIDE_THE_CHEST: frozenset[str] = frozenset(_CATALOGUE["outside_the_chest"])
CHRONIC: frozenset[str] = frozenset(_CATALOGUE["chronic"]["findings"])


@dataclass(frozen=True)
class Rule:
    needed: frozenset[str]
    barred: frozenset[str]
    choices: tuple[frozenset[str], ...] = ()
    """One concept of each is needed."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """As in `nodule lung|lobe !calcified`. No rule fits what is only spoken of."""
        barred = {word for term in text.split() if term[0] == "!" for word in term[1:].split("|")}
        terms = [frozenset(term.split("|")) for term in text.split() if term[0] != "!"]
        needed = frozenset().union(*(term for term in terms if len(term) == 1))
        choices = tuple(term for term in terms if len(term) > 1)
        return cls(needed, frozenset(barred | {"hypothetical"}), choices)

    @property
    def words(self) -> frozenset[str]:
        return self.needed.union(self.barred, *self.choices)

    def fits(self, concepts: Set[str]) -> bool:
        if not self.needed <= concepts or not self.barred.isdisjoint(concepts):
            return False
        return not any(choice.isdisjoint(concepts) for choice in self.choices)


_FINDING_RULES = [
    (name, Rule.parse(rule)) for name, rules in _CATALOGUE["findings"].items() for rule in rules
]


def concepts_naming(findings: Collection[str]) -> frozenset[str]:
    return frozenset(
        word for name, rule in _FINDING_RULES if name in findings for word in rule.needed
    )


FINDING_CONCEPTS = concepts_naming(FINDINGS)
_RULES_BY_CONCEPT = {
    w: [each for each in _FINDING_RULES if w in each[1].needed] for w in FINDING_CONCEPTS
}


def findings_named(concepts: Set[str]) -> frozenset[str]:
    return frozenset(
        finding
        for word in FINDING_CONCEPTS.intersection(concepts)
        for finding, rule in _RULES_BY_CONCEPT[word]
        if rule.fits(concepts)
    )


def denied_by_normal(part: str) -> frozenset[str]:
    """The findings that cannot stand beside calling `part` normal."""
    return frozenset(_CATALOGUE["normal"].get(part, {}).get("denies", ()))


def reassured_by_normal(part: str) -> frozenset[str]:
    """Further findings that a reader would take to be absent."""
    return frozenset(_CATALOGUE["normal"].get(part, {}).get("reassures", ()))


# MERGED inference: What a statement implies without naming it: signs, descriptions and measurements.
INFERENCE_RULES = tomllib.loads((LEXICONS / "inference.toml").read_text(encoding="utf-8"))
_IMPLICATIONS = [
    (Rule.parse(rule.format_map(INFERENCE_RULES["classes"])), change.split())
    for rule, change in INFERENCE_RULES["implications"].items()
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


def infer_concepts(concepts: Sequence[str], context: Set[str]) -> tuple[frozenset[str], bool]:
    """Return the concepts with what they imply, and whether that is only a possibility.

    `context` is all that the sentence states or suspects.
    """
    facts = length_classes(concepts) | {_ELSEWHERE + word for word in _CONTEXT & context}
    named = _apply_implications(_with_ratio(concepts) | facts)
    return named - facts - {_DOUBT}, _DOUBT in named


@lru_cache(maxsize=20_000)
def findings_implied(concepts: frozenset[str]) -> frozenset[str]:
    """Return the findings that the concepts name or imply, even if they are only spoken of."""
    return findings_named(_apply_implications(concepts - {"hypothetical"}))


def length_classes(concepts: Sequence[str]) -> frozenset[str]:
    """Return `measured` and the classes, such as `under_2cm`, of the first length that is given."""
    for (number, unit), earlier in zip(pairwise(concepts), ["", "", *concepts], strict=False):
        if unit in _CENTIMETRES and (values := list(_numbers([earlier, number]))):
            length = max(values) * _CENTIMETRES[unit]  # "2 x 4 cm"
            classes = {"under_2cm": length < 2, "from_3cm": length >= 3, "over_7cm": length > 7}
            return frozenset({"measured", *(name for name, fits in classes.items() if fits)})
    return frozenset()


@lru_cache(maxsize=20_000)
def _apply_implications(concepts: frozenset[str]) -> frozenset[str]:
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
