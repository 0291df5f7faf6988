"""Saying so when Chinese text is due, and no installed font can draw it."""

from PySide6.QtCore import QObject

from hrgr_app.ui.fonts import missing_characters
from hrgr_app.ui.notices import Level, Notifier
from hrgr_app.ui.reading.view import ReadingView
from hrgr_core.translation import LANGUAGES, tr

_TOPIC = "fonts"


class FontNotice(QObject):
    def __init__(self, notifier: Notifier, reading: ReadingView) -> None:
        super().__init__(reading)
        self._notifier = notifier
        self._reading = reading
        self._is_told = False
        for shown in (self._reading.session.opened, self._reading.drafting.settled):
            shown.connect(self._check_study)

    def check_language(self, wanted: str) -> None:
        if missing_characters(LANGUAGES[wanted]):
            self._tell(tr("The window is in English, because no Chinese font is installed."))

    def _check_study(self) -> None:
        """Two names in a script that cannot be drawn look the same: a row of boxes."""
        sections = (editor.toPlainText() for editor in self._reading.panel.form.editors)
        text = "".join([self._reading.banner.name.text(), *sections])
        if not self._is_told and any(map(str.isalpha, missing_characters(text))):
            self._tell(
                tr(
                    "Some characters of this study show as boxes, because no installed font has "
                    "them. The text itself is intact."
                )
            )

    def _tell(self, problem: str) -> None:
        self._is_told = True
        remedy = tr(
            "For Chinese, install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu), "
            "then start again."
        )
        self._notifier.alert(_TOPIC, Level.WARNING, f"{problem} {remedy}")
