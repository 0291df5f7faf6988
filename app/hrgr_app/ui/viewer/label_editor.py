"""The field in which an annotation's label is typed, on the image."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_core.annotations import MAX_LABEL_LENGTH, Annotation
from hrgr_core.translation import tr


class LabelEditor(QLineEdit):
    def __init__(self, sheet: Sheet, annotation: Annotation, parent: QWidget) -> None:
        super().__init__(annotation.label, parent)
        self._sheet = sheet
        self._uid = annotation.uid
        self.setMaxLength(MAX_LABEL_LENGTH)
        self.setPlaceholderText(tr("Label, then Enter"))
        self.setAccessibleName(tr("Label"))
        self.resize(self.fontMetrics().horizontalAdvance("x" * 22), self.sizeHint().height())
        self.selectAll()

    def finish(self, *, keeps: bool = True) -> None:
        QGuiApplication.inputMethod().commit()
        uid, self._uid = self._uid, ""
        if not uid:
            return
        if keeps and (annotation := self._sheet.annotations.get(uid)):
            self._sheet.revise(replace(annotation, label=" ".join(self.text().split())))
        if self.hasFocus():
            self._return_focus()
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finish(keeps=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)
        event.accept()  # A key that means nothing here must not reach the viewer's own.

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() is not Qt.FocusReason.PopupFocusReason:
            self.finish()

    def _return_focus(self) -> None:
        holder = self.parentWidget()
        while holder and holder.focusPolicy() is Qt.FocusPolicy.NoFocus:
            holder = holder.parentWidget()
        if holder:
            holder.setFocus()
