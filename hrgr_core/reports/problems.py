"""The problems that the checks before signing find, and the sentences that they check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hrgr_core.nlp import languages
from hrgr_core.nlp.labeller import passages
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import ParsedSentence
from hrgr_core.reports.report import Section


class ProblemKind(StrEnum):
    """The kinds of problem, in the order in which problems are listed."""

    DRAFT_WITHOUT_VIEW = "draft_without_view"
    VIEW_NOT_SHOWN = "view_not_shown"
    UNFILLED_FIELD = "unfilled_field"
    CONTRADICTION = "contradiction"
    SIDE = "side"
    CRITICAL_NOT_COMMUNICATED = "critical_not_communicated"
    CHANGE_NOT_COMMUNICATED = "change_not_communicated"
    """A grave change from a preliminary report that has gone out, or from what a call said."""
    OMISSION = "omission"
    UNANSWERED = "unanswered"
    EMPTY_HEADING = "empty_heading"
    EMPTY_IMPRESSION = "empty_impression"
    LIKELY_DENIED = "likely_denied"
    SEX = "sex"
    NO_PRIOR = "no_prior"
    OTHER_LANGUAGE = "other_language"


@dataclass(frozen=True)
class Place:
    """A range of one section's text."""

    section: str
    start: int
    end: int
    """Offsets in code points into the section's text."""


@dataclass(frozen=True)
class Problem:
    """Something that the radiologist must fix or acknowledge before signing."""

    kind: ProblemKind
    section: str
    start: int
    end: int
    """Offsets in code points of the sentence, or of the unfilled field."""
    message: str
    """Plain text, which may quote the report."""
    finding: str | None = None
    other: Place | None = None
    """The sentence that this one disagrees with."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def needs_call(self) -> bool:
        """Return whether it is fixed by telling somebody."""
        kinds = (ProblemKind.CRITICAL_NOT_COMMUNICATED, ProblemKind.CHANGE_NOT_COMMUNICATED)
        return self.kind in kinds

    @property
    def blocks(self) -> bool:
        """Return whether it prevents signing. Any other problem can be acknowledged."""
        return self.kind in (ProblemKind.DRAFT_WITHOUT_VIEW, ProblemKind.UNFILLED_FIELD)


@dataclass(frozen=True)
class CheckedSentence:
    """A parsed sentence of the findings or the impression."""

    place: Place
    text: str
    parsed: ParsedSentence
    language: Language = field(default_factory=lambda: languages.language("en"))

    def problem(
        self,
        kind: ProblemKind,
        message: str,
        finding: str | None = None,
        other: "CheckedSentence | None" = None,
    ) -> Problem:
        """Return a problem that points at this sentence."""
        at = self.place
        return Problem(
            kind, at.section, at.start, at.end, message, finding, other.place if other else None
        )


def parse_sections(sections: Mapping[str, str], language: Language) -> list[CheckedSentence]:
    """Return the sentences of the findings and the impression, each parsed in its own language."""
    found = []
    for section in (Section.FINDINGS, Section.IMPRESSION):
        text = sections.get(section, "")
        for each in passages(text, language):
            place = Place(section, each.start, each.end)
            found.append(
                CheckedSentence(place, text[each.start : each.end], each.parsed, each.language)
            )
    return found
