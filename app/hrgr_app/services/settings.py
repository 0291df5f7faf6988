"""Settings, each with a name, a type and a default. Any part of the app can declare its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from hrgr_app.services.workspace import Workspace
from hrgr_db import users
from hrgr_db.records import User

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
