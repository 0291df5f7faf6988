"""A stand-in for nvidia-smi, which describes the cards that a test has fitted."""

import os
import sys
from typing import NamedTuple


class Card(NamedTuple):
    name: str
    driver_version: str
    compute_cap: str | None
    """None for a driver that does not know this field."""


RTX_4070 = Card("NVIDIA GeForce RTX 4070", "581.29", "8.9")
GTX_1080 = Card("NVIDIA GeForce GTX 1080", "580.95.05", "6.1")
OLD_DRIVER = Card("Quadro P620", "470.256.02", None)

_PROGRAM = """\
import sys
cards = {cards!r}
fields = sys.argv[1].removeprefix("--query-gpu=").split(",")
if not cards or any(card[field] is None for card in cards for field in fields):
    print("Not a valid field to query." if cards else "No devices were found")
    sys.exit(2)
for card in cards:
    print(*(card[field] for field in fields), sep=", ")
"""


def fit_cards(tmp_path, monkeypatch, *cards):
    """Put an nvidia-smi first on the PATH, so that a real one is never asked."""
    folder = tmp_path / "nvidia"
    folder.mkdir(exist_ok=True)
    program = _PROGRAM.format(cards=[card._asdict() for card in cards])
    if os.name == "nt":
        (folder / "smi.py").write_text(program)
        (folder / "nvidia-smi.bat").write_text(f'@"{sys.executable}" "%~dp0smi.py" %*\n')
    else:
        (folder / "nvidia-smi").write_text(f"#!{sys.executable} -S\n{program}")
        (folder / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
