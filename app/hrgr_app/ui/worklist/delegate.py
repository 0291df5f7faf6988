"""How a study looks in the worklist."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from hrgr_app.ui.study_words import STATUS_LOOKS, StudyWords
from hrgr_app.ui.theme import colour, icon
from hrgr_app.ui.worklist.model import Index, WorklistModel
from hrgr_db.records import Status, WorklistEntry

PADDING = 9
_ICON = 16


class StudyDelegate(QStyledItemDelegate):
    """Highlights the study that is open, rather than a selection that could stray from it."""

    def __init__(self, model: WorklistModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.open_study: int | None = None
        self._model = model
        self._words = StudyWords(self)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._model.entry(index.row())
        if entry is None:
            return
        painter.save()
        self._paint_ground(painter, option, is_open=entry.study.id == self.open_study)
        self._paint_entry(painter, option, entry)
        painter.restore()

    def _paint_ground(self, painter: QPainter, option: QStyleOptionViewItem, is_open: bool) -> None:
        area = option.rect
        if is_open:
            painter.fillRect(area, colour("selected"))
            painter.fillRect(area.left(), area.top(), 3, area.height(), colour("info"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(area, colour("raised"))
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, colour("raised"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colour("info"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))

    def _paint_entry(
        self, painter: QPainter, option: QStyleOptionViewItem, entry: WorklistEntry
    ) -> None:
        study = entry.study
        inner = option.rect.adjusted(PADDING + 3, PADDING, -PADDING, -PADDING)
        height = inner.height() // 2
        first = QRect(inner.left(), inner.top(), inner.width(), height)
        second = first.translated(0, height + 1)
        looks = [STATUS_LOOKS[study.status]]
        if entry.needs_attention:
            looks.append(("mdi6.alert", "warning"))
        for look in looks:
            icon(*look).paint(painter, QRect(first.right() - _ICON, first.top(), _ICON, height))
            first.setRight(first.right() - _ICON - 4)

        is_signed = study.status is Status.SIGNED
        font = QFont(option.font)
        font.setWeight(QFont.Weight.Normal if is_signed else QFont.Weight.DemiBold)
        _draw(painter, first, self._words.title(study), font, "muted" if is_signed else "bright")
        font = QFont(option.font)
        font.setPointSizeF(font.pointSizeF() * 0.9)
        when = str(study.exam.performed_on or self._words.views(entry.views))
        second.setRight(_draw(painter, second, when, font, "muted", to_right=True).left() - PADDING)
        _draw(painter, second, study.patient.identity.patient_id or self.tr("No ID"), font, "muted")


def _draw(
    painter: QPainter, area: QRect, text: str, font: QFont, pen: str, *, to_right: bool = False
) -> QRect:
    painter.setFont(font)
    painter.setPen(colour(pen))
    shortened = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    side = Qt.AlignmentFlag.AlignRight if to_right else Qt.AlignmentFlag.AlignLeft
    flags = side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
    painter.drawText(area, flags, shortened)
    return painter.boundingRect(area, flags, shortened)
