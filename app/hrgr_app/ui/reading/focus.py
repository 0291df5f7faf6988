"""Which findings the radiologist is attending to, for the viewer to show where they are."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QToolTip

from hrgr_app.ui.editor.chips import Entry
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.questions import Questions
from hrgr_app.ui.widgets import plain_tooltip
from hrgr_core.editing.sentences import Sentence
from hrgr_core.names import findings_in_words
from hrgr_core.provenance import remnants
from hrgr_core.translation import tr


class FindingsInFocus(QObject):
    """Emits the panel's `findings_in_focus` for the keys and `findings_hovered` for the mouse."""

    def __init__(self, panel: ReportPanel, drafting: Drafting, questions: Questions) -> None:
        super().__init__(panel)
        self._panel = panel
        self._form = panel.form
        self._drafting = drafting
        self._questions = questions
        self._in_focus: tuple[str, ...] = ()
        self._hovered: tuple[str, ...] = ()
        self._text_area = panel.form.findings.viewport()
        self._chip_area = panel.checklist.viewport()
        self._bar = panel.form.legend.question
        for change in (
            panel.form.sentence_changed,
            panel.checklist.currentRowChanged,
            drafting.changed,
            questions.changed,
        ):
            change.connect(self._announce)
        for change in (panel.form.shown, drafting.changed):
            change.connect(self._end_hover)
        for area in (self._text_area, self._chip_area, self._bar):
            area.setMouseTracking(True)
            area.installEventFilter(self)
        for widget in (panel.checklist, panel.form.findings):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusIn:
            self._announce()
        elif kind == QEvent.Type.Leave:
            self._end_hover()
        elif kind == QEvent.Type.MouseMove and isinstance(event, QMouseEvent):
            if watched in (self._text_area, self._chip_area, self._bar):
                self._hover(self._named_at(watched, event.position().toPoint()))
        elif isinstance(event, QHelpEvent) and watched is self._text_area:
            QToolTip.showText(event.globalPos(), self._tooltip(event.pos()), self._text_area)
            return True
        return False

    def _announce(self) -> None:
        findings = self._known(self._named_at_cursor())
        if findings != self._in_focus:
            self._in_focus = findings
            self._panel.findings_in_focus.emit(findings)

    def _hover(self, named: Collection[str]) -> None:
        findings = self._known(named)
        if findings != self._hovered:
            self._hovered = findings
            self._panel.findings_hovered.emit(findings)

    def _end_hover(self) -> None:
        self._hover(())

    def _known(self, named: Collection[str]) -> tuple[str, ...]:
        """Return those that the model knows, or none while its draft is hidden."""
        draft = self._drafting.shown
        return tuple(f for f in draft.probabilities if f in named) if draft else ()

    def _named_at_cursor(self) -> Collection[str]:
        if self._panel.checklist.hasFocus():
            return _named_by_chip(self._panel.checklist.current())
        sentence = self._form.sentence_at_cursor()
        # The cursor starts in the first sentence without anyone having put it there.
        is_attended = sentence and sentence.reading.stated and self._form.findings.selection()[1]
        return _named_by(sentence) if is_attended else self._asked() or _named_by(sentence)

    def _named_at(self, area: QObject, point: QPoint) -> Collection[str]:
        if area is self._chip_area:
            return _named_by_chip(self._panel.checklist.entry_at(point))
        return self._asked() if area is self._bar else _named_by(self._form.sentence_at(point))

    def _asked(self) -> Collection[str]:
        return [self._questions.current.finding] if self._questions.current else []

    def _tooltip(self, point: QPoint) -> str:
        sentence, text = self._form.sentence_at(point), self._form.findings.sourced_text()
        left = remnants(self._form.drafts, text).get(sentence.origin) if sentence else None
        if not (left and left.not_assessed):
            return ""
        words = tr("Not the model's reading: it cannot assess {}. Check this yourself.")
        return plain_tooltip(words.format(findings_in_words(left.not_assessed)))


def _named_by(sentence: Sentence | None) -> Collection[str]:
    if sentence is None:
        return []
    if sentence.origin.question:
        return [sentence.origin.question]
    return sentence.reading.stated or sentence.reading.denied


def _named_by_chip(entry: Entry | None) -> Collection[str]:
    return [entry.key] if entry and not entry.is_template else []
