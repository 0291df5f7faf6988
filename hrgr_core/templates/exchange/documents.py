"""A library as JSON."""

import json
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from hrgr_core.errors import FileError
from hrgr_core.templates.exchange.records import (
    MAX_WORDINGS,
    GroupRecord,
    LibraryFile,
    check_wordings,
    is_serial_number,
)
from hrgr_core.templates.library import Template, TemplateLibrary
from hrgr_core.text_files import check_json_size
from hrgr_core.translation import tr

_FORMAT = 1
_SETTINGS = (
    "anatomy",
    "shortcut",
    "language",
    "frequency",
    "manual",
    "default_rank",
    "retired",
    "merged_into",
)


def described(template: Template) -> dict[str, Any]:
    settings = {name: getattr(template, name) for name in _SETTINGS}
    return {"id": template.id, "text": template.wording, "variants": template.variants, **settings}


def as_json(library: TemplateLibrary) -> str:
    templates = [described(template) for template in library]
    document = {"format": _FORMAT, "anatomy_order": library.anatomy_order, "templates": templates}
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def from_json(path: Path, text: str) -> LibraryFile:
    """Also a bare list of groups or of sentences, and one group a line."""
    document = _decoded(path, text)
    if isinstance(document, dict) and "text" in _by_plain_key(document):
        document = [document]
    whole = _by_plain_key(document) if isinstance(document, dict) else {"templates": document}
    try:
        if msgspec.convert(whole.get("format") or _FORMAT, int, strict=False) > _FORMAT:
            raise FileError(path, tr("is from a newer version of the app; update the app"))
        items = msgspec.convert(whole.get("templates"), list[Any])
        order = msgspec.convert(whole.get("anatomy_order") or (), tuple[str, ...])
    except msgspec.ValidationError as error:
        raise FileError(
            path, tr('is no template library with a list "templates" ({})').format(error)
        ) from error
    check_wordings(path, len(items))
    groups = [_record(path, tr("template {}").format(n), item) for n, item in enumerate(items, 1)]
    check_wordings(path, sum(len(group.wordings) for group in groups))
    return LibraryFile(path, groups, order)


def _decoded(path: Path, text: str) -> object:
    check_json_size(path, text)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        with suppress(RecursionError, ValueError):
            lines = islice(re.finditer(r"\S.*", text), MAX_WORDINGS + 1)
            return [json.loads(line[0]) for line in lines]
        raise FileError(
            path, tr("line {} is not valid JSON ({})").format(error.lineno, error.msg)
        ) from error
    except (RecursionError, ValueError) as error:
        raise FileError(path, tr("is nested too deeply, or holds too long a number")) from error


def _record(path: Path, place: str, item: object) -> GroupRecord:
    given = _by_plain_key(item) if isinstance(item, dict) else {"text": item}
    if not given.get("text"):
        raise FileError(path, tr("{} has no text").format(place))
    settings = {name: given.get(name) for name in ("id", *_SETTINGS)}
    if "merged_into" in given:
        settings["merged_into"] = given["merged_into"] or ""
    if is_serial_number(str(settings["id"])):
        settings["id"] = None
    try:
        variants = msgspec.convert(given.get("variants") or [], list[str])
        fields = {"place": place, "wordings": [given["text"], *variants], **settings}
        fields |= {"is_grouped": bool(variants), "gives_rank": "default_rank" in given}
        return msgspec.convert(fields, GroupRecord, strict=False)
    except msgspec.ValidationError as error:
        raise FileError(
            path, tr("{} has a value of the wrong kind ({})").format(place, error)
        ) from error


def _by_plain_key(item: dict[str, Any]) -> dict[str, Any]:
    return {re.sub(r"[\s-]+", "_", key.strip().lower()): value for key, value in item.items()}
