"""Linking annotations to the report: measurements become sentences, and each selects the other."""

from dataclasses import replace

from PySide6.QtCore import QObject

from hrgr_app.ui.common.notices import Level, Notice, Notifier
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_app.ui.viewer.viewports import ViewportGrid
from hrgr_core.annotations import Annotation, AnnotationChange, AnnotationKind, Proposal
from hrgr_core.errors import HrgrError
from hrgr_core.measurements import (
    Measurement,
    find_figure,
    find_size_field,
    is_reportable,
    measurement_sentence,
    sentence_after_edit,
    stated_ratio,
)
from hrgr_core.reports.changes import Change
from hrgr_core.reports.editing import Edit, with_article
from hrgr_core.reports.provenance import SourcedText
from hrgr_core.translation import tr


class ReportLinkController(QObject):
    """Puts measurements in the report, and keeps their figures and links current."""

    def __init__(
        self,
        notifier: Notifier,
        session: ReadingSession,
        viewer_panel: ViewerPanel,
        panel: ReportPanel,
    ) -> None:
        super().__init__(viewer_panel)
        self._notifier = notifier
        self._session = session
        self._viewer_panel = viewer_panel
        self._notices = panel.notices
        self._form = panel.form
        self._annotations = viewer_panel.grid.annotations
        self._sentences: list[str] = []
        viewer_panel.requested.connect(self._on_requested)
        viewer_panel.comparison.changed.connect(self._refresh)
        session.state_changed.connect(self._refresh)
        session.changed.connect(self._on_report_changed)
        self._form.sentence_changed.connect(self._show_linked)
        self._annotations.picked.connect(self._show_sentence)
        self._annotations.accepted.connect(self._link_accepted)
        self._annotations.edited.connect(self._on_edited)

    def _on_requested(self, action_id: str) -> None:
        grid = self._viewer_panel.comparison.active_grid
        annotation = grid.annotations.selected
        if annotation and action_id == "report":
            self._report(annotation, grid)
        elif annotation and action_id == "link":
            self._toggle_link(annotation)

    def _report(self, annotation: Annotation, grid: ViewportGrid) -> None:
        """State a measurement in place of its old figure, in a size field, or in a new sentence."""
        comparison, form = self._viewer_panel.comparison, self._form
        measurement = grid.measurement(annotation)
        if measurement is None:
            return
        prior_date = comparison.prior_date if grid is comparison.prior else None
        try:
            sentence = measurement_sentence(
                measurement, annotation.label, prior_date, form.document.language
            )
        except HrgrError as error:
            self._notifier.show_status(str(error))
            return
        form.document.settle()
        figure = measurement.figure
        if prior_date is None and self._is_in_report(annotation := self._with_ratio(annotation)):
            figure = measurement.figure_like(annotation.reported)
            sentence = _replace_figure(form, annotation, figure)
        elif prior_date is None and (filled := _fill_size(form, annotation.sentence, measurement)):
            sentence, figure = filled
        elif sentence not in _sentences_in(form):
            form.insert_sentence(sentence)
        if prior_date is None:
            self._annotations.link(annotation.uid, sentence, figure)
        self._notifier.show_status(tr("In the report: {}").format(sentence))

    def _with_ratio(self, annotation: Annotation) -> Annotation:
        """Link calipers to the ratio that the report already gives, so that it never gives two."""
        if annotation.kind is AnnotationKind.CARDIOTHORACIC and not self._is_in_report(annotation):
            for sentence in self._sentences:
                if figure := stated_ratio(sentence):
                    return replace(annotation, sentence=sentence, reported=figure)
        return annotation

    def _link_accepted(self, proposal: Proposal) -> None:
        """Link an accepted region to the sentence that states its finding."""
        stating = (
            s.text for s in self._form.document.sentences() if proposal.finding in s.parsed.stated
        )
        if sentence := next(stating, ""):
            self._annotations.link(proposal.annotation.uid, sentence, "")

    def _on_edited(self, change: AnnotationChange) -> None:
        """Keep a figure in the report equal to what its annotation measures."""
        before, after = change.before, change.after
        if after is None or (before and before.points == after.points):
            return
        measurement = self._viewer_panel.grid.measurement(after)
        is_due = measurement and is_reportable(measurement) and self._session.is_editable
        if is_due and self._is_in_report(self._with_ratio(after)):
            self._report(after, self._viewer_panel.grid)

    def _toggle_link(self, annotation: Annotation) -> None:
        sentence = self._form.current_sentence()
        if not sentence and not annotation.sentence:
            self._notifier.show_status(tr("Put the report's cursor in a sentence first."))
        else:
            self._annotations.link(
                annotation.uid, "" if sentence == annotation.sentence else sentence, ""
            )

    def _show_sentence(self, annotation: Annotation) -> None:
        if annotation.sentence:
            self._form.select_sentence(annotation.sentence)

    def _show_linked(self) -> None:
        sentence, viewer_panel = self._form.current_sentence(), self._viewer_panel
        linked = [each for each in self._annotations.by_uid.values() if each.sentence == sentence]
        if sentence and linked and self._annotations.selected not in linked:
            if viewer_panel.comparison.active_grid is not viewer_panel.grid:
                viewer_panel.comparison.switch_grids()
            viewer_panel.grid.activate(linked[0].image_id)
            self._annotations.select(linked[0])
        self._refresh()

    def _remember_sentences(self) -> None:
        self._sentences = _sentences_in(self._form)

    def _on_report_changed(self, change: Change) -> None:
        if change.needs_saving:
            self._follow_edit()
        elif change.filled:
            self._remember_sentences()

    def _follow_edit(self) -> None:
        before = self._sentences
        self._remember_sentences()
        for each in list(self._annotations.by_uid.values()):
            if sentence := sentence_after_edit(each.sentence, before, self._sentences):
                self._annotations.link(each.uid, sentence, each.reported)
        self._refresh()

    def _is_in_report(self, annotation: Annotation) -> bool:
        has_figure = find_figure(annotation.sentence, annotation.reported) is not None
        return has_figure and annotation.sentence in self._sentences

    def _refresh(self) -> None:
        """Update the actions, and warn of figures that no longer match their annotations."""
        viewer_panel, can_edit = self._viewer_panel, self._session.is_editable
        grid = viewer_panel.comparison.active_grid
        own, selected = self._annotations.selected, grid.annotations.selected
        measures = selected is not None and grid.measurement(selected) is not None
        is_linked = own is not None and own.sentence in self._sentences
        viewer_panel.offer("report", enabled=can_edit and measures)
        viewer_panel.offer("link", enabled=can_edit and own is not None, checked=is_linked)
        self._notices.put("measurements", *self._outdated())

    def _outdated(self) -> list[Notice]:
        words = tr(
            "The report says {}, but its annotation now measures {}. "
            "Select the annotation and press Enter to correct it."
        )
        return [
            Notice(Level.WARNING, words.format(each.reported, figure))
            for each in self._annotations.by_uid.values()
            if self._is_in_report(each)
            and (now := self._viewer_panel.grid.measurement(each))
            and (figure := now.figure_like(each.reported)) != each.reported
        ]


