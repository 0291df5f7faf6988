"""The catalogue of findings, and the rules that recognise them in a statement's concepts.

A finding is defined by one line under `[findings]` in lexicons/findings.toml, which gives its key
and the combinations of concepts that name it. The head of that file says what else a new finding
needs. lexicons/inference.toml adds what signs, descriptions and measurements imply without naming
it. Both files serve every language.

A site can add findings of its own. Like the interface's language they are set once for a process,
so that every parse in it agrees: see `use_site_findings`.
"""

import tomllib
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Self

from hrgr_core.nlp.lexicon import LEXICONS

_CATALOGUE = tomllib.loads((LEXICONS / "findings.toml").read_text(encoding="utf-8"))
FINDINGS: tuple[str, ...] = tuple(_CATALOGUE["findings"])
"""The key of every built-in finding, the most important first."""
ANATOMY: frozenset[str] = frozenset(_CATALOGUE["anatomy"])
"""This and the sets below are classes of concepts, which findings.toml explains."""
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
NORMAL_QUALITIES = frozenset({"normal", "clear", "expanded", "midline"})
CHRONIC: frozenset[str] = frozenset(_CATALOGUE["chronic"]["findings"])
INFERENCE_RULES = tomllib.loads((LEXICONS / "inference.toml").read_text(encoding="utf-8"))
SITE_ANATOMY: dict[str, frozenset[str]] = {
    anatomy: frozenset(parts) for anatomy, parts in _CATALOGUE["site_anatomy"].items()
}
"""Where a site's finding can be, each with the concepts that name that anatomy."""
_SITE_CONCEPT = "site_"
_ELSEWHERE = "with_"
"""The prefix by which a rule asks for a concept anywhere in the sentence."""
_DOUBT = "?"
_CENTIMETRES = {"cm": 1.0, "mm": 0.1}
_NORMAL_RATIO, _BORDERLINE_RATIO = 0.5, 0.52
_PLAUSIBLE_RATIOS = (0.25, 0.95)


@dataclass(frozen=True)
class Rule:
    """A condition on a set of concepts: some are needed, and some must be missing."""

    needed: frozenset[str]
    barred: frozenset[str]
    choices: tuple[frozenset[str], ...] = ()
    """Sets of alternatives. One concept of each set is needed."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a rule such as `nodule lung|lobe !calcified`.

        No rule matches a hypothetical mention.
        """
        barred = {word for term in text.split() if term[0] == "!" for word in term[1:].split("|")}
        terms = [frozenset(term.split("|")) for term in text.split() if term[0] != "!"]
        needed = frozenset().union(*(term for term in terms if len(term) == 1))
        choices = tuple(term for term in terms if len(term) > 1)
        return cls(needed, frozenset(barred | {"hypothetical"}), choices)

    @property
    def words(self) -> frozenset[str]:
        """Every concept that the rule refers to."""
        return self.needed.union(self.barred, *self.choices)

    def fits(self, concepts: Set[str]) -> bool:
        if not self.needed <= concepts or not self.barred.isdisjoint(concepts):
            return False
        return not any(choice.isdisjoint(concepts) for choice in self.choices)


@dataclass(frozen=True)
class SiteFinding:
    """A finding that a site has added. Its fields are stored, so their names must stay."""

    key: str
    """It is made from the first name, and never changes."""
    name: str
    sentences: dict[str, str] = field(hash=False)
    """The wording that states it, by the code of its language."""
    words: tuple[str, ...] = ()
    """What reports call it besides its name, in any language."""
    anatomy: str = "lungs"
    retired: bool = False
    """A retired finding is neither recognised nor drafted, but keeps its name."""

    @property
    def all_words(self) -> tuple[str, ...]:
        return (self.name.replace("_", " "), *self.words)

    @property
    def concept(self) -> str:
        """The concept that its words stand for."""
        return _SITE_CONCEPT + self.key


class SiteCatalogue:
    """The site findings that are in force. A change makes a new one, so caches are keyed by it."""

    def __init__(self, own: Iterable[SiteFinding], of_models: Iterable[SiteFinding] = ()) -> None:
        self.own, self.of_models = tuple(own), tuple(of_models)
        self.by_key: dict[str, SiteFinding] = {}
        for finding in (*self.own, *self.of_models):
            self.by_key.setdefault(finding.key, finding)
        self.in_use = tuple(each for each in self.by_key.values() if not each.retired)
        self.concepts = frozenset(each.concept for each in self.in_use)


_in_force = SiteCatalogue(())
_on_trial: ContextVar[SiteCatalogue | None] = ContextVar("site findings", default=None)


def use_site_findings(findings: Iterable[SiteFinding]) -> None:
    """Make these the site's own findings, for every labeller in this process."""
    _put_in_force(tuple(findings), _in_force.of_models)


def use_model_findings(findings: Iterable[SiteFinding]) -> None:
    """Add the findings that a model brings. Where the site has one too, its own counts."""
    known = {finding.key: finding for finding in (*_in_force.of_models, *findings)}
    _put_in_force(_in_force.own, tuple(known.values()))


def forget_site_findings() -> None:
    """Go back to the built-in findings alone."""
    _put_in_force((), ())


