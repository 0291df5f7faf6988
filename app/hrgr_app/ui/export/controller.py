"""The window's export commands: copying, printing and saving a report, and the research export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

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
from hrgr_app.ui.export.report_dialogs import (
    ExportOptions,
    ExportOptionsDialog,
    LetterheadDialog,
    PrintDialog,
    ReportFileDialog,
)
from hrgr_app.ui.export.research_dialogs import MaskedWordsDialog, ResearchDialog
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.viewer_controllers.annotations import AnnotationController
from hrgr_core.errors import HrgrError
from hrgr_core.interop.key_images import PrintableReport
from hrgr_core.interop.outgoing_report import OutgoingReport
from hrgr_core.translation import tr
from hrgr_db.audit import AuditAction

_Result = TypeVar("_Result")
_WARNING, _FAILURE = "export warning", "export failure"


class ExportController(QObject):
    """Runs the export commands. Those for a report act on the one that is on screen."""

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
        # A warning about one patient must not stay above the next. A failure stays until read.
        reading.session.opened.connect(lambda: notifier.clear(_WARNING))

    def commands(self) -> list[Command]:
        """Return the export commands for the menu."""
        has_report = self._has_report
        return [
            Command(
                "copy_report",
                tr("&Copy the report as text"),
                self._copy,
                ("Ctrl+Shift+Y",),
                has_report,
                starts_group=True,
            ),
            Command("print_report", tr("&Print the report…"), self._print, ("Ctrl+P",), has_report),
            Command(
                "export_report", tr("&Export the report…"), self._export, ("Ctrl+E",), has_report
            ),
            Command("export_research", tr("Export for &research…"), self._export_research),
            Command("masked_words", tr("Masked &words…"), self._review_words),
            Command("letterhead", tr("Letter&head…"), self._edit_letterhead),
        ]

    def _has_report(self) -> bool:
        """Return whether a report is in sight.

        Nobody should export a patient whom they cannot see.
        """
        reading = self._reading
        is_shown = reading.isVisibleTo(self._window) and reading.session.case is not None
        return is_shown and not reading.session.is_busy

    def _export_research(self) -> None:
        running = self._window.findChild(ResearchDialog)
        dialog = running or ResearchDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        )
        dialog.show()
        dialog.raise_()

    def _review_words(self) -> None:
        MaskedWordsDialog(
            self._workspace, self._database, self._exporter, self._events, self._window
        ).open()

    def _edit_letterhead(self) -> None:
        LetterheadDialog(self._settings, self._window).open()

    def _copy(self) -> None:
        # If this fails or is slow, what gets pasted must not be the last patient's report.
        QGuiApplication.clipboard().clear()

        def put(result: ExportResult) -> str:
            QGuiApplication.clipboard().setText(result.contents[0].decode())
            return tr("Copied the report of {}.").format(_patient_label(result.report))

        if case := self._reading.session.case:
            copy = partial(export_report, self._workspace)
            self._run(
                case,
                ExportOptions(ExportFormat.TEXT),
                copy,
                lambda e: self._finish(put(e), e.warnings),
                AuditAction.COPIED,
            )

    def _export(self) -> None:
        def choose_file(case: Case, options: ExportOptions) -> None:
            dialog = ReportFileDialog(case, options.format, self._settings, self._window)
            dialog.fileSelected.connect(lambda name: self._save(case, options, Path(name)))
            self._open_dialog(dialog)

        self._ask_options(choose_file, is_printing=False)

    def _print(self) -> None:
        def prepare(case: Case, options: ExportOptions) -> None:
            read = partial(printable_report, self._workspace)
            self._run(
                case, options, read, partial(self._show_print_dialog, case), AuditAction.PRINTED
            )

        self._ask_options(prepare, is_printing=True)

    def _ask_options(
        self, then: Callable[[Case, ExportOptions], object], *, is_printing: bool
    ) -> None:
        if case := self._reading.session.case:
            viewer_panel = self._reading.viewer.panel
            viewer_panel.finish_typing()
            annotated = [each.image_id for each in viewer_panel.grid.annotations.by_uid.values()]
            settings = self._settings
            dialog = ExportOptionsDialog(
                case, annotated, settings, self._window, is_printing=is_printing
            )
            dialog.accepted.connect(lambda: then(case, dialog.options()))
            self._open_dialog(dialog)

    def _open_dialog(self, dialog: QDialog) -> None:
        """Open a dialog about the current report. It closes if another study is opened."""
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._reading.session.opened.connect(dialog.reject)
        QDialog.open(dialog)  # PySide hides this form of `open` on a print dialog.

    def _save(self, case: Case, options: ExportOptions, path: Path) -> None:
        workspace = self._workspace

        def write(request: ExportRequest) -> tuple[ExportResult, list[Path]]:
            result = export_report(workspace, request, write_pdf)
            return result, save_export(workspace, result, path)

        def on_done(saved: tuple[ExportResult, list[Path]]) -> None:
            result, names = saved[0], ", ".join(map(str, saved[1]))
            self._finish(self._saved_text(result.report, names), result.warnings)

        self._run(case, options, write, on_done)

    def _show_print_dialog(self, case: Case, printable: PrintableReport) -> None:
        def on_done(file: str) -> None:
            # Where there is no printer, the dialog's default is a file.
            done = self._saved_text(printable.report, file) if file else tr("Sent to the printer.")
            self._finish(done, [])

        if self._is_open(case):
            dialog = PrintDialog(printable, self._window)
            dialog.failed.connect(self._fail)
            dialog.printed.connect(on_done)
            self._open_dialog(dialog)

    def _run(
        self,
        case: Case,
        options: ExportOptions,
        task: Callable[[ExportRequest], _Result],
        on_result: Callable[[_Result], object],
        act: AuditAction = AuditAction.EXPORTED,
    ) -> None:
        """Take the report's text from the screen now, and export it in the background."""
        current, form = self._reading.session.case, self._reading.panel.form
        if current is None or not self._is_open(case):
            self._fail(HrgrError(tr("Another study has been opened in the meantime.")))
            return
        for topic in (_WARNING, _FAILURE):
            self._notifier.clear(topic)
        form.document.settle()
        version = 1 + len(current.addenda) if current.signature else 0
        shown = DisplayedReport(form.document.report(), version, case.study.patient.identity)
        request = ExportRequest(
            case.study.id,
            options.format,
            shown=shown,
            key_images=options.key_images,
            identity_checked=options.identity_checked,
            act=act,
        )

        def on_annotations_saved(are_saved: bool) -> None:
            if not are_saved and (
                options.key_images or options.format is ExportFormat.PRESENTATION_STATE
            ):
                self._fail(HrgrError(tr("An annotation is not saved yet.")))
            else:
                self._lister.submit(partial(task, request), on_result, self._fail)

        self._annotations.flush(on_annotations_saved)

    def _is_open(self, case: Case) -> bool:
        current = self._reading.session.case
        return current is not None and current.study.id == case.study.id

    def _saved_text(self, report: OutgoingReport, files: str) -> str:
        return tr("Exported the report of {} to {}").format(_patient_label(report), files)

    def _finish(self, done: str, warnings: list[str]) -> None:
        if self._reading.addenda.is_writing:
            left_out = tr("The addendum that you are writing is not signed, and was left out.")
            warnings = [*warnings, left_out]
        self._notifier.show_status(done)
        if warnings:
            self._notifier.alert(_WARNING, Level.WARNING, "\n".join([done, *warnings]))

    def _fail(self, error: Exception) -> None:
        self._notifier.alert(
            _FAILURE, Level.ERROR, tr("Nothing was exported. {}").format(describe_failure(error))
        )


def _patient_label(report: OutgoingReport) -> str:
    return report.patient.name or report.study.label or report.patient.patient_id
