"""Going through signed studies one after another, to box one finding on each."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from hrgr_app.services.training.findings import StudyToBox
from hrgr_app.ui.common.commands import Command, key_names
from hrgr_app.ui.common.notices import Level, Notice, NoticeList, Notifier
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_core.annotations import AnnotationKind
from hrgr_core.names import finding_label
from hrgr_core.translation import tr
from hrgr_db.records import Status

NEXT_KEYS = ("Ctrl+]", "Alt+Right")
_TOPIC = "boxing"


class BoxingController(QObject):
    """Opens each study of a list with the box tool ready, and ties each box to the finding.

    Opening any other study ends it, so that no box on an unread study is tied unasked.
    """

    finished = Signal()
    """Emitted when the reader has passed the last study, or has stopped."""

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        viewer_panel: ViewerPanel,
        images: ImageLoader,
        notices: NoticeList,
    ) -> None:
        super().__init__(viewer_panel)
        self._notifier = notifier
        self._session = session
        self._viewer_panel = viewer_panel
        self._annotations = viewer_panel.grid.annotations
        self._notices = notices
        self._studies: Sequence[StudyToBox] = ()
        self._position: int | None = None
        """The open study's place in the list, if it is in it."""
        self._wants_tool = False
        session.opened.connect(self._on_opened)
        images.shown.connect(self._offer_tool)

    def command(self) -> Command:
        """Return the Images menu's command, which moves on."""
        title = tr("Next study to &box")
        return Command("box_next", title, self._next, NEXT_KEYS, lambda: self._position is not None)

    def start(self, studies: Sequence[StudyToBox]) -> None:
        """Open the first of the studies."""
        self._studies = studies
        if self._session.case and self._session.case.study.id == studies[0].study.id:
            self._on_opened()
            self._offer_tool()
        else:
            self._session.open(studies[0].study.id)

    def _next(self) -> None:
        if self._position is None:
            return
        if following := self._studies[self._position + 1 :]:
            self._session.open(following[0].study.id)
        else:
            self._notifier.show_status(tr("That was the last study to box."))
            self._finish()

    def _on_opened(self) -> None:
        case, ids = self._session.case, [each.study.id for each in self._studies]
        if case is None or case.study.id not in ids:
            self._end()
            return
        self._position = ids.index(case.study.id)
        current = self._studies[self._position]
        self._wants_tool = case.study.status is Status.SIGNED
        self._annotations.finding_to_mark = current.finding if self._wants_tool else ""
        text = tr("Box this finding: {0}. The report says “{1}” Study {2} of {3}; {4} goes on.")
        words = (finding_label(current.finding), current.sentence, self._position + 1, len(ids))
        notice = Notice(
            Level.INFO,
            text.format(*words, key_names(NEXT_KEYS[0])),
            tr("Next"),
            self._next,
            (tr("Stop"), self._finish),
        )
        self._notices.put(_TOPIC, notice)

    def _offer_tool(self) -> None:
        """Take up the box tool, once the study's images are there to draw on."""
        panel, box = self._viewer_panel, AnnotationKind.BOX
        if self._wants_tool and panel.can_perform(box.value):
            self._wants_tool = False
            if panel.mode.drawing is not box:
                panel.perform(box.value)
            panel.take_letters()

    def _finish(self) -> None:
        self._end()
        self.finished.emit()

    def _end(self) -> None:
        self._studies, self._position, self._wants_tool = (), None, False
        self._annotations.finding_to_mark = ""
        self._notices.put(_TOPIC)
