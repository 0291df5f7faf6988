"""Writing the sentence of a finding that the reader marks on the image."""

from dataclasses import dataclass

from PySide6.QtCore import QObject

from hrgr_app.ui.common.commands import key_names
from hrgr_app.ui.common.notices import Notifier
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_core.annotations import Annotation, marked_place
from hrgr_core.imaging.views import View
from hrgr_core.names import finding_label
from hrgr_core.nlp.labeller import stated_findings
from hrgr_core.reports.marking import state_marked_finding
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.reports.report import Section
from hrgr_core.translation import tr


@dataclass(frozen=True)
class _Written:
    """The findings as one annotation's sentence left them."""

    uid: str
    findings: SourcedText
    undo_steps: int


class MarkedFindingController(QObject):
    """States a marked finding at its side and zone, and takes that back with the mark's undo."""

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        viewer_panel: ViewerPanel,
        panel: ReportPanel,
        drafting: DraftController,
    ) -> None:
        super().__init__(viewer_panel)
        self._notifier = notifier
        self._session = session
        self._document = session.document
        self._grid = viewer_panel.grid
        self._annotations = viewer_panel.grid.annotations
        self._editor = panel.form.findings
        self._drafting = drafting
        self._written: list[_Written] = []
        session.opened.connect(self._written.clear)
        for change in (session.changed, drafting.changed):
            change.connect(self._suggest_findings)
        self._annotations.finding_changed.connect(self._on_finding_changed)

    def _suggest_findings(self) -> None:
        """Offer first what the draft asks about and what the report states."""
        draft, document = self._drafting.shown, self._document
        stated = (
            finding for each in document.sentences() for finding in sorted(each.parsed.stated)
        )
        self._annotations.likely_findings = (*(draft.open if draft else ()), *stated)
        self._annotations.language = document.language

    def _on_finding_changed(self, annotation: Annotation, former: str) -> None:
        if annotation.for_training:
            self._warn_unless_reported(annotation.finding)
        elif self._session.is_editable:
            if former:
                self._take_back(annotation, former)
            if annotation.finding:
                self._state(annotation)

    def _state(self, annotation: Annotation) -> None:
        side, zone = self._place_of(annotation)
        change, sentence = state_marked_finding(self._document, annotation.finding, side, zone)
        if not sentence:
            text = tr("{}: no template describes it. Write it in your own words.")
            self._notifier.show_status(text.format(finding_label(annotation.finding)))
            return
        self._annotations.link(annotation.uid, sentence, "")
        if change.edits:
            self._written.append(self._as_written(annotation))
            text = tr("In the report: {} To take it back, press {}.")
            self._notifier.show_status(text.format(sentence, key_names("Ctrl+Z")))

    def _take_back(self, annotation: Annotation, former: str) -> None:
        """Undo the annotation's sentence, unless the findings have been edited since."""
        sentence = annotation.sentence
        self._annotations.link(annotation.uid, "", "")
        if self._written[-1:] == [self._as_written(annotation)]:
            self._written.pop()
            self._editor.undo()
            self._notifier.show_status(tr("Taken out of the report: {}").format(sentence))
        elif any(former in each.parsed.stated for each in self._document.sentences()):
            text = tr("The report still states this finding: {}.")
            self._notifier.show_status(text.format(finding_label(former)))

    def _as_written(self, annotation: Annotation) -> _Written:
        steps = self._editor.document().availableUndoSteps()
        return _Written(annotation.uid, self._document.findings, steps)

    def _warn_unless_reported(self, finding: str) -> None:
        document, case = self._document, self._session.case
        texts = [document.text(each).text for each in (Section.FINDINGS, Section.IMPRESSION)]
        texts += [addendum.text for addendum in case.addenda] if case else []
        if not any(finding in stated_findings(text, document.language) for text in texts):
            text = tr("The signed report does not state this finding: {}. It may need an addendum.")
            self._notifier.show_status(text.format(finding_label(finding)))

    def _place_of(self, annotation: Annotation) -> tuple[str | None, str | None]:
        """Return its side and zone. A hidden draft may tell them, as that reveals no finding."""
        viewport = self._grid.viewport_of(annotation.image_id)
        if not (viewport and viewport.canvas and viewport.shown.view is View.FRONTAL):
            return None, None
        state, draft = viewport.canvas.state, self._document.latest_draft
        return marked_place(annotation, state.image.header, state.upright, draft)
