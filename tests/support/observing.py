"""Watching what this process and its Python children open, start and write. Linux only."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from tests.support.observer.observed_events import describe

_listening = []


class Observer:
    def __init__(self, folder, patch):
        self.folder = folder
        self._own = []
        folder.mkdir()
        patch.setenv("HRGR_OBSERVED", str(folder))
        here = str(Path(__file__).with_name("observer"))
        patch.setenv("PYTHONPATH", here, prepend=os.pathsep)

    def __enter__(self):
        _add_hook()
        _listening.append(self._own)
        return self

    def __exit__(self, *error):
        _listening.clear()

    def seen(self, kind):
        """Return what was observed of one kind: network, started or wrote."""
        children = (each.read_text(encoding="utf-8") for each in self.folder.glob("*.events"))
        lines = (line.partition(" ") for line in "".join([*self._own, *children]).splitlines())
        return [detail for word, _, detail in lines if word == kind]

    def children_said(self):
        return "".join(each.read_text(encoding="utf-8") for each in self.folder.glob("*.stderr"))


@cache
def _add_hook():
    """Add the audit hook once, since Python has no way to remove one."""

    def hook(event, details):
        if _listening and (line := describe(event, details)):
            _listening[0].append(line)

    sys.addaudithook(hook)


def network_sockets(process):
    """Return the sockets that the kernel lists, so those of Qt and torch count too."""
    held = set()
    for descriptor in Path(f"/proc/{process}/fd").glob("*"):
        with suppress(OSError):
            held.add(str(descriptor.readlink()))
    tables = (Path("/proc/self/net", name) for name in ("tcp", "tcp6", "udp", "udp6"))
    rows = (row for table in tables if table.exists() for row in table.read_text().splitlines()[1:])
    return held & {f"socket:[{row.split()[9]}]" for row in rows}
