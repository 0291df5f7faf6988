"""Labelling an annotation on the image: the field for its label, and the findings on offer."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from hrgr_app.ui.viewer.annotating import AnnotationModel
from hrgr_core.annotations import MAX_LABEL_LENGTH, POINTING_KINDS, Annotation
from hrgr_core.names import finding_called, finding_label, findings_matching, is_part_of_name
from hrgr_core.nlp.languages import language_of
from hrgr_core.translation import tr

_WIDTH_IN_LETTERS = 30
_VISIBLE_ROWS = 6
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class FindingList(QListWidget):
    """The findings that an annotation could mark. It never takes the focus from the keys."""

    chosen = Signal(str)
    """Emitted with the key of the finding that was clicked."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("findingList")
        self.setAccessibleName(tr("Findings"))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.findings: list[str] = []
        self.clicked.connect(lambda index: self.chosen.emit(self.findings[index.row()]))

    @property
    def current(self) -> str:
        """The highlighted finding, or "" if there is none."""
        return self.findings[self.currentRow()] if self.currentRow() >= 0 else ""

    def offer(self, findings: list[str], beside: QRect) -> None:
        """Show the findings below a rectangle of the parent, or above it if there is no room."""
        self.findings = findings
        self.clear()
        self.addItems([finding_label(finding) for finding in findings])
        rows = min(len(findings), _VISIBLE_ROWS) * self.sizeHintForRow(0)
        self.resize(field_width(self), rows + 2 * self.frameWidth())
        area = parent.rect() if (parent := self.parentWidget()) else beside
        fits_below = beside.bottom() + self.height() < area.bottom()
        top = beside.bottom() + 1 if fits_below else beside.top() - self.height()
        left = min(beside.left(), area.width() - self.width())
        self.move(QPoint(max(left, 0), max(top, 0)))
        self.setVisible(bool(findings))


class LabelEditor(QLineEdit):
    """The field on the image in which an annotation's label is typed, or its finding chosen."""

    def __init__(
        self, annotations: AnnotationModel, annotation: Annotation, parent: QWidget
    ) -> None:
        super().__init__(annotation.label, parent)
        self._annotations = annotations
        self._annotation: Annotation | None = annotation
        self._offers_findings = annotation.kind in POINTING_KINDS
        self.findings = FindingList(parent)
        self.findings.hide()
        self.findings.chosen.connect(self._choose)
        self.setMaxLength(MAX_LABEL_LENGTH)
        self.setPlaceholderText(
            tr("Finding or label, then Enter") if self._offers_findings else tr("Label, then Enter")
        )
        self.setAccessibleName(tr("Label"))
        self.resize(field_width(self), self.sizeHint().height())
        self.selectAll()
        self.textEdited.connect(self._offer)

    def open_at(self, corner: QPoint) -> None:
        self.move(corner)
        self.show()
        self.setFocus()
        self._offer("")

    def finish(self, *, keeps: bool = True) -> None:
        """Close the field, and apply its text unless `keeps` is false.

        The text marks a finding only if it is that finding's whole name, or adds to its label.
        """
        QGuiApplication.inputMethod().commit()
        label = " ".join(self.text().split())
        if (annotation := self._close()) and keeps and label != annotation.label:
            finding = finding_called(label) if self._offers_findings else ""
            kept = annotation.finding if annotation.label.casefold() in label.casefold() else ""
            self._annotations.label(annotation.uid, label, finding or kept)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.findings.current:
            self._choose(self.findings.current)
        elif is_enter or event.key() == Qt.Key.Key_Escape:
            self.finish(keeps=is_enter)
        elif step := _STEPS.get(event.key()):
            # Above the first row nothing is highlighted, and Enter keeps the text as a label.
            row = min(max(self.findings.currentRow() + step, -1), self.findings.count() - 1)
            self.findings.setCurrentRow(row)
        else:
            super().keyPressEvent(event)
        event.accept()  # A key that means nothing here must not reach the viewer's own.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        is_choosing = event.reason() is Qt.FocusReason.MouseFocusReason and self._is_on_list()
        if event.reason() is not Qt.FocusReason.PopupFocusReason and not is_choosing:
            self.finish()

    def _is_on_list(self) -> bool:
        return self.findings.isVisible() and self.findings.underMouse()

    def _offer(self, typed: str) -> None:
        if self._offers_findings:
            offered = findings_matching(typed, self._annotations.likely_findings)
            self.findings.offer(offered, self.geometry())
            # One letter is more often a label, such as "A" or "L", than the start of a name.
            is_name = len(typed.strip()) > 1 or not typed.isascii()
            self.findings.setCurrentRow(0 if is_name and offered else -1)

    def _choose(self, finding: str) -> None:
        typed = " ".join(self.text().split())
        if not (annotation := self._close()):
            return
        if is_part_of_name(typed, finding) or finding not in language_of(typed).parse(typed).stated:
            self._annotations.mark_finding(annotation.uid, finding)
        else:  # The reader's own words may say more than the name does.
            self._annotations.label(annotation.uid, typed, finding)

    def _close(self) -> Annotation | None:
        """Close the field, and return its annotation unless it was closed already."""
        annotation, self._annotation = self._annotation, None
        if annotation:
            if self.hasFocus():
                self._return_focus()
            for widget in (self, self.findings):
                widget.hide()
                widget.deleteLater()
        return annotation

    def _return_focus(self) -> None:
        holder = self.parentWidget()
        while holder and holder.focusPolicy() is Qt.FocusPolicy.NoFocus:
            holder = holder.parentWidget()
        if holder:
            holder.setFocus()


def field_width(widget: QWidget) -> int:
    """Return the width of the label's field and of the list, in the widget's font."""
    return widget.fontMetrics().horizontalAdvance("x" * _WIDTH_IN_LETTERS)
