"""The Training page's findings: where each stands, and the studies on which to box one."""

from functools import partial

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.findings import add_finding, edit_finding, set_retired
from hrgr_app.services.roles import Permission
from hrgr_app.services.training.findings import (
    BoxReason,
    FindingStatus,
    StudyToBox,
    studies_to_box,
)
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox, vbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.study_text import study_title
from hrgr_app.ui.common.template_store import TemplateStore
from hrgr_app.ui.common.theme import colour
from hrgr_app.ui.common.widgets import ButtonRow, Table, paragraph, text_label
from hrgr_app.ui.training.controllers import RunController
from hrgr_app.ui.training.finding_dialog import FindingDialog
from hrgr_app.ui.training.text import finding_state_text, finding_text, last_run_text
from hrgr_core.names import finding_label
from hrgr_core.nlp.findings import SiteFinding
from hrgr_core.translation import tr


class FindingController(QObject):
    """Selects a finding, loads its studies to box, and adds, edits and retires a site's own."""

    changed = Signal()
    added = Signal()
    boxing_wanted = Signal(object)
    """Emitted with the list of `StudyToBox` to go through."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        loader: TaskQueue,
        store: TemplateStore,
        run_controller: RunController,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self.to_box: list[StudyToBox] | None = None
        """The selected finding's studies, or None while they are being loaded."""
        self._workspace = workspace
        self._database, self._loader = database, loader
        self._store, self._run_controller, self._page = store, run_controller, page
        self._key = ""
        self._loaded_for: object = None
        self._is_shown = False
        run_controller.changed.connect(self._load_studies)

    @property
    def statuses(self) -> tuple[FindingStatus, ...]:
        overview = self._run_controller.overview
        return overview.findings if overview else ()

    @property
    def selected(self) -> FindingStatus | None:
        """The selected finding, which is the first until another is chosen."""
        chosen = (status for status in self.statuses if status.key == self._key)
        return next(chosen, next(iter(self.statuses), None))

    @property
    def own(self) -> SiteFinding | None:
        """The selected finding's definition, unless it is built in."""
        return self.selected.own if self.selected else None

    def commands(self) -> list[Command]:
        def is_own() -> bool:
            return self._is_shown and self.own is not None

        return [
            Command("add_finding", tr("&New finding…"), self._add, ("Ctrl+N",), starts_group=True),
            Command("edit_finding", tr("Edi&t the finding…"), self._edit, ("F2",), is_own),
            Command(
                "retire_finding",
                tr("Retire the finding, or bring it bac&k"),
                self._toggle_retired,
                enabled_when=is_own,
            ),
            Command(
                "box_studies",
                tr("B&ox the listed studies"),
                partial(self.box_from, 0),
                enabled_when=lambda: self._is_shown and bool(self.to_box),
            ),
        ]

    def select(self, key: str) -> None:
        self._key = key
        self._load_studies()

    def set_shown(self, is_shown: bool) -> None:
        """Note whether the findings are in sight. No studies are loaded while they are not."""
        self._is_shown = is_shown
        self._load_studies()

    def box_from(self, row: int) -> None:
        """Go through the listed studies, beginning with this one."""
        if self.to_box and Permission.TRAIN.allows(self._workspace.reader):
            self.boxing_wanted.emit(self.to_box[row:] + self.to_box[:row])

    def _load_studies(self) -> None:
        overview, status = self._run_controller.overview, self.selected
        if self._is_shown and overview and status:
            arguments = (status.key, overview.examples.language, self._run_controller.signer)
            wanted = (*arguments, status, overview.examples.usable)
            if wanted != self._loaded_for:
                self._loaded_for, self.to_box = wanted, None
                load = partial(studies_to_box, self._workspace, *arguments)
                on_error = self._run_controller.show_error
                self._loader.submit(load, partial(self._on_loaded, wanted), on_error)
        self.changed.emit()

    def _on_loaded(self, wanted: object, studies: list[StudyToBox]) -> None:
        if wanted == self._loaded_for:
            self.to_box = studies
            self.changed.emit()

    def _add(self) -> None:
        save, language = partial(add_finding, self._workspace), self._store.library.language
        dialog = FindingDialog(self._database, save, language, self._page)
        dialog.saved.connect(self._on_saved)
        dialog.accepted.connect(self.added)
        dialog.open()

    def _edit(self) -> None:
        if own := self.own:
            save, language = (
                partial(edit_finding, self._workspace, own),
                self._store.library.language,
            )
            dialog = FindingDialog(self._database, save, language, self._page, own)
            dialog.saved.connect(self._on_saved)
            dialog.open()

    def _toggle_retired(self) -> None:
        if own := self.own:
            change = partial(set_retired, self._workspace, own.key, not own.retired)
            self._database.submit(change, self._on_saved, self._run_controller.show_error)

    def _on_saved(self, finding: SiteFinding) -> None:
        self._key = finding.key
        self._store.reload()
        self._run_controller.refresh()


