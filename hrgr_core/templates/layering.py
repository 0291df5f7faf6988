"""A model's own templates, fitted in beside those that radiologists have changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.templates.wordings import wording_key


def giving_way(own: TemplateLibrary, curated: Sequence[Template]) -> Iterator[Template]:
    """The model may have been trained before their changes, or at another site."""
    groups = [t for t in curated if not t.merged_into and t.language == own.language.code]
    holders = {wording_key(wording): t for t in groups for wording in t.wordings}
    shortcuts = {t.shortcut.casefold() for t in groups if t.is_in_use}
    present = {template.id for template in (*own, *curated)}
    for template in own:
        if template.merged_into in present:
            yield template
            continue
        holder = holders.get(wording_key(template.wording))
        yield replace(
            template,
            variants=tuple(v for v in template.variants if wording_key(v) not in holders),
            shortcut="" if template.shortcut.casefold() in shortcuts else template.shortcut,
            merged_into=holder.id if holder and _can_stand_for(holder, template, own) else None,
        )


def _can_stand_for(holder: Template, template: Template, library: TemplateLibrary) -> bool:
    """Nobody is asked, so drafts must neither change their meaning nor lose a finding."""
    reading = library.reading(template)
    hides_finding = bool(reading.stated) and (holder.retired or holder.manual)
    return reading.meaning == library.reading(holder).meaning and not hides_finding
