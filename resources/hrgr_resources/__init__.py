"""Files that ship with the app."""

from pathlib import Path

RESOURCES = Path(__file__).parent
STARTER_MODEL = RESOURCES / "starter"
ICON = RESOURCES / "theme" / "hrgr.svg"
