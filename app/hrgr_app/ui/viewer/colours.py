"""The viewer's colours and style sheet. They are dim, so that nothing outshines the image."""

from PySide6.QtGui import QColor

BACKGROUND = QColor("#000000")
BAR = QColor("#12161b")
HOVER = QColor("#262d36")
TEXT = QColor("#c4ccd6")
MUTED = QColor("#8792a0")
DISABLED = QColor("#454d58")
ACCENT = QColor("#5aa9e6")
WARNING = QColor("#f0b44c")
HALO = QColor(0, 0, 0, 200)
MARK = QColor("#6fd6a8")
SELECTED_MARK = QColor("#7cc8ff")
MODEL_MARK = QColor("#d9a0ff")
HEAT = QColor("#ff5a3c")
PRIOR_BAND = QColor("#30270f")

STYLE_SHEET = f"""
#viewerPanel {{ background: {BACKGROUND.name()}; }}
#viewerPanel QToolBar {{ background: {BAR.name()}; border: none; padding: 2px; spacing: 0; }}
#viewerPanel QToolBar::separator {{ background: {HOVER.name()}; width: 1px; margin: 5px 3px; }}
#viewerPanel QToolButton {{
    background: transparent; color: {TEXT.name()};
    border: none; border-radius: 4px; padding: 4px; margin: 0; min-height: 0; min-width: 0;
}}
#viewerPanel QToolButton:hover, #viewerPanel QToolButton:checked {{ background: {HOVER.name()}; }}
#viewerPanel QToolButton::menu-indicator {{ image: none; }}
#viewerPanel QToolButton[doubtful="true"] {{ color: {WARNING.name()}; }}
#viewerPanel QToolButton:disabled {{ color: {DISABLED.name()}; }}
#viewerPanel QLabel#hint {{ color: {TEXT.name()}; }}
#viewerPanel QLabel#imageKeys {{
    background: {ACCENT.name()}; color: {BACKGROUND.name()}; font-weight: 600;
    border-radius: 4px; margin: 3px 0 3px 6px; padding: 0 4px;
}}
#viewerPanel QLabel#currentHeading {{ background: {HOVER.name()}; font-weight: 600; }}
#viewerPanel QLabel#priorHeading {{
    background: {WARNING.darker(125).name()}; color: {BACKGROUND.name()}; font-weight: 600;
}}
#viewerPanel #priorReport {{
    background: {PRIOR_BAND.name()}; color: {TEXT.name()};
    border: 1px solid {WARNING.darker(125).name()}; border-radius: 0;
}}
#viewerPanel QLineEdit {{ padding: 2px; }}
#viewerPanel #findingList {{ background: {BAR.name()}; border: 1px solid {DISABLED.name()}; }}
#viewerPanel #findingList::item {{ color: {TEXT.name()}; padding: 2px 4px; }}
#viewerPanel #findingList::item:hover {{ background: {HOVER.name()}; }}
#viewerPanel #findingList::item:selected {{
    background: {ACCENT.name()}; color: {BACKGROUND.name()};
}}
#viewerPanel QLabel#message {{ background: transparent; color: {MUTED.name()}; padding: 16px; }}
"""
