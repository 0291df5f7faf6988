"""Copying, printing and saving the report that is on screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QWidget

from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.export.release import DisplayedReport, ExportFormat, ExportRequest
from hrgr_app.services.export.reports import (
    ExportResult,
    export_report,
    printable_report,
    save_export,
)
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.reading import Case
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Level, Notifier
from hrgr_app.ui.export.pdf import write_pdf
from hrgr_app.ui.export.report_dialogs import ExportOptions, ExportOptionsDialog, ReportFileDialog
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.viewer_controllers.annotations import AnnotationController
from hrgr_core.errors import HrgrError
from hrgr_core.interop.key_images import PrintableReport
from hrgr_core.interop.outgoing_report import OutgoingReport
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction

if TYPE_CHECKING:
    pass


# MERGED open_report: Copying, printing and saving the report that is on screen.
_Result = TypeVar("_Result")
_WARNING, _FAILURE = "export warning", "export failure"


class OpenReport(QObject):
    def __init__(
        self,
        workspace: Workspace,
        lister: TaskQueue,
        settings: Settings,
        notifier: Notifier,
        reading: ReadingView,
        annotations: AnnotationController,
        window: QWidget,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._reading = reading
        self._annotations = annotations
        self._notifier = notifier
        self._workspace = workspace
        self._lister = lister
        self._settings = settings
        # A warning about one patient must not stay above the next. A failure stays until read.
        self._reading.session.opened.connect(lambda: notifier.clear(_WARNING))

    def copy(self) -> None:
        # If this fails or is slow, what gets pasted must not be the last patient's report.
        QGuiApplication.clipboard().clear()

        def put(exported: ExportResult) -> str:
            QGuiApplication.clipboard().setText(exported.contents[0].decode())
            return tr("Copied the report of {}.").format(_patient(exported.report))

        if case := self._reading.session.case:
            copy = partial(export_report, self._workspace)
            self._run(
                case,
                ExportOptions(ExportFormat.TEXT),
                copy,
                lambda e: self._finish(put(e), e.warnings),
                AuditAction.COPIED,
            )

    def save(self) -> None:
        def choose_file(case: Case, choice: ExportOptions) -> None:
            dialog = ReportFileDialog(case, choice.format, self._settings, self._window)
            dialog.fileSelected.connect(lambda name: self._save(case, choice, Path(name)))
            self._open(dialog)

        self._choose(choose_file, is_printing=False)

    def print(self) -> None:
        def prepare(case: Case, choice: ExportOptions) -> None:
            read = partial(printable_report, self._workspace)
            self._run(case, choice, read, partial(self._print, case), AuditAction.PRINTED)

        self._choose(prepare, is_printing=True)

    def _choose(self, then: Callable[[Case, ExportOptions], object], *, is_printing: bool) -> None:
        if case := self._reading.session.case:
            viewer_panel = self._reading.viewer.panel
            viewer_panel.finish_typing()
            marked = [each.image_id for each in viewer_panel.grid.annotations.by_uid.values()]
            settings = self._settings
            dialog = ExportOptionsDialog(
                case, marked, settings, self._window, is_printing=is_printing
            )
            dialog.accepted.connect(lambda: then(case, dialog.choice()))
            self._open(dialog)

    def _open(self, dialog: QDialog) -> None:
        """It is about one report, and goes if another takes that one's place."""
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._reading.session.opened.connect(dialog.reject)
        QDialog.open(dialog)  # PySide hides this form of `open` on a print dialog.

    def _save(self, case: Case, choice: ExportOptions, path: Path) -> None:
        workspace = self._workspace

        def write(export: ExportRequest) -> tuple[ExportResult, list[Path]]:
            exported = export_report(workspace, export, write_pdf)
            return exported, save_export(workspace, exported, path)

        def tell(result: tuple[ExportResult, list[Path]]) -> None:
            exported, names = result[0], ", ".join(map(str, result[1]))
            self._finish(self._saved(exported.report, names), exported.warnings)

        self._run(case, choice, write, tell)

    def _print(self, case: Case, document: PrintableReport) -> None:
        from hrgr_app.ui.export.report_dialogs import PrintDialog

        def tell(file: str) -> None:
            # Where there is no printer, the dialog's default is a file.
            done = self._saved(document.report, file) if file else tr("Sent to the printer.")
            self._finish(done, [])

        if self._is_open(case):
            dialog = PrintDialog(document, self._window)
            dialog.failed.connect(self._fail)
            dialog.printed.connect(tell)
            self._open(dialog)

    def _run(
        self,
        case: Case,
        choice: ExportOptions,
        task: Callable[[ExportRequest], _Result],
        on_result: Callable[[_Result], object],
        act: AuditAction = AuditAction.EXPORTED,
    ) -> None:
        """The text is taken now, from the screen, and the rest happens out of sight."""
        current, form = self._reading.session.case, self._reading.panel.form
        if current is None or not self._is_open(case):
            self._fail(HrgrError(tr("Another study has been opened in the meantime.")))
            return
        for topic in (_WARNING, _FAILURE):
            self._notifier.clear(topic)
        form.commit_composition()
        version = 1 + len(current.addenda) if current.signature else 0
        shown = DisplayedReport(form.report(), version, case.study.patient.identity)
        export = ExportRequest(
            case.study.id,
            choice.format,
            shown=shown,
            key_images=choice.key_images,
            identity_checked=choice.identity_checked,
            act=act,
        )

        def on_annotations_saved(are_saved: bool) -> None:
            if not are_saved and (
                choice.key_images or choice.format is ExportFormat.PRESENTATION_STATE
            ):
                self._fail(HrgrError(tr("An annotation is not saved yet.")))
            else:
                self._lister.submit(partial(task, export), on_result, self._fail)

        self._annotations.flush(on_annotations_saved)

    def _is_open(self, case: Case) -> bool:
        current = self._reading.session.case
        return current is not None and current.study.id == case.study.id

    def _saved(self, report: OutgoingReport, files: str) -> str:
        return tr("Exported the report of {} to {}").format(_patient(report), files)

    def _finish(self, done: str, warnings: list[str]) -> None:
        if self._reading.addenda.is_writing:
            left_out = tr("The addendum that you are writing is not signed, and was left out.")
            warnings = [*warnings, left_out]
        self._notifier.show_status(done)
        if warnings:
            self._notify(Level.WARNING, "\n".join([done, *warnings]))

    def _fail(self, error: Exception) -> None:
        self._notify(Level.ERROR, tr("Nothing was exported. {}").format(describe_failure(error)))

    def _notify(self, level: Level, text: str) -> None:
        self._notifier.alert(_FAILURE if level is Level.ERROR else _WARNING, level, text)


def _patient(report: OutgoingReport) -> str:
    return report.patient.name or report.study.label or report.patient.patient_id


# MERGED exporter: The window's commands that take a report out of the app.
class ExportController(QObject):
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
        annotations: AnnotationController,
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
        pass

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
        from hrgr_app.ui.export.research_dialogs import ResearchDialog

        running = self._window.findChild(ResearchDialog)
        dialog = running or ResearchDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        )
        dialog.show()
        dialog.raise_()

    def _review_words(self) -> None:
        from hrgr_app.ui.export.research_dialogs import MaskedWordsDialog

        MaskedWordsDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        ).open()

    def _edit_letterhead(self) -> None:
        from hrgr_app.ui.export.report_dialogs import LetterheadDialog

        LetterheadDialog(self._settings, self._window).open()
