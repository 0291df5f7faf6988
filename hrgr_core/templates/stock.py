"""The templates that ship with the app."""

import tomllib
from functools import cache
from typing import Any

from hrgr_core.nlp.language import Language
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_resources import RESOURCES


def stock_templates(language: Language) -> list[Template]:
    data = _stock(language.code)
    ranks = {template_id: rank for rank, template_id in enumerate(data["default"])}
    return [
        Template(
            id_,
            wording,
            anatomy,
            manual=id_ in data["manual"],
            default_rank=ranks.get(id_),
            language=language.code,
        )
        for anatomy, wordings in data["templates"].items()
        for id_, wording in wordings.items()
    ]


def anatomy_in_order(library: TemplateLibrary) -> tuple[str, ...]:
    """As someone has set it, or else as reports in the library's language usually have it."""
    return library.anatomy_order or tuple(_stock(library.language.code)["templates"])


@cache
def _stock(language: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "templates" / f"{language}.toml").read_text(encoding="utf-8"))
