"""How signed reports use each template: how often it is written, kept, edited or deleted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.mentions import Meaning, Mention
from hrgr_core.reports.report_terms import (
    ReportIndex,
    StudyIds,
    TermKind,
    Usage,
    meaning_key,
    sentence_keys,
)
from hrgr_core.templates.library import Template, TemplateLibrary, anatomy_in_order
from hrgr_core.templates.wordings import field_expansions, wording_key


@dataclass(frozen=True)
class TemplateStats:
    """A template with the figures that the Templates page sorts and searches it by."""

    template: Template
    mentions: tuple[Mention, ...]
    frequencies: tuple[int, ...]
    """For each wording, the number of signed reports that hold it."""
    studies: StudyIds
    """The studies whose signed report says what the template says, or whose draft offered it."""
    members: frozenset[str]
    """Its own id, and those of the templates merged into it."""
    usage: Usage
    """The usage of all its members, in every wording that they have had."""
    present_usage: Usage
    """The usage of the wording that now leads."""
    searched_text: str


def template_stats(library: TemplateLibrary, index: ReportIndex) -> list[TemplateStats]:
    """Return every template's figures: the most often changed first, then by anatomy and use."""
    prefetch_library(library, index)
    members: defaultdict[str, list[str]] = defaultdict(list)
    for template in library:
        members[template.id].append(template.id)
        if template.merged_into and (target := library.merge_target(template.id)):
            members[target.id].append(template.id)
    stats = [_stats_of(template, members[template.id], library, index) for template in library]
    place = {anatomy: i for i, anatomy in enumerate(anatomy_in_order(library))}
    return sorted(
        stats,
        key=lambda e: (
            -e.usage.edited_or_deleted,
            place.get(e.template.anatomy, 0),
            -len(e.studies),
        ),
    )


def possible_meanings(wordings: Iterable[str], language: Language) -> set[Meaning]:
    """Return every meaning that the wordings can have once their fields are filled."""
    return {language.parse(f).meaning for wording in wordings for f in field_expansions(wording)}


def meaning_keys(wordings: Iterable[str], language: Language) -> set[str]:
    """Return the index's keys for the wordings' possible meanings."""
    return set(map(meaning_key, possible_meanings(wordings, language)))


def prefetch_library(library: TemplateLibrary, index: ReportIndex) -> None:
    """Have the index load all that concerns the library's templates, in a few queries."""
    language = library.language
    wordings = [w for t in library if not t.is_macro for w in t.wordings]
    own = [w for t in library if t.language == language.code and not t.is_macro for w in t.wordings]
    index.prefetch(TermKind.MEANING, meaning_keys(own, language))
    index.prefetch(TermKind.SENTENCE, (k for w in wordings for k in sentence_keys(w, language)))
    for kind in (TermKind.FATE, TermKind.REWRITE):
        index.prefetch(kind, (template.id for template in library))


def search_templates(stats: Iterable[TemplateStats], query: str) -> list[TemplateStats]:
    """Return those that hold every word of the query in a wording, a finding or the shortcut."""
    found = list(stats)
    for word in query.casefold().split():
        found = [each for each in found if word in each.searched_text]
    return found


def nearest_templates(library: TemplateLibrary, group: Template) -> list[Template]:
    """Return the templates that this one's wordings could move to, the most similar first."""

    def distance(other: Template) -> tuple[bool, float]:
        likeness = fuzz.token_sort_ratio(group.wording, other.wording, processor=default_process)
        return other.anatomy != group.anatomy, -likeness

    others = (t for t in library.in_use if t.id != group.id and t.language == group.language)
    return sorted((t for t in others if not t.is_macro), key=distance)


def _stats_of(
    template: Template, members: list[str], library: TemplateLibrary, index: ReportIndex
) -> TemplateStats:
    usage, present, studies = Usage(), Usage(), index.studies_offering(members)
    for member in members:
        for key, as_offered in index.usage_of(member).items():
            usage.update(as_offered)
            if key == wording_key(template.text):
                present.update(as_offered)
    mentions: tuple[Mention, ...] = ()
    if template.language == library.language.code and not template.is_macro:
        mentions = library.parse(template).mentions
        studies |= index.studies_saying(meaning_keys(template.wordings, library.language))
    named = (mention.finding for mention in mentions if not mention.implied)
    findings = (f"{finding} {library.language.finding_name(finding)}" for finding in named)
    searched = "\n".join((*template.wordings, template.shortcut, template.anatomy, *findings))
    return TemplateStats(
        template,
        mentions,
        tuple(0 if template.is_macro else index.frequency(w) for w in template.wordings),
        studies,
        frozenset(members),
        usage,
        present,
        searched.casefold(),
    )
