"""The commands for how a reader likes the report shown: its text size, and spelling."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.settings import Settings
from hrgr_app.services.settings import Setting
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.editor.editor import report_style
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.editor.spelling import CHECKS_SPELLING, SpellingController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.translation import tr

TEXT_SIZE = Setting("text_size", 100)
"""The size of the report's text, in percent of the usual."""
_SMALLEST, _LARGEST, _STEP = 80, 200, 10


class TextPreferences(QObject):
    """Applies the reader's text size and spelling to the report, and has their Edit commands."""

    def __init__(
        self, settings: Settings, notifier: Notifier, session: ReadingSession, panel: ReportPanel
    ) -> None:
        super().__init__(panel)
        self._settings = settings
        self._notifier = notifier
        self._panel = panel
        self._applied = TEXT_SIZE.default
        written = panel.form.findings, panel.form.impression, panel.addenda.editor
        self.spelling = SpellingController(written, settings, panel)
        session.changed.connect(self.spelling.follow)
        settings.changed.connect(self._apply_size)
        self._apply_size()

    def commands(self) -> list[Command]:
        checks = partial(self._settings.get, CHECKS_SPELLING)
        return [
            Command(
                "correct_spelling",
                tr("Correct the &next misspelt word"),
                self._correct_next,
                ("Ctrl+;",),
                checks,
                starts_group=True,
            ),
            Command(
                "check_spelling",
                tr("Check &spelling"),
                lambda: self._settings.set(CHECKS_SPELLING, not checks()),
                checked_when=checks,
            ),
            Command(
                "larger_text",
                tr("&Larger text"),
                lambda: self._resize(self._applied + _STEP),
                ("Ctrl+=", "Ctrl++"),
                starts_group=True,
            ),
            Command(
                "smaller_text",
                tr("S&maller text"),
                lambda: self._resize(self._applied - _STEP),
                ("Ctrl+-",),
            ),
            Command("usual_text", tr("Usual text si&ze"), partial(self._resize, TEXT_SIZE.default)),
        ]

    def _correct_next(self) -> None:
        if not self.spelling.correct_next():
            self._notifier.show_status(tr("No word looks misspelt."))

    def _resize(self, percent: int) -> None:
        self._settings.set(TEXT_SIZE, _within_limits(percent))
        self._notifier.show_status(tr("Text size: {}%").format(self._applied))

    def _apply_size(self) -> None:
        if (percent := _within_limits(self._settings.get(TEXT_SIZE))) != self._applied:
            self._applied = percent
            self._panel.setStyleSheet(report_style(percent / 100))


def _within_limits(percent: int) -> int:
    return min(max(percent, _SMALLEST), _LARGEST)
