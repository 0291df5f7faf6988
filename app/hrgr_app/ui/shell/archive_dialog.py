"""The dialog that previews an archive's import, and lets the user say how its sheet is read."""

import operator
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QFormLayout,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.importing.archive_folder import ArchiveFolder, scan_folder
from hrgr_app.services.importing.archive_plan import (
    ArchivePlan,
    PlanEntry,
    SheetOptions,
    plan_archive,
    status_words,
)
from hrgr_app.services.importing.archive_storing import Outcome
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.dialogs import TaskDialog, button, choice, file_dialog
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ElidedLabel, Table, named, paragraph, text_label
from hrgr_core.io.unpacking import UnpackingStoppedError
from hrgr_core.progress import Progress
from hrgr_core.ris.cells import STATUS_TITLES, ReportStatus
from hrgr_core.ris.dates import DateOrder
from hrgr_core.ris.sheet import FIELD_TITLES, Field, Sheet, read_sheet, with_columns
from hrgr_core.templates.wordings import abridged
from hrgr_core.translation import tr

_MOST_LISTED = 300
"""Of each outcome. The counts are of all."""
_MOST_STATUS_WORDS = 20


class ArchiveDialog(TaskDialog):
    """Shows what importing a folder with a RIS sheet would do. Nothing changes until Import."""

    confirmed = Signal(object)
    """Emitted with the `ArchivePlan` that is to be imported."""
    _progressed = Signal(object)

    def __init__(
        self, workspace: Workspace, importer: TaskQueue, closing: Event, parent: QWidget
    ) -> None:
        super().__init__(importer, tr("Import an archive"), parent)
        self._workspace = workspace
        self._closing = closing
        self._stop_scan = Event()
        self._folder: ArchiveFolder | None = None
        self._sheet: Sheet | None = None
        self._sheet_path: Path | None = None
        self._chosen: dict[Field, str] = {}
        self._options = SheetOptions()
        self._listed: list[PlanEntry] = []
        self.plan: ArchivePlan | None = None
        self.column_choices: dict[Field, QComboBox] = {}
        self.status_choices: dict[str, QComboBox] = {}
        self.date_order: QComboBox | None = None
        self._folder_name, self._sheet_name = ElidedLabel(), ElidedLabel()
        self._choices = QScrollArea(widgetResizable=True)
        self.table = Table()
        columns = {
            tr("Result"): 21,
            tr("Accession"): 11,
            tr("Patient"): 18,
            tr("Row"): 4,
            tr("Why"): 0,
        }
        self.table.set_columns(tr("Reports and studies"), columns)
        self.table.itemSelectionChanged.connect(self._show_selected)
        self.details = named(QPlainTextEdit(readOnly=True), tr("The selected report"))
        self.import_button = button(tr("&Import"), self._confirm, is_default=True)
        self._progressed.connect(self._show_progress)
        self.finished.connect(lambda: self._stop_scan.set())
        self._lay_out()
        self._preview()

    def use_folder(self, folder: Path) -> None:
        """Read the headers of the folder's files."""
        self._stop_scan.set()
        self._stop_scan = stop = Event()
        self._folder = None
        self._folder_name.setText(str(folder))
        self._preview()
        closing = self._closing

        def on_progress(progress: Progress) -> None:
            if not stop.is_set():
                self._progressed.emit(progress)

        def scan() -> ArchiveFolder | None:
            with suppress(UnpackingStoppedError):
                return scan_folder(
                    self._workspace,
                    [folder],
                    on_progress=on_progress,
                    should_stop=lambda: stop.is_set() or closing.is_set(),
                )
            return None

        def take(found: ArchiveFolder | None) -> None:
            if not stop.is_set():
                self._folder = found
                self._preview()

        self.ask_database(scan, take)

    def use_sheet(self, path: Path) -> None:
        """Read the sheet, and recognise its columns."""
        self._sheet, self._sheet_path, self._chosen, self._options = None, path, {}, SheetOptions()
        self._sheet_name.setText(str(path))
        self._choices.setWidget(QWidget())
        self._preview()

        def take(sheet: Sheet) -> None:
            if path is self._sheet_path:
                self._sheet = sheet
                self._offer_choices(sheet)
                self._preview()

        self.ask_database(partial(read_sheet, path), take)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Let the wheel scroll the choices. It would otherwise change the one under the pointer."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _lay_out(self) -> None:
        about = tr(
            "Choose a folder of DICOM files, and the sheet of their reports that your RIS exports. "
            "The studies become priors and teach the model. None is listed as unread, "
            "or sent anywhere."
        )
        sources = QFormLayout()
        sources.addRow(button(tr("&Folder of images…"), self._choose_folder), self._folder_name)
        sources.addRow(button(tr("&Sheet of reports…"), self._choose_sheet), self._sheet_name)
        self.column.addWidget(paragraph(text=about))
        self.column.addLayout(sources)
        self.column.addLayout(hbox(self._choices, (vbox((self.table, 3), (self.details, 2)), 1)), 1)
        self.column.addWidget(self.outcome)
        self.add_buttons([], [button(tr("Cancel"), self.reject), self.import_button])
        self._choices.setMinimumWidth(340)
        self.resize(1240, 680)

    def _choose_folder(self) -> None:
        dialog = file_dialog(self, tr("The archive's images"), self.use_folder)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.open()

    def _choose_sheet(self) -> None:
        dialog = file_dialog(self, tr("The archive's reports"), self.use_sheet)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.open()

    def _offer_choices(self, sheet: Sheet) -> None:
        """Show how the dates, each status and each field are read, with a choice for each."""
        form = QFormLayout(panel := QWidget())

        def add(
            title: str, titles: Mapping[str, str], chosen: str, use: Callable[[str], None]
        ) -> QComboBox:
            combo = named(choice(titles, chosen), title)
            combo.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            combo.setMinimumContentsLength(14)
            combo.activated.connect(lambda: use(combo.currentData()))
            combo.installEventFilter(self)
            label = text_label(title)
            label.setMinimumHeight(self.import_button.sizeHint().height())
            form.addRow(label, combo)
            return combo

        orders = {
            "": tr("As the sheet shows"),
            DateOrder.DAY_FIRST: tr("Day first"),
            DateOrder.MONTH_FIRST: tr("Month first"),
        }
        self.date_order = add(tr("Dates"), orders, self._options.date_order or "", self._use_order)
        meanings = {status.value: tr(title) for status, title in STATUS_TITLES.items()}
        self.status_choices = {}
        for word, usual in islice(status_words(sheet).items(), _MOST_STATUS_WORDS):
            titles = meanings if usual else {"": tr("Not known"), **meanings}
            meaning = self._options.statuses.get(word) or usual or ""
            title = tr("Status “{}”").format(abridged(word, 20))
            self.status_choices[word] = add(title, titles, meaning, partial(self._use_status, word))
        form.addRow(text_label(tr("Columns"), role="heading"))
        names = {"": tr("Not read")} | {name: name for name in sheet.table.columns}
        self.column_choices = {
            field: add(
                tr(title), names, sheet.columns.get(field, ""), partial(self._use_column, field)
            )
            for field, title in FIELD_TITLES.items()
        }
        scrolled = self._choices.verticalScrollBar().value()
        if former := self._choices.takeWidget():
            former.deleteLater()  # Its combo box may be the one whose signal has led here.
        self._choices.setWidget(panel)
        self._choices.verticalScrollBar().setValue(scrolled)

    def _use_order(self, order: str) -> None:
        self._options = replace(self._options, date_order=DateOrder(order) if order else None)
        self._preview()

    def _use_status(self, word: str, meaning: str) -> None:
        statuses = {each: status for each, status in self._options.statuses.items() if each != word}
        statuses |= {word: ReportStatus(meaning)} if meaning else {}
        self._options = replace(self._options, statuses=statuses)
        self._preview()

    def _use_column(self, field: Field, name: str) -> None:
        if self._sheet:
            others = {each: its for each, its in self._chosen.items() if its != name or not name}
            self._chosen = others | {field: name}
            self._sheet = with_columns(self._sheet.table, self._chosen)
            self._offer_choices(self._sheet)
            self.column_choices[field].setFocus()
            self._preview()

    def _preview(self) -> None:
        """Withdraw the plan on screen, and make a new one if the folder and the sheet are read."""
        self._show_plan(None)
        folder, sheet, options = asked = self._folder, self._sheet, self._options
        if not (folder and sheet):
            return
        self.tell(tr("Matching…"))

        def take(plan: ArchivePlan) -> None:
            if all(map(operator.is_, asked, (self._folder, self._sheet, self._options))):
                self._show_plan(plan)

        self.ask_database(partial(plan_archive, self._workspace, folder, sheet, options), take)

    def _show_progress(self, progress: Progress) -> None:
        self.tell(f"{progress.stage}: {progress.done} / {progress.total}")

    def _show_plan(self, plan: ArchivePlan | None) -> None:
        self.plan, self._listed = plan, []
        self.table.clear()
        self.details.clear()
        self.import_button.setEnabled(bool(plan and plan.folder.studies))
        if plan is None:
            self.tell("")
            return
        seen = Counter[Outcome]()
        for entry in plan.entries:
            seen[entry.outcome] += 1
            if seen[entry.outcome] <= _MOST_LISTED:
                self._add_row(entry)
        self.table.go_to(0)
        counts = [
            tr("{}: {}.").format(tr(outcome), count) for outcome, count in plan.counts.items()
        ]
        if unreadable := plan.folder.unreadable:
            counts.append(tr("Files that cannot be read: {}.").format(len(unreadable)))
        self.tell("\n".join([" ".join(counts), *plan.cautions]), "text")

    def _add_row(self, entry: PlanEntry) -> None:
        self._listed.append(entry)
        patient = " ".join(filter(None, (entry.patient.name, entry.patient.patient_id)))
        first = str(entry.rows[0]) if entry.rows else ""
        row = self.table.add_row(tr(entry.outcome), entry.accession, patient, first, entry.reason)
        if entry.outcome is Outcome.REFUSED:
            row.setForeground(0, colour("error"))

    def _show_selected(self) -> None:
        for row in self.table.selected_rows():
            self.details.setPlainText(_as_stored(self._listed[row]))

    def _confirm(self) -> None:
        self.confirmed.emit(self.plan)
        self.accept()


def _as_stored(entry: PlanEntry) -> str:
    """Return the entry's reason, and its report as it was understood."""
    lines = [entry.reason]
    if report := entry.report:
        lines.append(_signature(report.signer, report.signed_at))
        texts = {Field(name): text for name, text in report.report.sections.items()}
        parts = [(FIELD_TITLES[field], text) for field, text in texts.items() if text]
        parts += [
            (FIELD_TITLES[Field.ADDENDUM], f"{each.text} {_signature(each.signer, each.signed_at)}")
            for each in report.addenda
        ]
        lines += [tr("{}: {}").format(tr(title), text) for title, text in parts]
    return "\n".join(filter(None, lines))


def _signature(signer: str, at: datetime | None) -> str:
    said = " · ".join(filter(None, (signer, f"{at:%Y-%m-%d %H:%M}" if at else "")))
    return f"({said})" if said else ""
