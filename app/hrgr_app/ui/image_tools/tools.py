"""What joins the viewer to the open study and its report."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.model_process import ModelProcess
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.image_tools.closing import Closing
from hrgr_app.ui.image_tools.earlier import EarlierStudies
from hrgr_app.ui.image_tools.evidence import EvidenceOverlay
from hrgr_app.ui.image_tools.keeping import Keeping
from hrgr_app.ui.image_tools.own_window import OwnWindow
from hrgr_app.ui.image_tools.report_links import ReportLinks
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.actions import ACTIONS_BY_ID
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.translation import tr


class ImageTools(QObject):
    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        lister: TaskQueue,
        decoder: TaskQueue,
        settings: Settings,
        events: WorkspaceEvents,
        model: ModelProcess,
        notifier: Notifier,
        session: ReadingSession,
        viewer: StudyViewer,
        images: ImageLoader,
        panel: ReportPanel,
        drafting: DraftController,
        reader: Reader,
    ) -> None:
        super().__init__(viewer)
        viewer_panel = self._viewer_panel = viewer.panel
        # A label that is half typed is saved before the report is signed or left.
        session.busy_changed.connect(viewer_panel.finish_typing)
        viewer_panel.left.connect(partial(_return_to_report, panel))
        self.keeping = Keeping(
            workspace,
            database,
            events,
            session,
            viewer_panel.grid.annotations,
            panel.notices,
            reader,
        )
        self.prior = EarlierStudies(
            workspace, database, lister, decoder, settings, session, viewer_panel
        )
        self.evidence = EvidenceOverlay(
            workspace, database, model, session, viewer_panel, images, panel, drafting
        )
        self.links = ReportLinks(notifier, session, viewer_panel, panel)
        self.own_window = OwnWindow(settings, session, viewer)
        session.opened.connect(Closing(viewer, self.keeping).watch_window)

    def commands(self) -> list[Command]:
        """Those of the viewer's actions that are wanted while typing, with keys that work there."""
        return [
            self._command("compare", tr("&Compare with a prior study"), "Ctrl+Shift+B"),
            self._command("older", tr("&Older prior")),
            self._command("newer", tr("&Newer prior")),
            self._command("evidence", tr("Sho&w the heat map"), "Ctrl+Shift+X"),
            self._shared("take_region", tr("Make the model's &region an annotation")),
            self._shared("take_ratio", tr("Accept the model's cardiot&horacic ratio")),
            self._command("report", tr("Put the &measurement in the report"), "Ctrl+M"),
            self._command("link", tr("&Link the annotation to this sentence"), "Ctrl+Shift+L"),
            self._command("hide_annotations", tr("Hi&de annotations"), "Ctrl+Shift+E"),
            self._command("detach", tr("Images in &their own window")),
        ]

    def _shared(self, action_id: str, title: str) -> Command:
        """Return a command that has the same key in the report as on the images."""
        return self._command(action_id, title, ACTIONS_BY_ID[action_id].shortcut)

    def _command(self, action_id: str, title: str, *keys: str) -> Command:
        viewer_panel = self._viewer_panel
        is_toggle = action_id in ("compare", "evidence", "link", "hide_annotations", "detach")
        return Command(
            f"images_{action_id}",
            title,
            partial(viewer_panel.perform, action_id),
            keys,
            enabled_when=partial(viewer_panel.can_perform, action_id),
            starts_group=action_id in ("evidence", "report", "detach"),
            checked_when=partial(viewer_panel.is_checked, action_id) if is_toggle else None,
        )


def _return_to_report(panel: ReportPanel) -> None:
    panel.activateWindow()  # The images can be in a window of their own.
    panel.focus_text()