@contextmanager
def trying_site_findings(findings: Iterable[SiteFinding]) -> Iterator[None]:
    """Parse with these findings alone inside the block. Other threads do not notice."""
    token = _on_trial.set(SiteCatalogue(findings))
    try:
        yield
    finally:
        _on_trial.reset(token)


def site_catalogue() -> SiteCatalogue:
    """Return the site findings that are in force."""
    return _on_trial.get() or _in_force


def site_findings() -> tuple[SiteFinding, ...]:
    """Return the definitions that are in force, the retired ones too."""
    return tuple(site_catalogue().by_key.values())


def all_findings() -> tuple[str, ...]:
    """Return the keys of the built-in findings, and then of the site's that are not retired."""
    return (*FINDINGS, *(finding.key for finding in site_catalogue().in_use))


def is_site_finding(finding: str) -> bool:
    """Return whether the key is not that of a built-in finding."""
    return finding not in _IMPORTANCE


def importance(finding: str) -> float:
    """Return a finding's place among all, the most important first.

    A site's own may be grave, so they go before the everyday findings.
    """
    return _IMPORTANCE.get(finding, _IMPORTANCE["cardiomegaly"] - 0.5)


def _put_in_force(own: tuple[SiteFinding, ...], of_models: tuple[SiteFinding, ...]) -> None:
    global _in_force
    if (own, of_models) != (_in_force.own, _in_force.of_models):
        _in_force = SiteCatalogue(own, of_models)


_IMPORTANCE = {finding: place for place, finding in enumerate(FINDINGS)}
_FINDING_RULES = [
    (name, Rule.parse(rule)) for name, rules in _CATALOGUE["findings"].items() for rule in rules
]
FINDING_CONCEPTS = frozenset(concept for _, rule in _FINDING_RULES for concept in rule.needed)
_RULES_BY_CONCEPT = {
    w: [each for each in _FINDING_RULES if w in each[1].needed] for w in FINDING_CONCEPTS
}
_IMPLICATIONS = [
    (Rule.parse(rule.format_map(INFERENCE_RULES["classes"])), change.split())
    for rule, change in INFERENCE_RULES["implications"].items()
]
IMPLYING = FINDING_CONCEPTS.union(*(rule.words for rule, _ in _IMPLICATIONS))
"""The concepts that play a part in naming or implying a built-in finding."""
_CONTEXT = frozenset(
    word.removeprefix(_ELSEWHERE)
    for rule, _ in _IMPLICATIONS
    for word in rule.words
    if word.startswith(_ELSEWHERE)
)


def findings_named(concepts: Set[str]) -> frozenset[str]:
    """Return the findings that have a rule which the concepts match."""
    named = frozenset(
        finding
        for word in FINDING_CONCEPTS.intersection(concepts)
        for finding, rule in _RULES_BY_CONCEPT[word]
        if rule.fits(concepts)
    )
    own = site_catalogue().concepts
    if own.isdisjoint(concepts) or "hypothetical" in concepts:
        return named
    return named | {concept.removeprefix(_SITE_CONCEPT) for concept in own.intersection(concepts)}


@lru_cache(maxsize=20_000)
def findings_implied(concepts: frozenset[str]) -> frozenset[str]:
    """Return the findings that the concepts name or imply, even if they are only hypothetical."""
    return findings_named(_apply_implications(concepts - {"hypothetical"}))


def infer_concepts(concepts: Sequence[str], context: Set[str]) -> tuple[frozenset[str], bool]:
    """Return the concepts with what they imply, and whether that is only a possibility.

    `context` is all that the sentence states or suspects.
    """
    facts = length_classes(concepts) | {_ELSEWHERE + word for word in _CONTEXT & context}
    named = _apply_implications(_with_ratio(concepts) | facts)
    return named - facts - {_DOUBT}, _DOUBT in named


def concepts_naming(findings: Collection[str]) -> frozenset[str]:
    """Return the concepts that the rules of these findings need."""
    return frozenset(
        word for name, rule in _FINDING_RULES if name in findings for word in rule.needed
    )


def denied_by_normal(part: str) -> frozenset[str]:
    """Return the findings that contradict calling the anatomical part normal."""
    return frozenset(_CATALOGUE["normal"].get(part, {}).get("denies", ()))


def reassured_by_normal(part: str) -> frozenset[str]:
    """Return the further findings that a reader assumes absent when the part is called normal."""
    own = (
        finding.key
        for finding in site_catalogue().in_use
        if finding.anatomy in _CATALOGUE["normal"].get(part, {}).get("site_anatomy", ())
    )
    return frozenset(_CATALOGUE["normal"].get(part, {}).get("reassures", ())).union(own)


def length_classes(concepts: Sequence[str]) -> frozenset[str]:
    """Return `measured` and the size classes, such as `under_2cm`, of the first length given."""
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
    """Add what a cardiothoracic ratio says of the heart's size, unless the words already say it."""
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
    """Return the ratio that is written as "0.6", "60%" or "18/30", if it is plausible."""
    low, high = _PLAUSIBLE_RATIOS
    candidates = [numbers[0], numbers[0] / 100] if numbers else []
    if len(numbers) > 1 and numbers[0] > 1 and numbers[1] > 1.25 * numbers[0]:
        candidates = [numbers[0] / numbers[1]]
    return next((ratio for ratio in candidates if low <= ratio <= high), None)
