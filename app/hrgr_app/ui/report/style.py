"""The report column's own style sheet, in the theme's colours."""

import re
from pathlib import Path

from PySide6.QtWidgets import QApplication

from hrgr_app.ui.theme import colour


def report_style() -> str:
    base = QApplication.font().pointSizeF()
    sizes = {"base": f"{base:.1f}pt", "small": f"{base * 0.9:.1f}pt"}
    sheet = Path(__file__).with_name("report.qss").read_text(encoding="utf-8")
    return re.sub(r"\$(\w+)", lambda name: sizes.get(name[1]) or colour(name[1]).name(), sheet)
