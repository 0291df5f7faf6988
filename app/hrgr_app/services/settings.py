"""Settings, each with a name, a type and a default. Any part of the app can declare its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from hrgr_app.services.workspace import Workspace
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.training.tuning.snapshot import MIN_REPORTS
from hrgr_db import models, users
from hrgr_db.database import Transaction
from hrgr_db.records import User

# MERGED settings: Settings, each with a name, a type and a default. Any part of the app can declare its own.
Value = TypeVar("Value")


@dataclass(frozen=True)
class Setting(Generic[Value]):
    name: str
    default: Value
    """Its type is the setting's: a bool, number, text, bytes, enumeration or frozen dataclass."""
    for_site: bool = False
    """One value for everyone in the workspace, rather than one for each user."""

    def read(self, stored: Mapping[str, Any]) -> Value:
        """The default also stands in for a value that another version left in another form."""
        try:
            value: Value = msgspec.convert(stored[self.name], type(self.default))
        except (KeyError, msgspec.ValidationError):
            return self.default
        return value


READ_FIRST = Setting("read_first", False)
"""Hides the draft and all probabilities until they are asked for."""
PREPARE_DRAFTS = Setting("prepare_drafts", True)
FALLBACK_ENCODING = Setting("fallback_encoding", "", for_site=True)
"""A codec's name, for DICOM text that declares no character set or a wrong one."""


def stored_settings(workspace: Workspace, user: User | None) -> dict[str, Any]:
    """With no user, the site's."""
    with workspace.db.read() as tx:
        return users.get_settings(tx, user.id if user else None)


def store_settings(workspace: Workspace, user: User | None, values: Mapping[str, Any]) -> None:
    with workspace.db.write() as tx:
        users.store_settings(tx, user.id if user else None, values)


def fallback_encoding(workspace: Workspace) -> str | None:
    return FALLBACK_ENCODING.read(stored_settings(workspace, None)) or None


# MERGED report_language: The language in which a workspace's new reports are drafted and written.
REPORT_LANGUAGE = Setting("report_language", "", for_site=True)
"""A language's code. Empty leaves it to the active model."""
_OF_THE_STARTER = "en"


def chosen_report_language(tx: Transaction) -> Language | None:
    code = REPORT_LANGUAGE.read(users.get_settings(tx, None))
    return next((each for each in all_languages() if each.code == code), None)


def report_language(tx: Transaction) -> Language:
    if chosen := chosen_report_language(tx):
        return chosen
    active = models.active(tx)
    manifest = models.manifest(tx, active.version) if active else None
    return language(manifest.settings.language if manifest else _OF_THE_STARTER)


def language_to_learn(tx: Transaction, signed: Counter[Language]) -> Language:
    """The workspace's. If none was chosen and it has next to no reports, that of most of them."""
    usual = report_language(tx)
    if chosen_report_language(tx) or signed[usual] >= MIN_REPORTS:
        return usual
    return max((usual, *signed), key=signed.__getitem__)


def choose_report_language(tx: Transaction, chosen: Language | None) -> None:
    users.store_settings(tx, None, {REPORT_LANGUAGE.name: chosen.code if chosen else ""})
