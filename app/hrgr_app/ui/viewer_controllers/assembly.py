"""Building the viewer's controllers and the Images menu, and managing the images' own window."""

from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QTimer

from hrgr_app.jobs.model_process import ModelProcess
from hrgr_app.jobs.settings import Settings
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.settings import Setting
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.close_guard import CloseGuard
from hrgr_app.ui.common.commands import Command
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.banner import PatientBanner
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.priors import OpenPriors
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.actions import ACTIONS_BY_ID
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_app.ui.viewer_controllers.annotations import AnnotationController
from hrgr_app.ui.viewer_controllers.boxing import BoxingController
from hrgr_app.ui.viewer_controllers.evidence import EvidenceController
from hrgr_app.ui.viewer_controllers.marked_findings import MarkedFindingController
from hrgr_app.ui.viewer_controllers.priors import HANG_PRIOR, PriorsController
from hrgr_app.ui.viewer_controllers.report_links import ReportLinkController
from hrgr_core.translation import tr

IS_DETACHED = Setting("images.is_detached", False)
_GEOMETRY = Setting("images.window", b"")
_SAVE_DELAY_MS = 400


class ViewerControllers(QObject):
    """Builds and holds the viewer's controllers, and gives the commands of the Images menu."""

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
        priors: OpenPriors,
        reader: Reader,
    ) -> None:
        super().__init__(viewer)
        viewer_panel = self._viewer_panel = viewer.panel
        self._settings = settings
        # A label that is half typed is saved before the report is signed or left.
        session.state_changed.connect(viewer_panel.finish_typing)
        viewer_panel.left.connect(partial(_return_to_report, panel))
        self.annotations = AnnotationController(
            workspace,
            database,
            events,
            session,
            viewer_panel.grid.annotations,
            panel.notices,
            reader,
        )
        self.priors = PriorsController(
            workspace, database, lister, decoder, settings, session, viewer_panel, priors
        )
        self.evidence = EvidenceController(
            workspace, database, model, session, viewer_panel, images, panel, drafting
        )
        self.links = ReportLinkController(notifier, session, viewer_panel, panel)
        self.marked = MarkedFindingController(notifier, session, viewer_panel, panel, drafting)
        self.boxing = BoxingController(notifier, session, viewer_panel, images, panel.notices)
        self.detached_window = DetachedWindowController(settings, session, viewer)
        session.opened.connect(_QuitGuard(viewer, self.annotations).watch_window)

    def commands(self) -> list[Command]:
        """Return the viewer's actions that are wanted while typing, with keys that work there."""
        return [
            self._command("compare", tr("&Compare with a prior study"), "Ctrl+Shift+B"),
            self._command("older", tr("&Older prior")),
            self._command("newer", tr("&Newer prior")),
            Command(
                "hang_prior",
                tr("Show the latest &prior with each study"),
                lambda: self._settings.set(HANG_PRIOR, not self._settings.get(HANG_PRIOR)),
                checked_when=lambda: self._settings.get(HANG_PRIOR),
            ),
            self._command("evidence", tr("Sho&w the heat map"), "Ctrl+Shift+X"),
            self._shared("take_region", tr("Make the model's &region an annotation")),
            self._shared("take_ratio", tr("Accept the model's cardiot&horacic ratio")),
            self._command("report", tr("Put the &measurement in the report"), "Ctrl+M"),
            self._command("link", tr("&Link the annotation to this sentence"), "Ctrl+Shift+L"),
            self._command("hide_annotations", tr("Hi&de annotations"), "Ctrl+Shift+E"),
            self.boxing.command(),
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


class DetachedWindowController(QObject):
    """Names the patient in the images' own window, and remembers where that window was."""

    def __init__(self, settings: Settings, session: ReadingSession, viewer: StudyViewer) -> None:
        super().__init__(viewer)
        self._settings = settings
        self._session = session
        self._viewer = viewer
        self._is_restored = False
        # The corner text is not enough, since it can be hidden, and a PNG has none.
        self.banner = PatientBanner()
        self.banner.hide()
        viewer.panel.put_on_top(self.banner)
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_DELAY_MS)
        self._save_timer.timeout.connect(self._store_geometry)
        session.opened.connect(self._name_patient)
        session.updated.connect(self._name_patient)
        viewer.moved.connect(self._on_moved)
        viewer.installEventFilter(self)
        viewer.panel.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Show and isinstance(watched, StudyViewer) and not self._is_restored:
            self._is_restored = True
            QTimer.singleShot(0, self, self._restore)
        elif kind in (QEvent.Type.Move, QEvent.Type.Resize):
            self._save_timer.start()
        return False

    def _restore(self) -> None:
        self._viewer.place = QByteArray(self._settings.get(_GEOMETRY))
        # Away from the second monitor, the images would open on top of their report.
        if self._settings.get(IS_DETACHED) and self._viewer.other_screen():
            self._viewer.detach(takes_focus=False)

    def _name_patient(self) -> None:
        if self._session.case:
            self.banner.show_study(self._session.case.study)

    def _on_moved(self) -> None:
        self.banner.setVisible(self._viewer.panel.isWindow())
        self._settings.set(IS_DETACHED, self._viewer.panel.isWindow())

    def _store_geometry(self) -> None:
        viewer_panel = self._viewer.panel
        if viewer_panel.isWindow() and viewer_panel.isVisible():
            self._settings.set(_GEOMETRY, bytes(viewer_panel.saveGeometry().data()))


class _QuitGuard(QObject):
    """Asks before the main window closes while an annotation is unsaved."""

    def __init__(self, viewer: StudyViewer, annotations: AnnotationController) -> None:
        super().__init__(viewer)
        self._viewer = viewer
        question = tr("An annotation is not saved. If you quit now, it is lost.")
        self._close_guard = CloseGuard(viewer, annotations, question)

    def watch_window(self) -> None:
        """Watch the main window, which the viewer must be in by now."""
        self._viewer.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Close:
            return False
        self._viewer.panel.finish_typing()
        if self._close_guard.may_close():
            return False
        event.ignore()
        return True


def _return_to_report(panel: ReportPanel) -> None:
    panel.activateWindow()  # The images can be in a window of their own.
    panel.focus_text()
