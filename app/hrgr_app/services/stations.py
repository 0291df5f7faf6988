"""Settings that belong to one station (computer), whoever uses it."""

import msgspec

from hrgr_app.services.settings import Setting, Value, stored_settings
from hrgr_app.services.workspace import Workspace
from hrgr_core.this_computer import station_name
from hrgr_db import users
from hrgr_db.database import Transaction


def station_setting(workspace: Workspace, setting: Setting[Value]) -> Value:
    """Return this station's value of a setting."""
    return Setting(_key(setting.name), setting.default).read(stored_settings(workspace, None))


def inherited_setting(workspace: Workspace, setting: Setting[Value]) -> Value | None:
    """Return another station's value, if the workspace was moved here and this one has none."""
    stored = stored_settings(workspace, None)
    if workspace.is_shared or _key(setting.name) in stored:
        return None
    keys = [k for k in stored if k.startswith("station/") and k.endswith(f"/{setting.name}")]
    return Setting(keys[-1], setting.default).read(stored) if keys else None


def store_station_setting(workspace: Workspace, setting: Setting[Value], value: Value) -> None:
    """Store this station's value of a setting."""
    with workspace.db.write() as tx:
        put_station_setting(tx, setting, value)


def put_station_setting(tx: Transaction, setting: Setting[Value], value: Value) -> None:
    """Store this station's value of a setting, as part of a larger change."""
    users.store_settings(tx, None, {_key(setting.name): msgspec.to_builtins(value)})


def _key(name: str) -> str:
    return f"station/{station_name()}/{name}"
