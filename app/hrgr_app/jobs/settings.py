"""The window's copy of the settings, which is read at once and stored in the background."""

from functools import partial
from typing import Any

import msgspec
from PySide6.QtCore import QObject, Signal

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.settings import Setting, Value, store_settings, stored_settings
from hrgr_app.services.users import account_users
from hrgr_app.services.workspace import Workspace
from hrgr_core.translation import tr
from hrgr_db.records import User


class Settings(QObject):
    """The current reader's settings, and the workspace's."""

    changed = Signal(str)
    """Emitted with the name of a setting that was set, or that differs for a new reader."""

    def __init__(self, workspace: Workspace, database: TaskQueue, parent: QObject) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._database = database
        # Read before the window is built, so that it opens as its last reader left it.
        self._user = next(iter(account_users(workspace)), None)
        self._site = stored_settings(workspace, None)
        self._own = stored_settings(workspace, self._user) if self._user else {}

    def get(self, setting: Setting[Value]) -> Value:
        return setting.read(self._site if setting.for_site else self._own)

    def may_set(self, setting: Setting[Any]) -> bool:
        """Return whether the reader's role lets them change a setting."""
        return not setting.for_site or setting.needs.allows(self._workspace.reader)

    def set(self, setting: Setting[Value], value: Value) -> None:
        if value == self.get(setting):
            return
        values = {setting.name: msgspec.to_builtins(value)}
        if not self.may_set(setting):
            self._database.failed.emit(tr(setting.needs.refusal))
            return
        (self._site if setting.for_site else self._own).update(values)
        if setting.for_site:
            store = partial(store_settings, self._workspace, None, values, setting.needs)
            self._database.submit(store, lambda _: None)
        elif self._user:
            self._store(self._user, values)
        self.changed.emit(setting.name)

    def switch_to(self, user: User, stored: dict[str, Any]) -> None:
        """Use another reader's settings. Those set before anyone gave a name go to the first."""
        if user == self._user:
            return
        before = self._own
        if self._user is None:
            self._store(user, dict(before))
            stored = stored | before
        self._user, self._own = user, stored
        for name in sorted(before | stored):
            if before.get(name) != stored.get(name):
                self.changed.emit(name)

    def _store(self, user: User, values: dict[str, Any]) -> None:
        store = partial(store_settings, self._workspace, user, values)
        self._database.submit(store, lambda _: None)
