"""The words around a report's text. They follow the report's language, not the window's."""

import tomllib
from collections.abc import Mapping
from datetime import datetime
from functools import cache

from hrgr_resources import RESOURCES

Wording = Mapping[str, str]


@cache
def wording(language: str) -> Wording:
    return tomllib.loads((RESOURCES / "exports" / f"{language}.toml").read_text(encoding="utf-8"))


def moment_text(moment: datetime) -> str:
    """Year first and with the offset, which no country reads wrongly."""
    offset = f"{moment:%z}"
    return f"{moment:%Y-%m-%d %H:%M} UTC{offset[:3]}:{offset[3:5]}"
