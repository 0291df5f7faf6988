"""Which findings the radiologist is attending to, for the viewer to show the evidence of."""

from PySide6.QtCore import QEvent, QObject

from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.report.panel import ReportPanel


class FindingsInFocus(QObject):
    def __init__(self, panel: ReportPanel, drafting: Drafting) -> None:
        super().__init__(panel)
        self._panel = panel
        self._drafting = drafting
        self._findings: tuple[str, ...] = ()
        for change in (
            panel.form.sentence_changed,
            panel.checklist.currentRowChanged,
            drafting.changed,
        ):
            change.connect(self._announce)
        for widget in (panel.checklist, panel.form.findings):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._announce()
        return False

    def _announce(self) -> None:
        draft, named = self._drafting.shown, self._named()
        findings = tuple(f for f in draft.probabilities if f in named) if draft else ()
        if findings != self._findings:
            self._findings = findings
            self._panel.findings_in_focus.emit(findings)

    def _named(self) -> frozenset[str]:
        if self._panel.checklist.hasFocus():
            entry = self._panel.checklist.current()
            return frozenset([entry.key] if entry and not entry.is_template else ())
        sentence = self._panel.form.sentence_at_cursor()
        return sentence.reading.stated or sentence.reading.denied if sentence else frozenset()
