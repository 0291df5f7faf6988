"""What a draft is asked to say, and the rules on what it may say next."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from hrgr_core.model.manifest import GRAVE, FindingRecord
from hrgr_core.nlp.findings import CHRONIC
from hrgr_core.nlp.mentions import Mention, ParsedSentence

# From here on, "the heart is normal in size" would contradict the calipers on the image.
_LARGE_RATIO = 0.55


@dataclass(frozen=True)
class Conditioning:
    """What a draft is asked for."""

    wanted: frozenset[str] | None = None
    """Exactly these findings are described. None leaves that to the agent, as the paper does."""
    suspected: frozenset[str] = frozenset()
    """No sentence reassures about these."""
    likely: frozenset[str] = frozenset()
    """No default sentence is added against these."""
    templates_only: frozenset[str] = frozenset()
    """The findings that only templates may state, since the generator would make up their details.
    The model cannot see them, or it reads their place off the image.
    """
    not_ruled_out: frozenset[str] = frozenset()
    """The grave findings that are stated or open."""


class ReportSoFar:
    """Tracks what a draft has said, and decides which sentences may follow."""

    def __init__(self, conditioning: Conditioning) -> None:
        self.conditioning = conditioning
        self.remaining = conditioning.wanted or frozenset()
        self._topics: frozenset[str] = frozenset()
        self._stated: frozenset[str] = frozenset()
        self._denied: frozenset[str] = frozenset()
        self._vouched_for: frozenset[str] = frozenset()

    def add(self, parsed: ParsedSentence) -> None:
        self.remaining -= parsed.stated
        self._topics |= parsed.topics
        self._stated |= parsed.stated
        self._denied |= parsed.denied
        self._vouched_for |= parsed.denied if parsed.excepts else parsed.assumed_absent

    def admits(self, parsed: ParsedSentence) -> bool:
        """Return whether a sentence fits the conditioning, and repeats or contradicts nothing."""
        if parsed.compares or parsed.redacted or not parsed.topics.isdisjoint(self._topics):
            return False
        if not parsed.topics or not parsed.denied.isdisjoint(self._stated):
            return False
        if self._only_sums_up(parsed):
            return False
        # "Normal study" names nothing that it could be seen to contradict.
        abnormal = self._stated or self.remaining or self.conditioning.suspected
        if abnormal and not (parsed.stated or parsed.is_understood):
            return False
        if self.conditioning.wanted is not None and not parsed.stated <= self.conditioning.wanted:
            return False
        if not parsed.stated.isdisjoint(self._vouched_for):
            return False
        if not parsed.assumed_absent.isdisjoint(self.remaining | self.conditioning.suspected):
            return False
        # "Otherwise clear" needs a finding before it, and plain "clear" must have none.
        follows_finding = not parsed.assumed_absent.isdisjoint(self._stated)
        return follows_finding == parsed.excepts or not parsed.assumed_absent

    def admits_generated(self, parsed: ParsedSentence) -> bool:
        """Return whether a generated sentence may follow.

        The rules are stricter, since nobody has read the sentence before.
        """
        if not self.admits(parsed):
            return False
        if stated := parsed.stated:
            barred = parsed.assumed_absent | self.conditioning.templates_only
            garbled = any(_is_garbled(m) for m in parsed.mentions if m.finding in stated)
            return stated.isdisjoint(barred) and not garbled
        if parsed.is_normal:
            return not self._denies_nothing_new(parsed)
        # An abnormality that is no known finding could not be checked against the conditioning.
        return self.conditioning.wanted is None

    def admits_default(self, parsed: ParsedSentence) -> bool:
        """Return whether a default normal sentence may be added."""
        is_safe = self.admits(parsed) and parsed.assumed_absent.isdisjoint(self.conditioning.likely)
        return is_safe and not self._denies_nothing_new(parsed)

    def _only_sums_up(self, parsed: ParsedSentence) -> bool:
        """Return whether a sentence only sums up, as "the pleural spaces are clear" does after "no
        pneumothorax or effusion".
        """
        names_nothing = all(mention.implied for mention in parsed.mentions)
        adds_nothing = parsed.assumed_absent - self._vouched_for <= CHRONIC
        return names_nothing and adds_nothing and self._denies_nothing_new(parsed)

    def _denies_nothing_new(self, parsed: ParsedSentence) -> bool:
        return bool(parsed.denied) and parsed.denied <= self._denied


def _is_garbled(mention: Mention) -> bool:
    """Return whether a mention contradicts itself, as "clear airspace disease" does."""
    return "clear" in mention.concepts or ("bilateral" in mention.sides and len(mention.sides) > 1)


def conditioning_for(
    records: Sequence[FindingRecord],
    probabilities: Sequence[float],
    *,
    conditioned: bool,
    findings: Set[str] | None = None,
    has_frontal_view: bool = True,
    ratio: float | None = None,
) -> Conditioning:
    """Sort the findings into those to state, those left open, and those that may be denied.

    `findings`, a radiologist's own choice, replace the likely ones. `ratio` is the cardiothoracic.
    """
    pairs = list(zip(records, probabilities, strict=True))
    likely = frozenset(record.name for record, p in pairs if p >= record.threshold)
    blind = frozenset(record.name for record in records if not record.assessed)
    not_ruled_out = frozenset(
        record.name
        for record, p in pairs
        if (record.rule_out is not None and p >= record.rule_out)
        or (record.name in GRAVE and not has_frontal_view)
    )
    if findings is None and not conditioned:
        return Conditioning(None, not_ruled_out, likely, not_ruled_out=not_ruled_out)
    wanted = likely - blind if findings is None else frozenset(findings)
    # A reader who clears a stated finding has settled it.
    is_open = not_ruled_out - (likely - blind) - wanted
    # A high score for something that it cannot assess is no ground to report it, nor to deny it.
    suspected = is_open | ((likely & blind) - wanted)
    if findings is None and (ratio or 0) >= _LARGE_RATIO:
        suspected |= {"cardiomegaly"} - wanted
    placed = frozenset(record.name for record in records if record.has_places)
    return Conditioning(wanted, suspected, likely, blind | placed, not_ruled_out)
