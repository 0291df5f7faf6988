"""This computer: its name, the account that uses it, and its processes."""

import ctypes
import getpass
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

STATION_VARIABLE = "HRGR_STATION"
_NICEST = 19

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)

    class _Handle(ctypes.c_ssize_t):
        """A handle. As a result of this type, ctypes keeps it whole for the next call."""

    _kernel.CreateFileW.restype = _kernel.OpenProcess.restype = _Handle
    _kernel.GetStdHandle.restype = _Handle
    _FILE_ADD_FILE, _WRITE_DAC = 0x2, 0x40000
    _PROCESS_SET_INFORMATION, _SYNCHRONIZE = 0x200, 0x100000
    _IDLE_PRIORITY_CLASS, _ERROR_ACCESS_DENIED, _STD_INPUT_HANDLE = 0x40, 5, -10
    _PEEK_SECONDS = 0.5

    def _grants(folder: Path, access: int) -> bool:
        """Return whether Windows opens a folder with this access for this account."""
        share_all, open_existing, as_folder = 7, 3, 0x02000000
        handle = _kernel.CreateFileW(
            str(folder), access, share_all, None, open_existing, as_folder, None
        )
        return handle.value != -1 and bool(_kernel.CloseHandle(handle))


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
        return _grants(folder, _WRITE_DAC)
    return os.geteuid() in (0, folder.stat().st_uid)


def may_write_in(folder: Path) -> bool:
    """Return whether this account may create a file in a folder."""
    if sys.platform == "win32":  # There `os.access` says so of every folder.
        return _grants(folder, _FILE_ADD_FILE)
    return os.access(folder, os.W_OK)


def is_running(process: int) -> bool:
    """Return whether a process with this id is running on this computer."""
    if sys.platform == "win32":
        if not (handle := _kernel.OpenProcess(_SYNCHRONIZE, False, process)):
            return ctypes.get_last_error() == _ERROR_ACCESS_DENIED
        # One that has ended keeps its id for as long as any program holds a handle to it.
        has_ended = _kernel.WaitForSingleObject(handle, 0) == 0
        _kernel.CloseHandle(handle)
        return not has_ended
    try:
        os.kill(process, 0)  # Sends nothing.
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def lower_priority(process: int) -> None:
    """Let a process use only idle processor time. If the system refuses, nothing happens."""
    if not process:
        return  # To the system, 0 means this process.
    if sys.platform == "win32":
        if handle := _kernel.OpenProcess(_PROCESS_SET_INFORMATION, False, process):
            _kernel.SetPriorityClass(handle, _IDLE_PRIORITY_CLASS)
            _kernel.CloseHandle(handle)
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process, _NICEST)


def wait_until_input_closes() -> None:
    """Return once the pipe on standard input has been closed at its other end."""
    if sys.platform == "win32":
        # A read that waits would hang every library that looks at the input as it loads.
        pipe = _kernel.GetStdHandle(_STD_INPUT_HANDLE)
        while _kernel.PeekNamedPipe(pipe, None, 0, None, None, None):
            time.sleep(_PEEK_SECONDS)
    else:
        while os.read(0, 4096):
            pass


@cache
def _computer_name() -> str:
    if sys.platform == "darwin":  # There the host name changes with the network.
        ask = ["/usr/sbin/scutil", "--get", "LocalHostName"]
        answer = subprocess.run(ask, capture_output=True, encoding="utf-8", check=False)
        if name := answer.stdout.strip():
            return name
    return socket.gethostname().partition(".")[0]
