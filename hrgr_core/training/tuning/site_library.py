"""Rewording and extending the template library from a site's reports."""

from collections.abc import Sequence, Set
from dataclasses import replace

from hrgr_core.nlp.findings import SIDES
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import has_identifier, language_of
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.mining import SentenceGroup, mine_groups, mined_id

_MIN_PATIENTS = 3
_MIN_SHARE = 0.01
_BOILERPLATE_SHARE = 0.3


def reusable_text(report: str, language: Language) -> str:
    """Return the report without sentences in another language or with a name, date or ID."""
    own = (unit for unit in language.units(report) if language_of(unit, language) is language)
    return language.join(unit for unit in own if not has_identifier(unit, language))


def site_library(
    library: TemplateLibrary, reports: Sequence[str], curated: Set[str], not_assessed: Set[str]
) -> TemplateLibrary:
    """Return the library in the site's commonest wordings, with its frequent new sentences.

    Pass each patient's reports joined as one, or what is true of one patient would look like a
    habit.
    """
    language = library.language
    templates = {template.id: template for template in library}
    least = max(_MIN_PATIENTS, round(_MIN_SHARE * len(reports)))
    for group in mine_groups(reports, language, least):
        leading = group.wordings[0][0]
        known = library.match(leading)
        if any(map(str.isdigit, leading)):  # One patient's measurement, however often it recurs.
            continue
        if known is None and mined_id(group) not in templates:
            new = Template(
                mined_id(group),
                leading,
                library.anatomy_of(leading),
                manual=not _may_be_retrieved(group, language, len(reports), not_assessed),
                language=language.code,
            )
            templates[new.id] = _worded_as(group, new)
        # A wording with fields says more than any one report's does.
        elif known and known.id not in curated and known.is_in_use and known.wording == known.text:
            manual = known.manual and not language.parse(leading).is_normal
            templates[known.id] = _worded_as(group, replace(known, manual=manual))
    worded = TemplateLibrary(templates.values(), language, library.anatomy_order)
    for template in _unwanted_defaults(worded, reports):
        if template.id not in curated:
            templates[template.id] = replace(template, default_rank=None)
    return TemplateLibrary(templates.values(), language, library.anatomy_order)


def _worded_as(group: SentenceGroup, template: Template) -> Template:
    leading, *others = (wording for wording, _ in group.wordings)
    return replace(template, wording=leading, variants=tuple(others), frequency=group.frequency)


def _may_be_retrieved(
    group: SentenceGroup, language: Language, reports: int, not_assessed: Set[str]
) -> bool:
    """Return whether drafts may use the group, which must not assert what the model cannot see."""
    leading = group.wordings[0][0]
    parsed = language.parse(leading)
    if parsed.stated:
        return parsed.stated.isdisjoint(not_assessed)
    # Anything else that is not normal is either a habit, such as naming the views, or a rarity
    # that no probability stands behind.
    has_side = any(statement.concepts & SIDES for statement in parsed.statements)
    return parsed.is_normal or (group.frequency >= _BOILERPLATE_SHARE * reports and not has_side)


def _unwanted_defaults(library: TemplateLibrary, reports: Sequence[str]) -> list[Template]:
    """Return the default normal sentences on topics that most of the site's reports omit."""
    language = library.language
    topics = [
        frozenset[str]().union(*(language.parse(s).topics for s in language.units(report)))
        for report in reports
    ]
    return [
        template
        for template in library.defaults
        if 2 * sum(library.parse(template).topics.isdisjoint(t) for t in topics) > len(topics)
    ]
