"""What the checks before signing find, and the sentences that they look at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.nlp import languages
from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence

FINDINGS_SECTION = "findings"
IMPRESSION_SECTION = "impression"
COMPARISON_SECTION = "comparison"


class ProblemKind(StrEnum):
    """In the order in which problems are listed."""

    DRAFT_WITHOUT_VIEW = "draft_without_view"
    VIEW_NOT_SHOWN = "view_not_shown"
    UNFILLED_FIELD = "unfilled_field"
    CONTRADICTION = "contradiction"
    SIDE = "side"
    CRITICAL_NOT_COMMUNICATED = "critical_not_communicated"
    OMISSION = "omission"
    LIKELY_DENIED = "likely_denied"
    SEX = "sex"
    NO_PRIOR = "no_prior"
    OTHER_LANGUAGE = "other_language"


@dataclass(frozen=True)
class Place:
    section: str
    start: int
    end: int
    """Code points into the section's text."""


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    section: str
    start: int
    end: int
    """Code points into the section's text: the sentence, or the field that is unfilled."""
    message: str
    """Plain text, which may quote the report."""
    finding: str | None = None
    other: Place | None = None
    """The sentence that this one disagrees with."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def blocks(self) -> bool:
        """The report cannot be signed. Any other problem is for the radiologist to weigh."""
        return self.kind in (ProblemKind.DRAFT_WITHOUT_VIEW, ProblemKind.UNFILLED_FIELD)


@dataclass(frozen=True)
class CheckedSentence:
    place: Place
    text: str
    reading: ParsedSentence
    language: Language = field(default_factory=lambda: languages.language("en"))

    def problem(
        self,
        kind: ProblemKind,
        message: str,
        finding: str | None = None,
        other: "CheckedSentence | None" = None,
    ) -> Problem:
        at = self.place
        return Problem(
            kind, at.section, at.start, at.end, message, finding, other.place if other else None
        )


def parse_sections(sections: Mapping[str, str], language: Language) -> list[CheckedSentence]:
    """The passages of the findings, then of the impression, each read in the language it is in."""
    found = []
    for section in (FINDINGS_SECTION, IMPRESSION_SECTION):
        text = sections.get(section, "")
        for each in passages(text, language):
            place = Place(section, each.start, each.end)
            found.append(
                CheckedSentence(place, text[each.start : each.end], each.parsed, each.language)
            )
    return found
