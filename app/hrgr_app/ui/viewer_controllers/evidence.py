"""Showing on the images what the model saw: its orientation, regions, calipers and heat maps."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.model_process import ModelProcess
from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.services.annotations import stored_orientations
from hrgr_app.services.reading import Case
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.editor.panel import ReportPanel
from hrgr_app.ui.reading.drafting import DraftController
from hrgr_app.ui.reading.images import ImageLoader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.overlays import HeatMap, heat_map_image
from hrgr_app.ui.viewer.panel import ViewerPanel
from hrgr_core.annotations import Proposal, model_orientations, proposals_for_image
from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.imaging.header import Orientation
from hrgr_core.imaging.views import View
from hrgr_core.names import findings_in_words
from hrgr_core.translation import tr


class EvidenceController(QObject):
    """Shows the evidence for the findings under the mouse, or else at the report's cursor.

    A region is an outline, and always shows. A heat map tints the anatomy, so it shows only while
    the mouse is on its finding, or after the reader has switched heat maps on for this study.
    """

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        model: ModelProcess,
        session: ReadingSession,
        viewer_panel: ViewerPanel,
        images: ImageLoader,
        panel: ReportPanel,
        drafting: DraftController,
    ) -> None:
        super().__init__(viewer_panel)
        self.is_on = False
        self._workspace = workspace
        self._database = database
        self._model = model
        self._session = session
        self._viewer_panel = viewer_panel
        self._panel = panel
        self._drafting = drafting
        self._focused: tuple[str, ...] = ()
        self._hovered: tuple[str, ...] = ()
        self._source: object = None
        """The images and the draft that the maps are of."""
        self._maps: dict[tuple[str, ...], dict[int, HeatMap]] = {}
        """The heat maps by findings, and then by image id."""
        self._asked: tuple[str, ...] = ()
        self._stored_orientations: dict[int, Orientation] = {}
        panel.findings_in_focus.connect(self._on_focus)
        panel.findings_hovered.connect(self._on_hover)
        session.opened.connect(self._on_opened)
        for change in (images.shown, drafting.changed):
            change.connect(self._orient_images)
        for change in (session.ready, images.shown, drafting.changed):
            change.connect(self._update)
        viewer_panel.requested.connect(self._on_requested)
        viewer_panel.offer("evidence", enabled=True)

    def _on_requested(self, action_id: str) -> None:
        if action_id == "evidence":
            self._switch(is_on=not self.is_on)

    def _on_opened(self) -> None:
        self._hovered = ()
        self._switch(is_on=False)
        if (case := self._session.case) and case.is_closed:  # Its report may have used no draft.
            read = partial(stored_orientations, self._workspace, case.study.id)
            self._database.submit(read, self._on_stored_orientations)

    def _on_stored_orientations(self, orientations: dict[int, Orientation]) -> None:
        self._stored_orientations = orientations
        self._orient_images()

    def _switch(self, *, is_on: bool) -> None:
        self.is_on = is_on
        self._maps, self._asked = {}, ()  # Switching again tries again after a failure.
        self._viewer_panel.offer("evidence", enabled=True, checked=is_on)
        self._update()

    def _on_focus(self, findings: tuple[str, ...]) -> None:
        self._focused = tuple(findings)
        self._update()

    def _on_hover(self, findings: tuple[str, ...]) -> None:
        self._hovered = tuple(findings)
        self._update()

    def _orient_images(self) -> None:
        """Orient the images as the model did, even for a hidden draft: it reveals no finding."""
        stored = self._panel.form.document.draft
        draft = self._drafting.answer or (stored.draft if stored else None)
        self._viewer_panel.grid.set_upright(
            self._stored_orientations | (model_orientations(draft) if draft else {})
        )

    def _update(self) -> None:
        if self._session.is_opening:
            return
        case, draft = self._session.case, self._drafting.shown
        source = (case.images, draft) if case else None
        if source != self._source:
            self._source, self._maps, self._asked = source, {}, ()
        proposals = self._proposals(case, draft) if case and draft else []
        maps, note = self._maps_and_note(case, draft) if case else ({}, "")
        for viewport in self._viewer_panel.grid.viewports:
            if viewport.canvas:
                viewport.canvas.heat_map = maps.get(viewport.shown.image_id)
        self._viewer_panel.annotation_toolbar.set_note(note)
        self._viewer_panel.grid.annotations.propose(proposals)
        self._viewer_panel.refresh()

    def _proposals(self, case: Case, draft: Draft) -> list[Proposal]:
        findings, language = self._hovered or self._focused, self._panel.form.document.language
        found = []
        for shown in (viewport.shown for viewport in self._viewer_panel.grid.viewports):
            # Calipers that nobody took are no part of a signed study.
            has_calipers = shown.view is not View.LATERAL and not case.is_closed
            if shown.radiograph:
                found += [
                    each
                    for each in proposals_for_image(
                        draft, shown.image_id, shown.radiograph.header, language
                    )
                    if (each.finding in findings if each.finding else has_calipers)
                ]
        return found

    def _maps_and_note(self, case: Case, draft: Draft | None) -> tuple[dict[int, HeatMap], str]:
        """Return the heat maps to show by image id, and the hint that goes with them."""
        if not self.is_on:
            placed = {region.finding for region in draft.regions} if draft else set()
            hovered = tuple(finding for finding in self._hovered if finding in placed)
            return (self._maps_of(case, hovered) if hovered else None) or {}, ""
        findings = self._hovered or self._focused
        if draft is None or not findings:
            return {}, tr("Point at a sentence or a finding to see its heat map.")
        # A map for a finding that the model cannot assess would be noise that looks like knowledge.
        assessed = tuple(
            f for f in findings if f in draft.probabilities and f not in draft.not_assessed
        )
        if not assessed:
            note = tr("No heat map: the model cannot assess {}.")
            return {}, note.format(findings_in_words(findings))
        maps = self._maps_of(case, assessed)
        if maps is None:
            return {}, tr("Asking the model for the heat map…")
        if not maps:
            return {}, tr("The model gave no heat map for these images.")
        return maps, tr("The heat map is coarse, and no proof that a finding is there.")

    def _maps_of(self, case: Case, findings: tuple[str, ...]) -> dict[int, HeatMap] | None:
        """Return the maps by image id, or ask the model for them and return None."""
        if findings not in self._maps and findings != self._asked:
            self._asked = findings
            files = [self._workspace.image_file(image) for image in case.images]
            on_maps = partial(self._on_maps, self._source, case, findings)
            self._model.ask_evidence(str(case.study.id), files, findings, on_maps)
        return self._maps.get(findings)

    def _on_maps(
        self, source: object, case: Case, findings: tuple[str, ...], maps: list[EvidenceMap | None]
    ) -> None:
        if source == self._source:
            # Under the mouse the region's caption names it, and a badge would cover a lung base.
            names = findings_in_words(findings) if self.is_on else ""
            pairs = zip(case.images, maps, strict=False)
            self._maps[findings] = {
                image.id: HeatMap(heat_map_image(each), names) for image, each in pairs if each
            }
            self._update()