def _sentences_in(form: ReportForm) -> list[str]:
    split = form.document.language.sentences
    return [each for editor in form.editors for each in split(editor.sourced_text().text)]


def _replace_figure(form: ReportForm, annotation: Annotation, figure: str) -> str:
    """Put `figure` in place of the one that the annotation gave, and return the new sentence."""
    span = find_figure(annotation.sentence, annotation.reported)
    if span is None or figure == annotation.reported:
        return annotation.sentence
    return _replace(form, annotation.sentence, span, figure)


def _fill_size(form: ReportForm, linked: str, measurement: Measurement) -> tuple[str, str] | None:
    """Fill a size field of the `linked` sentence, or of the cursor's if there is no link.

    Return the new sentence and the figure in it, or None if there was no such field.
    """
    sentence = linked if linked in _sentences_in(form) else form.current_sentence()
    filling = find_size_field(sentence, measurement)
    return (_replace(form, sentence, *filling), filling[1]) if filling else None


def _replace(form: ReportForm, sentence: str, span: tuple[int, int], words: str) -> str:
    """Replace a span of the sentence wherever it stands, since the impression may repeat it."""
    new = SourcedText.typed(words)
    for editor in form.editors:
        text = editor.sourced_text().text
        for start, end in reversed(form.document.language.sentence_spans(text)):
            if text[start:end] == sentence:
                edit = Edit(start + span[0], start + span[1], new)
                editor.apply(with_article(editor.sourced_text(), edit))
    result = SourcedText.typed(sentence)
    for edit in with_article(result, Edit(*span, new)):
        result = edit.applied_to(result)
    return result.text