class FindingsTab(QWidget):
    """The table of findings, above the selected one's standing and its studies to box."""

    def __init__(
        self,
        controller: FindingController,
        run_controller: RunController,
        commands: dict[str, Command],
    ) -> None:
        super().__init__()
        self._controller, self._run_controller = controller, run_controller
        self._statuses: tuple[FindingStatus, ...] = ()
        self._to_box: list[StudyToBox] | None = None
        self.findings, self.studies = Table(), Table()
        columns = {
            tr("Finding"): 25,
            tr("The model in use"): 17,
            tr("Cases"): 6,
            tr("Needed"): 7,
            tr("Boxed"): 6,
            tr("Last run"): 0,
        }
        self.findings.set_columns(tr("Findings to learn"), columns, numbers=[2, 3, 4])
        columns = {tr("Patient"): 23, tr("Its draft"): 17, tr("The report says"): 0}
        self.studies.set_columns(tr("Studies to box"), columns)
        self.counting, self.standing = paragraph("alert"), paragraph()
        self.studies_title = text_label(role="heading", wraps=True)
        self.buttons, self.box_button = ButtonRow(), ButtonRow()
        self.buttons.add(commands["add_finding"], tr("New finding…"))
        self.buttons.add(commands["edit_finding"], tr("Edit…"), "flat")
        self.buttons.add(commands["retire_finding"], "", "flat")
        self.box_button.add(commands["box_studies"], tr("Box them"), "primary")
        vbox(
            self.counting,
            (self.findings, 3),
            self.standing,
            hbox((self.studies_title, 1), self.box_button),
            (self.studies, 2),
            parent=self,
            margins=0,
        )
        self.findings.itemSelectionChanged.connect(self._on_selected)
        self.studies.activated.connect(lambda index: controller.box_from(index.row()))
        controller.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        controller, overview = self._controller, self._run_controller.overview
        selected, waiting = controller.selected, overview.unlabelled if overview else 0
        text = tr("Still counting. Signed reports to go through: {}.")
        self.counting.setText(text.format(waiting))
        self.counting.setVisible(waiting > 0)
        is_retired = selected is not None and selected.is_retired
        self.buttons.buttons["retire_finding"].setText(
            tr("Bring back") if is_retired else tr("Retire")
        )
        for row in (self.buttons, self.box_button):
            row.update_enabled()
        if selected is None:
            return
        with QSignalBlocker(self.findings):
            if controller.statuses != self._statuses:
                self._list_findings(controller.statuses)
            if self.findings.selected_rows() != [self._statuses.index(selected)]:
                self.findings.go_to(self._statuses.index(selected))
        self.standing.setText(finding_text(selected))
        self._list_studies(selected, controller.to_box)

    def _list_findings(self, statuses: tuple[FindingStatus, ...]) -> None:
        self._statuses = statuses
        self.findings.clear()
        for status in statuses:
            counts = (status.cases, status.cases_needed, status.boxed)
            names = (finding_label(status.key), finding_state_text(status))
            row = self.findings.add_row(*names, *counts, last_run_text(status))
            is_assessed = status.assessed and not status.is_retired
            row.setForeground(1, colour("text" if is_assessed else "muted"))
            has_enough = status.cases >= status.cases_needed
            row.setForeground(2, colour("success" if has_enough else "text"))

    def _list_studies(self, status: FindingStatus, studies: list[StudyToBox] | None) -> None:
        title = tr("Signed studies on which a box would teach most: {}")
        if studies == []:
            title = tr("No signed study is waiting for a box: {}")
        self.studies_title.setText(title.format(finding_label(status.key)))
        if studies is self._to_box:
            return
        self._to_box = studies
        reasons = {
            BoxReason.MISSED: tr("Missed it"),
            BoxReason.UNKNOWN: tr("Did not assess it"),
            BoxReason.UNSURE: tr("Asked about it"),
            BoxReason.NOT_PLACED: tr("Gave no place"),
            BoxReason.FOUND: tr("Found it"),
        }
        self.studies.clear()
        for each in studies or ():
            self.studies.add_row(study_title(each.study), reasons[each.reason], each.sentence)

    def _on_selected(self) -> None:
        if rows := self.findings.selected_rows():
            self._controller.select(self._statuses[rows[0]].key)
