"""The settings of a user or a workspace, among them the language in which reports are written."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.workspace import Workspace
from hrgr_core.nlp.language import Language
from hrgr_core.nlp.languages import all_languages, language
from hrgr_core.training.tuning.snapshot import MIN_REPORTS
from hrgr_db import models, users
from hrgr_db.database import Transaction
from hrgr_db.records import User

Value = TypeVar("Value")
_STARTER_LANGUAGE = "en"


@dataclass(frozen=True)
class Setting(Generic[Value]):
    """A setting's stored name and its default. Any part of the app can declare its own."""

    name: str
    default: Value
    """Also gives the setting's type: bool, number, text, bytes, enum or frozen dataclass."""
    for_site: bool = False
    """Whether there is one value for the whole workspace, rather than one for each user."""
    needs: Permission = Permission.CONFIGURE
    """What it takes to change the value for the whole workspace."""

    def read(self, stored: Mapping[str, Any]) -> Value:
        """Return the stored value, or the default if there is none or it has another form."""
        try:
            value: Value = msgspec.convert(stored[self.name], type(self.default))
        except (KeyError, msgspec.ValidationError):
            return self.default
        return value


READ_FIRST = Setting("read_first", False)
"""Hides the draft and all probabilities until they are asked for."""


OWN_WORDING = Setting("own_wording", True)
"""Puts each draft in the wording of the reader's own signed reports."""


PREPARE_DRAFTS = Setting("prepare_drafts", True)


FALLBACK_ENCODING = Setting("fallback_encoding", "", for_site=True)
"""A codec's name, for DICOM text that declares no character set or a wrong one."""
REPORT_LANGUAGE = Setting("report_language", "", for_site=True)
"""A language's code. Empty leaves it to the active model."""
REOPEN_SECONDS = Setting("reopen_seconds", 30, for_site=True)
"""How long a signed report waits before it is sent, so that its signer can reopen it."""


def stored_settings(workspace: Workspace, user: User | None) -> dict[str, Any]:
    """Return a user's stored settings by name, or the workspace's if `user` is None."""
    with workspace.db.read() as tx:
        return users.get_settings(tx, user.id if user else None)


def store_settings(
    workspace: Workspace,
    user: User | None,
    values: Mapping[str, Any],
    needs: Permission = Permission.CONFIGURE,
) -> None:
    """Store settings for a user or, if `user` is None and the reader may, for the workspace."""
    with workspace.db.write() as tx:
        if user is None:
            require(tx, workspace.reader, needs)
        users.store_settings(tx, user.id if user else None, values)


def fallback_encoding(workspace: Workspace) -> str | None:
    """Return the workspace's fallback character set, if it has one."""
    return FALLBACK_ENCODING.read(stored_settings(workspace, None)) or None


def chosen_report_language(tx: Transaction) -> Language | None:
    """Return the language chosen for the workspace's reports, if one was chosen."""
    code = REPORT_LANGUAGE.read(users.get_settings(tx, None))
    return next((each for each in all_languages() if each.code == code), None)


def report_language(tx: Transaction) -> Language:
    """Return the language of new reports: the chosen one, or else the active model's."""
    if chosen := chosen_report_language(tx):
        return chosen
    active = models.active(tx)
    manifest = models.manifest(tx, active.version) if active else None
    return language(manifest.settings.language if manifest else _STARTER_LANGUAGE)


def language_to_learn(tx: Transaction, signed: Counter[Language]) -> Language:
    """Return the language to fine-tune in, given how many reports are signed in each.

    It is the workspace's, unless none was chosen and it has too few reports. Then it is the
    language with the most.
    """
    usual = report_language(tx)
    if chosen_report_language(tx) or signed[usual] >= MIN_REPORTS:
        return usual
    return max((usual, *signed), key=signed.__getitem__)


def choose_report_language(
    tx: Transaction, chosen: Language | None, by: User | None = None
) -> None:
    """Set the language of new reports. None leaves it to the active model."""
    require(tx, by, REPORT_LANGUAGE.needs)
    users.store_settings(tx, None, {REPORT_LANGUAGE.name: chosen.code if chosen else ""})
