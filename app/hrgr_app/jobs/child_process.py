"""Letting another process run only on processor time that nothing else wants."""

import ctypes
import os
import sys
from contextlib import suppress

_PROCESS_SET_INFORMATION = 0x0200
_IDLE_PRIORITY_CLASS = 0x0040
_NICEST = 19


def lower_priority(process_id: int) -> None:
    """Where the system refuses, or the process has gone, nothing happens."""
    if not process_id:
        return  # To the system, 0 means this process.
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenProcess.restype = ctypes.c_void_p
        if opened := kernel.OpenProcess(_PROCESS_SET_INFORMATION, False, process_id):
            kernel.SetPriorityClass(ctypes.c_void_p(opened), _IDLE_PRIORITY_CLASS)
            kernel.CloseHandle(ctypes.c_void_p(opened))
    else:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process_id, _NICEST)
