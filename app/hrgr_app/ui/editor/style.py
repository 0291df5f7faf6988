"""The report column's own style sheet, in the theme's colours."""

from pathlib import Path

from PySide6.QtWidgets import QApplication

from hrgr_app.ui.theme import coloured_sheet


def report_style() -> str:
    base = QApplication.font().pointSizeF()
    sizes = {"base": f"{base:.1f}pt", "small": f"{base * 0.9:.1f}pt"}
    return coloured_sheet(Path(__file__).with_name("report.qss"), **sizes)
