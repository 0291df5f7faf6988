"""The settings that are this computer's alone."""

import msgspec

from hrgr_app.workflows.settings import Setting, Value, store_settings, stored_settings
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.this_computer import STATION_VARIABLE as STATION_VARIABLE
from hrgr_core.this_computer import station_name as station_name


def station_setting(workspace: Workspace, setting: Setting[Value]) -> Value:
    """For whoever uses this computer."""
    return Setting(_key(setting.name), setting.default).read(stored_settings(workspace, None))


def store_station_setting(workspace: Workspace, setting: Setting[Value], value: Value) -> None:
    store_settings(workspace, None, {_key(setting.name): msgspec.to_builtins(value)})


def _key(name: str) -> str:
    return f"station/{station_name()}/{name}"
