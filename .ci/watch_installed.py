"""Loaded into each process of the installed wheel. It stops and notes any reach outside it."""

import os
import socket
import sys

_LOG = os.environ["WATCH_LOG"]
_FORBIDDEN = tuple(f"{each}{os.sep}" for each in os.environ["WATCH_FORBIDDEN"].split(os.pathsep))


def _watch(event: str, arguments: tuple[object, ...]) -> None:
    match event, arguments:
        case ("socket.getaddrinfo" | "socket.gethostbyname", (host, *_)):
            trespass = f"It looked up {host}."
        case ("socket.connect" | "socket.sendto", (socket.socket() as used, address)) if (
            used.family != socket.AF_UNIX
        ):
            trespass = f"It called {address}."
        # A borrowed library may lie in the checkout's own environment.
        case ("open" | "os.listdir" | "os.scandir", (path, *_)) if str(path).startswith(
            _FORBIDDEN
        ) and "site-packages" not in str(path):
            trespass = f"It read {path}."
        case _:
            return
    with open(_LOG, "a", encoding="utf-8") as log:  # noqa: PTH123
        print(trespass, file=log)
    raise PermissionError(trespass)


sys.addaudithook(_watch)
