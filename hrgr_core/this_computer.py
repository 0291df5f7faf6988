"""The names of this computer and of the account that uses it."""

import getpass
import os
import socket
import subprocess
import sys
from functools import cache

STATION_VARIABLE = "HRGR_STATION"


def station_name() -> str:
    return " ".join(os.environ.get(STATION_VARIABLE, "").split()) or _computer_name()


def account_name() -> str:
    """The operating system's, which also stands for whoever uses the command line."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "" if sys.platform == "win32" else str(os.getuid())


@cache
def _computer_name() -> str:
    if sys.platform == "darwin":  # There the host name changes with the network.
        ask = ["/usr/sbin/scutil", "--get", "LocalHostName"]
        answer = subprocess.run(ask, capture_output=True, encoding="utf-8", check=False)
        if name := answer.stdout.strip():
            return name
    return socket.gethostname().partition(".")[0]
