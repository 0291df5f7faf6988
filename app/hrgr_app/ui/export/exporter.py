"""The window's commands that take a report out of the app."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.image_tools.keeping import Keeping
from hrgr_app.ui.reading.view import ReadingView
from hrgr_core.translation import tr

if TYPE_CHECKING:
    from hrgr_app.ui.export.open_report import OpenReport


class Exporter(QObject):
    """What the commands need is imported on their first use, to keep it out of the launch."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        exporter: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        notifier: Notifier,
        reading: ReadingView,
        annotations: Keeping,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._database = database
        self._lister = lister
        self._exporter = exporter
        self._settings = settings
        self._events = events
        self._notifier = notifier
        self._reading = reading
        self._annotations = annotations
        self._window = window
        self._open_report: OpenReport | None = None

    def commands(self) -> list[Command]:
        def of_report(
            name: str, title: str, run: Callable[["OpenReport"], object], key: str
        ) -> Command:
            return Command(
                name,
                title,
                lambda: run(self._report()),
                (key,),
                self._has_report,
                starts_group=name == "copy_report",
            )

        return [
            of_report(
                "copy_report",
                tr("&Copy the report as text"),
                lambda r: r.copy(),
                "Ctrl+Shift+Y",
            ),
            of_report("print_report", tr("&Print the report…"), lambda r: r.print(), "Ctrl+P"),
            of_report("export_report", tr("&Export the report…"), lambda r: r.save(), "Ctrl+E"),
            Command("export_research", tr("Export for &research…"), self._export_research),
            Command("masked_words", tr("Masked &words…"), self._review_words),
            Command("letterhead", tr("&Heading of printed reports…"), self._edit_letterhead),
        ]

    def _has_report(self) -> bool:
        """Only while it is in sight, so that nobody exports a patient whom they cannot see."""
        reading = self._reading
        is_shown = reading.isVisibleTo(self._window) and reading.session.case is not None
        return is_shown and not reading.session.is_busy

    def _report(self) -> "OpenReport":
        from hrgr_app.ui.export.open_report import OpenReport

        self._open_report = self._open_report or OpenReport(
            self._workspace,
            self._lister,
            self._settings,
            self._notifier,
            self._reading,
            self._annotations,
            self._window,
        )
        return self._open_report

    def _export_research(self) -> None:
        from hrgr_app.ui.export.research_dialog import ResearchDialog

        running = self._window.findChild(ResearchDialog)
        dialog = running or ResearchDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        )
        dialog.show()
        dialog.raise_()

    def _review_words(self) -> None:
        from hrgr_app.ui.export.words_dialog import WordsDialog

        WordsDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        ).open()

    def _edit_letterhead(self) -> None:
        from hrgr_app.ui.export.letterhead_dialog import LetterheadDialog

        LetterheadDialog(self._settings, self._window).open()
