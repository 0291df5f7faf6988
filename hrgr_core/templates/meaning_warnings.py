"""Warnings for edits that cross a difference in meaning, or would surprise in a draft."""

from collections.abc import Iterable

from hrgr_core.names import finding_label, listed
from hrgr_core.nlp.difference import DifferenceKind, differences
from hrgr_core.nlp.identifiers import has_identifier
from hrgr_core.nlp.languages import all_languages
from hrgr_core.reports.importance import abnormal
from hrgr_core.templates.fields import without_fields
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.patch import Patch
from hrgr_core.templates.wordings import quoted
from hrgr_core.translation import mark, tr

_KINDS = {
    DifferenceKind.NEGATION: mark("negation"),
    DifferenceKind.CERTAINTY: mark("certainty"),
    DifferenceKind.SIDE: mark("side"),
    DifferenceKind.SEVERITY: mark("severity"),
    DifferenceKind.FINDINGS: mark("the findings named"),
    DifferenceKind.OTHER: mark("meaning"),
}


def on_rewording(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    if not (change := _against(library, template, wording)):
        return []
    if template.manual:
        return [change]
    return [
        tr("{} The model would go on choosing this template for the old meaning.").format(change)
    ]


def would_misstate(library: TemplateLibrary, template: Template, wording: str) -> bool:
    """Drafts would differ in negation, certainty, side, severity or findings, if it led."""
    is_drafted = not template.manual and template.language == library.language.code
    return is_drafted and _differs_gravely(template, wording)


def reversals(library: TemplateLibrary, patch: Patch) -> list[str]:
    """Names each wording that the patch lets stand for one that says something else.

    That is another negation, certainty, side, severity or finding, in whatever language, or a
    normal sentence that no longer reads as one.
    """
    after, found = patch.applied_to(library), []
    for template_id in patch.templates:
        old, new, heir = library.get(template_id), after.get(template_id), after.heir(template_id)
        if new is None or heir is None:
            continue
        before = library.heir(template_id)
        if before and before.wording != heir.wording and _differs_gravely(before, heir.wording):
            line = tr("{0} would become {1}")
            found.append(line.format(quoted(before.wording), quoted(heir.wording)))
        line = tr("{0} would be one group with {1}")
        found += [
            line.format(quoted(variant), quoted(new.wording))
            for variant in new.variants
            if variant not in (old.wordings if old else ()) and _differs_gravely(new, variant)
        ]
    return found


def _differs_gravely(template: Template, wording: str) -> bool:
    language = next((each for each in all_languages() if each.code == template.language), None)
    if language is None:
        return False
    text = without_fields(wording)[0]
    # "Hardly clear" differs from "clear" in no known way, and is no longer normal.
    ends_normal = abnormal(text, language) and not abnormal(template.text, language)
    found = differences(template.text, text, language)
    return any(ends_normal or each.kind is not DifferenceKind.OTHER for each in found)


def on_merging(library: TemplateLibrary, source: Template, target: Template) -> list[str]:
    if not (change := _against(library, source, target.wording)):
        return []
    warning = tr("{} The model would go on choosing the merged template for the old meaning.")
    warning = warning.format(change)
    if target.manual and not (source.manual or source.retired):
        more = tr("{0} Drafts would hold {1}, which was kept out of them.")
        warning = more.format(warning, quoted(target.wording))
    return [warning]


def on_joining(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    if not (change := _against(library, template, wording)):
        return []
    return [tr("{} In one group, they would be learned as the same sentence.").format(change)]


def on_creating(library: TemplateLibrary, template: Template) -> list[str]:
    match = library.match(template.text) if template.language == library.language.code else None
    twin = match and library.resolve(match.id)
    if twin is None or template.text != template.wording:
        return []
    warning = tr("{0} says the same as the group {1}")
    return [warning.format(quoted(template.wording), quoted(twin.wording))]


def on_writing(library: TemplateLibrary, template: Template) -> list[str]:
    warnings = []
    if has_identifier(template.wording):
        warnings.append(
            tr("It seems to hold a name, a date or an ID, which other reports would get.")
        )
    is_drafted = not template.manual and template.language == library.language.code
    if is_drafted and library.reading(template).compares:
        warnings.append(tr("It compares with an earlier study, so no draft will hold it."))
    return warnings


def on_losing_findings(library: TemplateLibrary, patch: Patch) -> list[str]:
    """Of each finding that would be left with no template of its own."""
    touched = (t for t in library.retrievable if t.id in patch.templates)
    lost = _described(touched, library)
    if lost:
        lost -= _described(patch.applied_to(library).retrievable, library)
    warning = tr(
        "{}: no other template describes this finding, "
        "so a draft may leave it out even when it is ticked."
    )
    return [warning.format(finding_label(finding)) for finding in sorted(lost)]


def _described(templates: Iterable[Template], library: TemplateLibrary) -> set[str]:
    readings = (library.reading(t) for t in templates if t.language == library.language.code)
    usable = (r for r in readings if len(r.stated) == 1 and not (r.compares or r.redacted))
    return {finding for reading in usable for finding in reading.stated}


def _against(library: TemplateLibrary, template: Template, wording: str) -> str:
    """How the wording differs from the template's, or nothing where they say the same."""
    if template.language != library.language.code:
        return ""
    found = differences(template.text, without_fields(wording)[0], library.language)
    if not found:
        return ""
    kinds = listed(dict.fromkeys(tr(_KINDS[each.kind]) for each in found))
    heading = tr("{0} and {1} differ in {2}.").format(
        quoted(template.wording), quoted(wording), kinds
    )
    return " ".join((heading, *(each.description for each in found)))
