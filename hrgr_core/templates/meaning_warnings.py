"""Warnings for edits that cross a difference in meaning."""

from hrgr_core.templates.fields import without_fields
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import quoted
from hrgr_core.text.difference import DifferenceKind, differences

_KINDS = {DifferenceKind.FINDINGS: "the findings named", DifferenceKind.OTHER: "meaning"}


def on_rewording(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    if not (change := _against(library, template, wording)):
        return []
    if template.manual:
        return [change]
    return [f"{change} The model would go on choosing this template for the old meaning."]


def on_merging(library: TemplateLibrary, source: Template, target: Template) -> list[str]:
    if not (change := _against(library, source, target.wording)):
        return []
    return [f"{change} The model would go on choosing the merged template for the old meaning."]


def on_joining(library: TemplateLibrary, template: Template, wording: str) -> list[str]:
    if not (change := _against(library, template, wording)):
        return []
    return [f"{change} In one group, they would be learned as the same sentence."]


def on_creating(library: TemplateLibrary, template: Template) -> list[str]:
    match = library.match(template.text) if template.language == library.language.code else None
    twin = match and library.resolve(match.id)
    if twin is None or template.text != template.wording:
        return []
    return [f"{quoted(template.wording)} says the same as the group {quoted(twin.wording)}"]


def _against(library: TemplateLibrary, template: Template, wording: str) -> str:
    """How the wording differs from the template's, or nothing where they say the same."""
    if template.language != library.language.code:
        return ""
    found = differences(template.text, without_fields(wording)[0], library.language)
    if not found:
        return ""
    kinds = ", ".join(dict.fromkeys(_KINDS.get(each.kind, each.kind.value) for each in found))
    heading = f"{quoted(template.wording)} and {quoted(wording)} differ in {kinds}."
    return " ".join((heading, *(each.description for each in found)))
