"""One id in several languages.

A stock or mined template has the same id in every language, since a model's outputs are tied to
it. So a library calls its own `lungs-clear`, and the twin in another language `zh:lungs-clear`.
"""

from dataclasses import replace
from functools import cache

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages
from hrgr_core.reports.document import language_of_report
from hrgr_core.templates.library import Template, TemplateLibrary, stock_templates
from hrgr_core.templates.patches import Patch


def library_in_language(library: TemplateLibrary, language: Language) -> TemplateLibrary:
    """A model's own templates, or in another language the stock, as common as their twins."""
    if language.code == library.language.code:
        return library
    frequencies = {template.id: template.frequency for template in library}
    twins = (replace(t, frequency=frequencies.get(t.id, 0)) for t in stock_templates(language))
    return TemplateLibrary(twins, language, library.anatomy_order)


def id_in_library(library_language: str, template_id: str, template_language: str) -> str:
    """What a library calls a template, whichever library the id is from."""
    plain = plain_id(template_id)
    is_own = template_language == library_language or not _is_multilingual(plain)
    return plain if is_own else f"{template_language}:{plain}"


def plain_id(template_id: str) -> str:
    return _split_id(template_id)[1]


def is_stock(template_id: str) -> bool:
    return template_id in _stock_ids()


def wording_language(wording: str, stated: str) -> str:
    """The one that is `stated`, unless the app knows that, and the wording is in another."""
    found = language_of_report(wording)
    return found.code if found and stated in [each.code for each in all_languages()] else stated


class IdMapping:
    """From the ids of a library in one language to those of a library in another."""

    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target

    def id(self, template_id: str) -> str:
        return id_in_library(self._target, template_id, _split_id(template_id)[0] or self._source)

    def template(self, template: Template) -> Template:
        if self._source == self._target:
            return template
        heir = template.merged_into and self.id(template.merged_into)
        return replace(template, id=self.id(template.id), merged_into=heir)

    def patch(self, patch: Patch) -> Patch:
        templates = {self.id(id_): t and self.template(t) for id_, t in patch.templates.items()}
        return replace(patch, templates=templates)


def _split_id(template_id: str) -> tuple[str, str]:
    """The language that the id names, if any, and the plain id."""
    language, _, plain = template_id.partition(":")
    return (language, plain) if _is_multilingual(plain) else ("", template_id)


def _is_multilingual(template_id: str) -> bool:
    return template_id.startswith("mined-") or is_stock(template_id)


@cache
def _stock_ids() -> frozenset[str]:
    return frozenset(template.id for template in stock_templates(all_languages()[0]))
