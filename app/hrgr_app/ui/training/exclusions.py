"""Excluding studies from fine-tuning, and including them again."""

from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.training.examples import excluded_ids, excluded_studies, set_excluded
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.study_text import performed_text, study_title
from hrgr_app.ui.common.widgets import Table, page_style, paragraph
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.templates.store import TemplateStore
from hrgr_core.translation import tr
from hrgr_db.records import Study


class ExclusionController(QObject):
    """Holds the ids of the excluded studies, and changes them."""

    changed = Signal()

    def __init__(
        self, workspace: Workspace, database: TaskQueue, store: TemplateStore, page: QWidget
    ) -> None:
        super().__init__(page)
        self.ids: frozenset[int] = frozenset()
        self._workspace = workspace
        self._database = database
        self._store, self._page = store, page

    def command_for(self, session: ReadingSession) -> Command:
        """Return the Study menu's command, which toggles the exclusion of the open study."""

        def toggle() -> None:
            if session.case:
                self.set(session.case.study.id, session.case.study.id not in self.ids)

        session.opened.connect(self.read)
        return Command(
            "exclude_study",
            tr("E&xclude from fine-tuning"),
            toggle,
            enabled_when=lambda: session.case is not None,
            checked_when=lambda: session.case is not None and session.case.study.id in self.ids,
        )

    def read(self) -> None:
        """Load the excluded ids in the background."""
        read = partial(excluded_ids, self._workspace)
        self._database.submit(read, self._on_loaded)

    def set(self, study_id: int, excluded: bool) -> None:
        workspace, author = self._workspace, self._store.author
        change = partial(set_excluded, workspace, study_id, excluded, author)
        self._database.submit(change, lambda _: self.read())

    def show(self) -> None:
        """Open the dialog of excluded studies."""
        read = partial(excluded_studies, self._workspace)
        self._database.submit(
            read, lambda studies: ExcludedDialog(studies, self, self._page).open()
        )

    def _on_loaded(self, ids: frozenset[int]) -> None:
        if ids != self.ids:
            self.ids = ids
            self.changed.emit()


class ExcludedDialog(QDialog):
    """Lists the excluded studies, each of which can be included again."""

    def __init__(
        self, studies: list[Study], exclusions: ExclusionController, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Excluded studies"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setStyleSheet(page_style())
        self.resize(680, 420)
        self._studies, self._exclusions = studies, exclusions
        advice = paragraph("muted")
        advice.setText(
            tr(
                "No later run learns from these studies or is tested on them. To add one, open it "
                "and choose Exclude from fine-tuning in the Study menu."
            )
        )
        self.table = Table()
        columns = {tr("Patient"): 0, tr("ID"): 18, tr("Performed"): 16}
        self.table.set_columns(self.windowTitle(), columns)
        for study in studies:
            patient_id = study.patient.identity.patient_id
            self.table.add_row(study_title(study), patient_id, performed_text(study))
        self.table.go_to(0)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        role = QDialogButtonBox.ButtonRole.ActionRole
        self.include = buttons.addButton(tr("Include again"), role)
        self.include.setAutoDefault(False)
        self.include.setEnabled(bool(studies))
        self.include.clicked.connect(self._include)
        column = QVBoxLayout(self)
        for widget in (advice, self.table, buttons):
            column.addWidget(widget)

    def _include(self) -> None:
        for row in self.table.selected_rows():
            self._exclusions.set(self._studies.pop(row).id, False)
            self.table.takeTopLevelItem(row)
        self.include.setEnabled(bool(self._studies))
