"""Going back to an earlier study, and finding its undo history as it was left."""

from collections import deque
from dataclasses import dataclass

from PySide6.QtCore import QObject

from hrgr_app.services.reading import Case
from hrgr_app.ui.editor.editor import UndoHistory
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.drafts import Draft

_MAX_STUDIES = 50


class StudyTrail(QObject):
    """Remembers the order in which studies were opened, so that the reader can go back along it."""

    def __init__(self, session: ReadingSession) -> None:
        super().__init__(session)
        self._session = session
        self._ids: deque[int] = deque(maxlen=_MAX_STUDIES)
        """The last is the open study's."""
        session.opened.connect(self._on_opened)

    def can_go_back(self) -> bool:
        return len(self._ids) > 1

    def go_back(self) -> None:
        """Open the study that was open before this one."""
        if self.can_go_back():
            self._session.open(self._ids[-2])

    def _on_opened(self, case: Case) -> None:
        if self.can_go_back() and self._ids[-2] == case.study.id:
            self._ids.pop()
        elif not self._ids or self._ids[-1] != case.study.id:
            self._ids.append(case.study.id)


@dataclass(frozen=True)
class _LeftReport:
    histories: dict[str, UndoHistory]
    """By section."""
    draft_id: int | None
    redrafts: dict[int, Draft]
    """The later drafts, to which text that is undone or redone may refer."""


class UndoMemory(QObject):
    """Sets each study's undo history aside while other studies are open.

    A history goes back only to the same study of the same patient, never moved in between, and
    only if the stored text is still the text that it ended with.
    """

    def __init__(self, session: ReadingSession, panel: ReportPanel) -> None:
        super().__init__(session)
        self._document = session.document
        self._editors = panel.form.editors
        self._left: dict[object, _LeftReport] = {}
        """By `_key`, the oldest first."""
        self._key: object = None
        """The key of the report in the editors, as it was when that was loaded."""
        session.leaving.connect(self._set_aside)
        session.opened.connect(self._bring_back)

    def _set_aside(self) -> None:
        taken = ((each.section.value, each.take_history()) for each in self._editors)
        if histories := {section: history for section, history in taken if history}:
            draft = self._document.draft
            redrafts = dict(self._document.redrafts)
            self._left[self._key] = _LeftReport(histories, draft.id if draft else None, redrafts)
        if len(self._left) > _MAX_STUDIES:
            del self._left[next(iter(self._left))]

    def _bring_back(self, case: Case) -> None:
        study = case.study
        self._key = study.id, study.exam.uid, study.patient, len(case.corrections)
        left = self._left.pop(self._key, None)
        if left is None or left.draft_id != case.report.draft_id:
            return
        self._document.add_redrafts(left.redrafts)
        for editor in self._editors:
            if history := left.histories.get(editor.section):
                editor.restore_history(history)
