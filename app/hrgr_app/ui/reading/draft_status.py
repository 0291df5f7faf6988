"""Telling the radiologist where the open study's draft stands."""

from PySide6.QtCore import QObject

from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.notices import Level, Notice
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_core.drafts import WarningKind
from hrgr_core.stored_messages import tr_stored
from hrgr_core.translation import tr

# The checklist and the fields show these in their own place.
_SHOWN_ELSEWHERE = (WarningKind.NOT_ASSESSED, WarningKind.GUESSED)


class DraftStatus(QObject):
    def __init__(self, drafting: Drafting, panel: ReportPanel) -> None:
        super().__init__(panel)
        self._drafting = drafting
        self._panel = panel
        drafting.changed.connect(self._show)

    def _show(self) -> None:
        is_due = self._drafting.is_waiting and not self._drafting.is_hidden
        self._panel.form.findings.setPlaceholderText(
            tr("The draft is on its way. You can start typing.") if is_due else ""
        )
        self._panel.draft_status.setText(self._status())
        self._panel.notices.put("draft", *self._notices())

    def _status(self) -> str:
        drafting, in_use = self._drafting, self._panel.form.draft
        if drafting.is_waiting:
            return tr("Drafting…")
        if drafting.is_hidden and drafting.offered:
            return tr("Draft hidden")
        if in_use and not in_use.draft.declined:
            return tr("Drafted by model {}").format(in_use.draft.model)
        if drafting.answer and drafting.answer.declined:
            return tr("The model offers no draft")
        return ""

    def _notices(self) -> list[Notice]:
        drafting = self._drafting
        if drafting.failure:
            text = tr("No draft. {}").format(drafting.failure)
            return [Notice(Level.ERROR, text, tr("Try again"), drafting.begin)]
        if drafting.answer is None:
            return []
        if drafting.is_hidden and drafting.offered:
            text = tr("You read first. The draft is ready.")
            return [Notice(Level.INFO, text, tr("Show it"), drafting.insert)]
        warnings = (w for w in drafting.answer.warnings if w.kind not in _SHOWN_ELSEWHERE)
        notices = [Notice(Level.WARNING, tr_stored(warning.message)) for warning in warnings]
        if drafting.can_insert():
            text = tr("A draft is ready. Your text was kept.")
            notices.append(Notice(Level.INFO, text, tr("Add it below"), drafting.insert))
        return notices
