"""The counts at the top of the window: open critical results, and co-signing."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.cosigning import count_new, count_waiting
from hrgr_app.services.critical_results import count_open
from hrgr_app.services.roles import Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.boxes import hbox
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.worklist.dialogs import CosignedReportsDialog, CriticalResultsDialog
from hrgr_core.translation import tr


class Reminders(QWidget):
    """Counts what waits for the reader besides unread studies, and opens the list of each."""

    study_chosen = Signal(int)
    cosigning_wanted = Signal()
    """Emitted when the worklist is to show the reports that wait for an attending."""

    def __init__(
        self, workspace: Workspace, lister: TaskQueue, events: WorkspaceEvents, reader: Reader
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._lister = lister
        self._events = events
        self._reader = reader
        self.critical = _count_button("urgentCount", self.show_critical)
        self.to_cosign = _count_button("reminder", self.cosigning_wanted.emit)
        self.cosigned = _count_button("reminder", self.show_cosigned)
        hbox(self.critical, self.to_cosign, self.cosigned, parent=self, margins=0)
        events.changed.connect(self._count)
        reader.changed.connect(self._count)

    def commands(self) -> list[Command]:
        """Return the Study menu's commands for the three lists."""
        return [
            Command(
                "critical_results",
                tr("&Critical results…"),
                self.show_critical,
                ("Ctrl+7",),
                starts_group=True,
            ),
            Command("to_cosign", tr("Reports to co-si&gn"), self.cosigning_wanted.emit),
            Command(
                "cosigned",
                tr("M&y co-signed reports…"),
                self.show_cosigned,
                ("Ctrl+8",),
                lambda: self._reader.user is not None,
            ),
        ]

    def show_critical(self) -> None:
        """Open the list of the critical results that nobody has been told of."""
        dialog = CriticalResultsDialog(self._workspace, self._lister, self._events, self.window())
        dialog.study_chosen.connect(self.study_chosen)
        dialog.open()

    def show_cosigned(self) -> None:
        """Open the list of the reader's own reports that attendings have co-signed."""
        if user := self._reader.user:
            dialog = CosignedReportsDialog(self._workspace, self._lister, user, self.window())
            dialog.study_chosen.connect(self.study_chosen)
            dialog.listed.connect(self._count)
            self._reader.changed.connect(dialog.reject)
            dialog.open()

    def _count(self) -> None:
        workspace, user = self._workspace, self._reader.user

        def read() -> tuple[int, int, int]:
            if user is None:
                return count_open(workspace), 0, 0
            if Permission.SIGN.allows(user):
                return count_open(workspace), count_waiting(workspace), 0
            return count_open(workspace), 0, count_new(workspace, user)

        self._lister.submit(read, self._show)

    def _show(self, counts: tuple[int, int, int]) -> None:
        titles = {
            self.critical: tr("{} critical"),
            self.to_cosign: tr("{} to co-sign"),
            self.cosigned: tr("{} co-signed"),
        }
        for (each, title), count in zip(titles.items(), counts, strict=True):
            each.setText(title.format(count))
            each.setVisible(count > 0)


def _count_button(look: str, on_click: Callable[[], object]) -> QPushButton:
    made = QPushButton()
    made.setObjectName(look)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: on_click())
    made.hide()
    return made
