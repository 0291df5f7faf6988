"""Showing where the model looked for the findings that the report has in focus."""

from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.background import Background
from hrgr_app.ui.reading.images import ImageFeed
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.report.panel import ReportPanel
from hrgr_app.ui.viewer.heat import Heat, heat_image
from hrgr_app.ui.viewer.room import Room
from hrgr_app.workflows.reading import Case
from hrgr_core.drafts import Draft, EvidenceMap
from hrgr_core.names import findings_in_words


class EvidenceOverlay(QObject):
    """Off for each new study: a reader should meet the image before the model's opinion of it."""

    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        room: Room,
        images: ImageFeed,
        panel: ReportPanel,
    ) -> None:
        super().__init__(room)
        self.is_on = False
        self._background = background
        self._session = session
        self._room = room
        self._panel = panel
        self._findings: tuple[str, ...] = ()
        self._asked: object = None
        self._maps: dict[int, Heat] = {}
        """By image id, so that none can land on another study's image."""
        self._note = ""
        panel.findings_in_focus.connect(self._on_focus)
        session.opened.connect(self._on_opened)
        images.shown.connect(self._on_hung)
        room.requested.connect(self._on_requested)
        room.offer("evidence", enabled=True)

    def _on_requested(self, action_id: str) -> None:
        if action_id == "evidence":
            self._switch(is_on=not self.is_on)

    def _on_opened(self) -> None:
        self._switch(is_on=False)

    def _switch(self, *, is_on: bool) -> None:
        self.is_on = is_on
        self._room.offer("evidence", enabled=True, checked=is_on)
        self._update()

    def _on_focus(self, findings: tuple[str, ...]) -> None:
        self._findings = tuple(findings)
        self._update()

    def _on_hung(self) -> None:
        self._update()
        self._show(self._maps, self._note)

    def _update(self) -> None:
        case = self._session.case
        stored = self._panel.form.draft or (case.offer if case else None)
        question = (case.images, self._findings, stored) if case and self.is_on else None
        if question == self._asked:
            return
        self._asked = question
        if case is None or not self.is_on:
            self._show({}, "")
        elif stored is None or not self._findings:
            self._show(
                {}, self.tr("Select a draft sentence or finding to see where the model looked.")
            )
        else:
            self._ask(case, stored.draft)

    def _ask(self, case: Case, draft: Draft) -> None:
        # A map for a finding that the model cannot assess would be noise that looks like knowledge.
        assessed = [
            f for f in self._findings if f in draft.probabilities and f not in draft.not_assessed
        ]
        names = findings_in_words(assessed or self._findings)
        if not assessed:
            self._show({}, self.tr("No overlay: the model cannot assess {}.").format(names))
            return
        self._show({}, self.tr("Asking the model where it looked…"))
        files = [self._background.workspace.image_file(image) for image in case.images]
        on_maps = partial(self._on_maps, self._asked, case, names)
        self._background.model.ask_evidence(str(case.study.id), files, assessed, on_maps)

    def _on_maps(
        self, question: object, case: Case, names: str, maps: list[EvidenceMap | None]
    ) -> None:
        if question is not self._asked:
            return
        pairs = zip(case.images, maps, strict=False)
        found = {image.id: Heat(heat_image(each), names) for image, each in pairs if each}
        if found:
            self._show(
                found, self.tr("The overlay is coarse, and no sign that a finding is there.")
            )
        else:
            self._show({}, self.tr("The model gave no overlay for these images."))

    def _show(self, maps: dict[int, Heat], note: str) -> None:
        self._maps, self._note = maps, note
        for tile in self._room.lightbox.tiles:
            if tile.canvas:
                tile.canvas.heat = maps.get(tile.shown.image_id)
        self._room.annotation_bar.set_note(note)
        self._room.refresh()
