"""A library with the figures that a curator sorts and searches it by."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from hrgr_core.nlp.reading import Mention
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.stock import anatomy_in_order
from hrgr_core.templates.survey import Survey, meanings_in
from hrgr_core.templates.usage import Usage
from hrgr_core.templates.wordings import wording_key


@dataclass(frozen=True)
class Entry:
    template: Template
    mentions: tuple[Mention, ...]
    frequencies: tuple[int, ...]
    """For each wording, the number of signed reports that hold it."""
    studies: tuple[int, ...]
    """Those whose signed report says what the group says, or whose draft offered it."""
    members: frozenset[str]
    """Its own id, and those of the groups merged into it."""
    usage: Usage
    """Of all its members, in every wording that they have had."""
    present_usage: Usage
    """In the wording that now leads."""
    searched_text: str


def overview(library: TemplateLibrary, survey: Survey) -> list[Entry]:
    """The templates that cost the most corrections first, then by anatomy and frequency."""
    members: defaultdict[str, list[str]] = defaultdict(list)
    for template in library:
        members[template.id].append(template.id)
        if template.merged_into and (heir := library.heir(template.id)):
            members[heir.id].append(template.id)
    entries = [_entry(template, members[template.id], library, survey) for template in library]
    place = {anatomy: i for i, anatomy in enumerate(anatomy_in_order(library))}
    return sorted(
        entries,
        key=lambda e: (-e.usage.corrections, place.get(e.template.anatomy, 0), -len(e.studies)),
    )


def search(entries: Iterable[Entry], query: str) -> list[Entry]:
    """Those that hold every word of the query, in a wording, a finding or the shortcut."""
    found = list(entries)
    for word in query.casefold().split():
        found = [entry for entry in found if word in entry.searched_text]
    return found


def nearest_first(library: TemplateLibrary, group: Template) -> list[Template]:
    """The groups that this one's wordings could go to."""

    def distance(other: Template) -> tuple[bool, float]:
        likeness = fuzz.token_sort_ratio(group.wording, other.wording, processor=default_process)
        return other.anatomy != group.anatomy, -likeness

    others = (t for t in library.in_use if t.id != group.id and t.language == group.language)
    return sorted(others, key=distance)


def _entry(
    template: Template, members: list[str], library: TemplateLibrary, survey: Survey
) -> Entry:
    usage, present, studies = Usage(), Usage(), set[int]()
    for member in members:
        studies.update(survey.offering(member))
        for key, as_offered in survey.usage_of(member).items():
            usage.absorb(as_offered)
            if key == wording_key(template.text):
                present.absorb(as_offered)
    mentions: tuple[Mention, ...] = ()
    if template.language == library.language.code:
        mentions = library.reading(template).mentions
        studies.update(*map(survey.saying, meanings_in(template.wordings, library.language)))
    named = (mention.finding for mention in mentions if not mention.implied)
    findings = (f"{finding} {library.language.finding_name(finding)}" for finding in named)
    searched = "\n".join((*template.wordings, template.shortcut, template.anatomy, *findings))
    return Entry(
        template,
        mentions,
        tuple(map(survey.frequency, template.wordings)),
        tuple(sorted(studies)),
        frozenset(members),
        usage,
        present,
        searched.casefold(),
    )
