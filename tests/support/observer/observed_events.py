"""Which of Python's audit events say that something may leave a process."""

import os
import sys
import traceback
from pathlib import Path

_NETWORK = ("socket.connect", "socket.bind", "socket.send", "socket.getaddr", "socket.gethostby")


def describe(event, details):
    """One line, or nothing for any other event."""
    if event.startswith("socket.") and _is_ipv6_probe():
        return ""
    if event == "socket.__new__" and details[1] != 1:  # AF_UNIX reaches no other computer.
        return f"network {event} {details[1:]}\n"
    if event.startswith(_NETWORK):
        return f"network {event}\n"
    if event == "subprocess.Popen":
        return f"started {details[1]}\n"
    if event == "open" and not isinstance(details[0], int) and details[2] & os.O_ACCMODE:
        return f"wrote {Path(os.fsdecode(details[0])).absolute()}\n"
    return ""


def _is_ipv6_probe():
    """On import, which pydicom causes, urllib3 binds a socket to ::1 and closes it unused."""
    callers = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return any(
        (each.f_globals.get("__name__"), each.f_code.co_name)
        == ("urllib3.util.connection", "_has_ipv6")
        for each in callers
    )
