"""This computer: its name, the account that uses it, and its processes."""

import ctypes
import getpass
import os
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

STATION_VARIABLE = "HRGR_STATION"


def station_name() -> str:
    """Return this station's name: `HRGR_STATION`, or else the computer's."""
    return " ".join(os.environ.get(STATION_VARIABLE, "").split()) or _computer_name()


def account_name() -> str:
    """Return the operating-system account's name, which also names the command line's user."""
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container or a service may have no name.
        return str(os.getuid()) if hasattr(os, "getuid") else ""


def owns_folder(folder: Path) -> bool:
    """Return whether this account may change a folder's permissions, as its owner or root may."""
    if sys.platform == "win32":
        write_dac, share_all, open_existing, as_folder = 0x40000, 7, 3, 0x02000000
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateFileW.restype = ctypes.c_ssize_t
        handle = kernel.CreateFileW(
            str(folder), write_dac, share_all, None, open_existing, as_folder, None
        )
        return handle != -1 and bool(kernel.CloseHandle(ctypes.c_void_p(handle)))
    return os.geteuid() in (0, folder.stat().st_uid)


def is_running(process: int) -> bool:
    """Return whether a process with this id exists on this computer."""
    if sys.platform == "win32":
        query_limited_information, access_denied = 0x1000, 5
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        if handle := kernel.OpenProcess(query_limited_information, False, process):
            kernel.CloseHandle(handle)
        return bool(handle) or ctypes.get_last_error() == access_denied
    try:
        os.kill(process, 0)  # Sends nothing.
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


@cache
def _computer_name() -> str:
    if sys.platform == "darwin":  # There the host name changes with the network.
        ask = ["/usr/sbin/scutil", "--get", "LocalHostName"]
        answer = subprocess.run(ask, capture_output=True, encoding="utf-8", check=False)
        if name := answer.stdout.strip():
            return name
    return socket.gethostname().partition(".")[0]
