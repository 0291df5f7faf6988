"""Below the images: the annotation tools, and a line that says what to do next."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from hrgr_app.ui.viewer.actions import ANNOTATION_ACTIONS
from hrgr_app.ui.viewer.annotation_words import AnnotationWords
from hrgr_app.ui.viewer.canvas import Canvas
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.ui.viewer.toolbar import Toolbar
from hrgr_app.ui.widgets import ElidedLabel
from hrgr_core.annotations.annotation import Kind


class AnnotationBar(Toolbar):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(ANNOTATION_ACTIONS, parent)
        self.setAccessibleName(self.tr("Annotation tools"))
        self.hint = ElidedLabel()
        self.hint.setObjectName("hint")
        self.hint.setContentsMargins(8, 0, 4, 0)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.hint)
        self._words = AnnotationWords(self)
        self._note = ""

    def set_note(self, note: str) -> None:
        """What the line says while no annotation is being drawn or is selected."""
        self._note = note

    def advise(self, drawing: Kind | None, canvas: Canvas | None, sheet: Sheet) -> None:
        if drawing and canvas:
            self.hint.setText(self._words.next_step(drawing, len(canvas.sketch.placed)))
        elif sheet.selected:
            self.hint.setText(self._words.about(sheet, sheet.selected))
        else:
            self.hint.setText(self._note)
