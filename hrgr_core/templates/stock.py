"""The templates that ship with the app."""

import tomllib

from hrgr_core.templates.library import Template
from hrgr_core.text.language import Language
from hrgr_resources import RESOURCES


def stock_templates(language: Language) -> list[Template]:
    path = RESOURCES / "templates" / f"{language.code}.toml"
    data = tomllib.loads(path.read_text(encoding="utf-8"))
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
