"""Filling in technique and comparison from the headers and the priors."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.background import Background
from hrgr_app.services.priors import Prior, priors_of
from hrgr_app.ui.editor.editor import ReportEditor
from hrgr_app.ui.editor.form import ReportForm
from hrgr_app.ui.reading.autosave import SaveState
from hrgr_app.ui.reading.drafting import Drafting
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_core.imaging.views import ImageKind
from hrgr_core.provenance import SourcedText
from hrgr_core.reports.sections import comparison, technique


class Sections(QObject):
    """In a report that nobody had saved when it was opened, and never over typed text."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        form: ReportForm,
        images: ImageFeed,
        drafting: Drafting,
    ) -> None:
        super().__init__(form)
        self.has_prior = False
        self._background = background
        self._session = session
        self._form = form
        self._images = images
        self._drafting = drafting
        self._new_study: int | None = None
        self._lacks_comparison = False
        """A move has cleared it, and the right patient's priors are to take its place."""
        session.opened.connect(self._on_opened)
        session.updated.connect(self._ask_for_priors)
        form.language_changed.connect(self._ask_for_priors)
        for change in (images.shown, session.busy_changed, drafting.settled, form.language_changed):
            change.connect(self._fill_technique)

    def _on_opened(self) -> None:
        case = self._session.case
        self.has_prior = False
        self._new_study = case.study.id if case and not case.study.status.has_report else None
        self._lacks_comparison = bool(
            case and case.is_begun_for_another and not case.report.comparison
        )
        self._ask_for_priors()

    def _ask_for_priors(self) -> None:
        if case := self._session.case:
            find = partial(priors_of, self._background.workspace, case.study.id)
            self._background.database.submit(find, partial(self._fill_comparison, case.study.id))

    def _fill_comparison(self, study_id: int, priors: list[Prior]) -> None:
        if self._session.case and self._session.case.study.id == study_id:
            self.has_prior = bool(priors)
            self._fill(
                self._form.comparison, comparison((p.date for p in priors), self._form.language)
            )

    def _fill_technique(self) -> None:
        case, decoded = self._session.case, self._images.radiographs
        if case and self._images.is_complete:
            # The stored view is the one on screen, which the radiologist may have corrected.
            headers = [
                replace(decoded[i.id].header, view=i.instance.view)
                for i in case.images
                if i.id in decoded
            ]
            # A raw twin or a dual-energy image is no further view.
            headers = [each for each in headers if each.kind is ImageKind.ORDINARY] or headers
            # Its wording is a chest film's, whatever the header says.
            text = "" if self._drafting.is_not_chest else technique(headers, self._form.language)
            self._fill(self._form.technique, text)

    def _fill(self, editor: ReportEditor, text: str) -> None:
        case = self._session.case
        is_new = case is not None and case.study.id == self._new_study
        is_new |= editor is self._form.comparison and self._lacks_comparison
        is_ours = is_new and self._session.is_editable and editor.is_untouched()
        if is_ours and editor.sourced_text().text != text:
            editor.load(SourcedText.typed(text))
            if self._session.autosave.state is not SaveState.UNTOUCHED:
                self._form.edited.emit()  # The report is already being saved, so this must be too.
