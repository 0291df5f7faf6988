"""The ids of templates in a workspace whose reports are in several languages.

A stock or mined template has the same id in every language, since a model's outputs are tied to it.
So a library calls its own `lungs-clear`, and the counterpart in another language `zh:lungs-clear`.
"""

from dataclasses import replace
from functools import cache

from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language_of_report
from hrgr_core.templates.library import (
    FINDING_ID_PREFIX,
    Template,
    TemplateLibrary,
    stock_templates,
)
from hrgr_core.templates.patches import Patch
from hrgr_core.templates.site_findings import with_site_templates


def library_in_language(library: TemplateLibrary, language: Language) -> TemplateLibrary:
    """Return a model's library for a language.

    In another language than the model's, it is the stock with the frequencies of its counterparts.
    Either way it has the templates of the site's own findings.
    """
    if language.code == library.language.code:
        return with_site_templates(library)
    frequencies = {template.id: template.frequency for template in library}
    counterparts = (
        replace(t, frequency=frequencies.get(t.id, 0)) for t in stock_templates(language)
    )
    return with_site_templates(TemplateLibrary(counterparts, language, library.anatomy_order))


def id_in_library(library_language: str, template_id: str, template_language: str) -> str:
    """Return a template's id in a library of that language, whichever library the id is from."""
    plain = plain_id(template_id)
    is_own = template_language == library_language or not _is_multilingual(plain)
    return plain if is_own else f"{template_language}:{plain}"


def plain_id(template_id: str) -> str:
    """Return the id without any language prefix."""
    return _split_id(template_id)[1]


def is_stock(template_id: str) -> bool:
    """Return whether the id is that of a stock template."""
    return template_id in _stock_ids()


def wording_language(wording: str, stated: str) -> str:
    """Return the code of the wording's language.

    It is `stated`, unless that is a supported language and the wording is plainly in another.
    """
    found = language_of_report(wording)
    return found.code if found and stated in [each.code for each in all_languages()] else stated


class IdMapping:
    """Maps the ids of a library in one language to those of a library in another."""

    def __init__(self, source: str, target: str) -> None:
        self._source, self._target = source, target

    def id(self, template_id: str) -> str:
        return id_in_library(self._target, template_id, _split_id(template_id)[0] or self._source)

    def template(self, template: Template) -> Template:
        if self._source == self._target:
            return template
        target = template.merged_into and self.id(template.merged_into)
        return replace(template, id=self.id(template.id), merged_into=target)

    def patch(self, patch: Patch) -> Patch:
        templates = {self.id(id_): t and self.template(t) for id_, t in patch.templates.items()}
        return replace(patch, templates=templates)


def _split_id(template_id: str) -> tuple[str, str]:
    """Return the language that the id names, if any, and the plain id."""
    language, _, plain = template_id.partition(":")
    return (language, plain) if _is_multilingual(plain) else ("", template_id)


def _is_multilingual(template_id: str) -> bool:
    return template_id.startswith(("mined-", FINDING_ID_PREFIX)) or is_stock(template_id)


@cache
def _stock_ids() -> frozenset[str]:
    return frozenset(template.id for template in stock_templates(all_languages()[0]))
