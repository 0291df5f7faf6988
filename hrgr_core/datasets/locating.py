"""Which file or folder a collection is read from."""

from fnmatch import fnmatchcase
from pathlib import Path

from hrgr_core.datasets import chestxray8, iu_xray

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls")
# In order of preference. The collection's other files are found from the one that matches.
_PUBLIC_NAMES = (
    iu_xray.FILE_PATTERN,
    "indiana_reports.xlsx",
    chestxray8.FILE_PATTERN,
    "ecgen-radiology",
    "nlmcxr_reports",
    "nlmcxr_reports*.tgz",
    "nlmcxr_reports*.tar*",
    "annotation.json",
)


def public_source(folder: Path) -> Path | None:
    """Of several editions, such as Data_Entry_2017_v2020.csv beside the first, the last by name."""
    if folder.resolve().name.lower() == "ecgen-radiology":
        return folder
    entries = list(folder.glob("*"))
    for pattern in _PUBLIC_NAMES:
        matches = (entry for entry in entries if fnmatchcase(entry.name.lower(), pattern))
        if found := max(matches, default=None):
            if found.is_dir():
                return public_source(found) or found
            if pattern != "annotation.json" or _is_r2gen(found):
                return found
    return None


def is_open_i_archive(path: Path) -> bool:
    return path.name.lower().startswith("nlmcxr_reports")


def unwrapped(folder: Path) -> Path:
    """Zipping a folder puts the folder itself at the top."""
    while len(entries := [e for e in folder.glob("*") if not e.name.startswith(".")]) == 1:
        if not entries[0].is_dir():
            break
        folder = entries[0]
    return folder


def _is_r2gen(file: Path) -> bool:
    """Labelling tools leave an annotation.json of their own beside pictures."""
    try:
        with file.open("rb") as opened:
            return b'"image_path"' in opened.read(2**16).replace(b"\0", b"").lower()
    except OSError:
        return False
