"""This computer among the others: its name, and the settings that are its alone."""

import os
import socket
import subprocess
import sys
from functools import cache

import msgspec

from hrgr_app.workflows.settings import Setting, Value, store_settings, stored_settings
from hrgr_app.workflows.workspace import Workspace

STATION_VARIABLE = "HRGR_STATION"


def station_name() -> str:
    return " ".join(os.environ.get(STATION_VARIABLE, "").split()) or _computer_name()


def station_setting(workspace: Workspace, setting: Setting[Value]) -> Value:
    """For whoever uses this computer."""
    return Setting(_key(setting.name), setting.default).read(stored_settings(workspace, None))


def store_station_setting(workspace: Workspace, setting: Setting[Value], value: Value) -> None:
    store_settings(workspace, None, {_key(setting.name): msgspec.to_builtins(value)})


def _key(name: str) -> str:
    return f"station/{station_name()}/{name}"


@cache
def _computer_name() -> str:
    if sys.platform == "darwin":  # There the host name changes with the network.
        ask = ["/usr/sbin/scutil", "--get", "LocalHostName"]
        if name := subprocess.run(ask, capture_output=True, text=True, check=False).stdout.strip():
            return name
    return socket.gethostname().partition(".")[0]
