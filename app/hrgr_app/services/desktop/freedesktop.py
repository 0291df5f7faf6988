"""A desktop entry, as GNOME, KDE and the other Linux desktops read them."""

import re
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_data_path

from hrgr_core.io.atomic import atomic_write
from hrgr_resources import ICON

_ENTRY = """\
[Desktop Entry]
Type=Application
Name=HRGR
GenericName=Chest X-ray reporting
GenericName[zh_CN]=胸片报告
Comment=Read a chest X-ray beside a draft report
Comment[zh_CN]=对照报告草稿阅读胸片
Exec={command}
Icon={icon}
Terminal=false
Categories=Science;MedicalSoftware;
Keywords=radiology;DICOM;radiograph;report;
StartupWMClass=HRGR
"""


def install(command: Sequence[str]) -> Path:
    text = _ENTRY.format(command=_value(" ".join(map(_argument, command))), icon=_value(str(ICON)))
    _entry().parent.mkdir(parents=True, exist_ok=True)
    atomic_write(_entry(), text.encode("utf-8", "surrogateescape"))
    return _entry()


def remove() -> Path | None:
    if not _entry().exists():
        return None
    _entry().unlink()
    return _entry()


def _entry() -> Path:
    return user_data_path("applications") / "hrgr.desktop"


def _argument(word: str) -> str:
    if re.fullmatch(r"[\w./-]+", word, re.ASCII):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _value(text: str) -> str:
    """The file's own escapes, which are undone before a command is split."""
    return text.translate(str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}))
