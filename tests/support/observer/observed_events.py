"""Which of Python's audit events say that something may leave a process."""

import os
from pathlib import Path

_NETWORK = ("socket.connect", "socket.bind", "socket.send", "socket.getaddr", "socket.gethostby")


def describe(event, details):
    """One line, or nothing for any other event."""
    if event == "socket.__new__" and details[1] != 1:  # AF_UNIX reaches no other computer.
        return f"network {event} {details[1:]}\n"
    if event.startswith(_NETWORK):
        return f"network {event}\n"
    if event == "subprocess.Popen":
        return f"started {details[1]}\n"
    if event == "open" and not isinstance(details[0], int) and details[2] & os.O_ACCMODE:
        return f"wrote {Path(os.fsdecode(details[0])).absolute()}\n"
    return ""
