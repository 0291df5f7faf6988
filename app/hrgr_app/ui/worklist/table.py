"""The worklist's table, and how each study's row is painted."""

from datetime import UTC, datetime

from PySide6.QtCore import QModelIndex, QRect, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from hrgr_app.ui.common.study_text import (
    STATUS_ICONS,
    entry_status_text,
    holder_text,
    is_urgent_and_waiting,
    study_title,
    views_text,
    waiting_time_text,
)
from hrgr_app.ui.common.theme import colour, icon_pixmap
from hrgr_app.ui.worklist.model import Index, WorklistModel
from hrgr_core.translation import tr
from hrgr_db.records import Status
from hrgr_db.worklist import WorklistEntry

_RETURNING_FOCUS = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
_PADDING = 7
_GAP = 6
_ICON = 16
_PARKED_ICON = ("mdi6.pause", "warning")


class StudyTable(QTableView):
    """Lists the studies, with a cursor that stays on its study when rows change places.

    It is a table because a list view would lay out every row.
    """

    study_chosen = Signal(int)

    def __init__(self, rows: WorklistModel) -> None:
        super().__init__(showGrid=False)
        self._rows = rows
        self._cursor_study: int | None = None
        self.takes_enter = False
        """Whether the reader came by key. After a click, Enter may be a dictated "new line"."""
        self.delegate = StudyDelegate(rows, self)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Worklist"))
        self.setModel(rows)
        self.setItemDelegate(self.delegate)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(_row_height(self.fontMetrics()))
        self.clicked.connect(self._choose)
        self.selectionModel().currentChanged.connect(self._note_cursor)
        rows.loaded.connect(self._return_to_cursor)

    def current_entry(self) -> WorklistEntry | None:
        return self._rows.entry(self.currentIndex().row())

    def show_open(self, study_id: int) -> None:
        """Highlight the open study, and move the cursor to it."""
        for changed in filter(None, (self.delegate.open_study, study_id)):
            if (row := self._rows.row_of(changed)) is not None:
                self.update(self._rows.index(row))
        self.delegate.open_study = study_id
        if row is not None:
            self.setCurrentIndex(self._rows.index(row))
        self._cursor_study = study_id

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if event.reason() not in _RETURNING_FOCUS:
            self.takes_enter = event.reason() != Qt.FocusReason.MouseFocusReason

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.takes_enter = False
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, row = event.key(), self.currentIndex().row()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentIndex())
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            last = self._rows.rowCount() - 1
            self.setCurrentIndex(self._rows.index(0 if key == Qt.Key.Key_Home else last))
        else:
            super().keyPressEvent(event)
        self.takes_enter |= row != self.currentIndex().row()

    def keyboardSearch(self, search: str) -> None:
        """Do nothing, since Qt's type-to-search would load every row."""

    def _choose(self, index: QModelIndex) -> None:
        if entry := self._rows.entry(index.row()):
            self.study_chosen.emit(entry.study.id)

    def _note_cursor(self) -> None:
        entry = self.current_entry()
        self._cursor_study = entry.study.id if entry else None

    def _return_to_cursor(self) -> None:
        row = None if self._cursor_study is None else self._rows.row_of(self._cursor_study)
        if row is not None and row != self.currentIndex().row():
            self.setAutoScroll(self.hasFocus())
            self.setCurrentIndex(self._rows.index(row))
            self.setAutoScroll(True)


class StudyDelegate(QStyledItemDelegate):
    """Paints a study in three lines. It highlights the open study, never a mere selection."""

    def __init__(self, model: WorklistModel, parent: QWidget) -> None:
        super().__init__(parent)
        self.open_study: int | None = None
        self.own_token = ""
        """This window's lease token. Its own lease is not shown."""
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry = self._model.entry(index.row())
        if entry is None:
            return
        font = QFont(option.font)
        inner = option.rect.adjusted(_PADDING + 5, _PADDING, -_PADDING - 3, -_PADDING)
        height = inner.height() // 3
        first = QRect(inner.left(), inner.top(), inner.width(), height)
        painter.save()
        self._paint_background(painter, option, is_open=entry.study.id == self.open_study)
        self._paint_name(_Line(painter, first, font), entry)
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self._paint_exam(_Line(painter, first.translated(0, height + 1), font), entry)
        self._paint_state(_Line(painter, first.translated(0, 2 * height + 1), font), entry)
        painter.restore()

    def _paint_background(
        self, painter: QPainter, option: QStyleOptionViewItem, is_open: bool
    ) -> None:
        area = option.rect
        painter.fillRect(area, colour("panel"))
        if is_open:
            painter.fillRect(area, colour("selected"))
            painter.fillRect(area.left(), area.top(), 3, area.height(), colour("info"))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(area, colour("raised"))
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, colour("raised"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(colour("info"))
            painter.drawRect(area.adjusted(0, 0, -1, -1))

    def _paint_name(self, line: "_Line", entry: WorklistEntry) -> None:
        study = entry.study
        if entry.critical:
            line.write(tr("CRITICAL"), "error", at_end=True, is_bold=True)
        elif is_urgent_and_waiting(study):
            line.write(tr("URGENT"), "error", at_end=True, is_bold=True)
        if entry.needs_attention:
            line.draw("mdi6.alert", "warning", at_end=True)
        is_waiting = study.status.is_waiting or entry.has_unsigned_addendum or bool(entry.critical)
        line.write(study_title(study), "bright" if is_waiting else "muted", is_bold=is_waiting)

    def _paint_exam(self, line: "_Line", entry: WorklistEntry) -> None:
        when = entry.study.exam.performed_on or views_text(entry.views)
        line.write(str(when), "muted", at_end=True)
        line.write(entry.study.patient.identity.patient_id or tr("No ID"), "muted")

    def _paint_state(self, line: "_Line", entry: WorklistEntry) -> None:
        status = Status.IN_PROGRESS if entry.has_unsigned_addendum else entry.study.status
        if entry.lease and entry.lease.holder.token != self.own_token:
            line.draw("mdi6.account-lock", "warning")
            line.write(holder_text(entry.lease), "warning")
            return
        line.draw(*_PARKED_ICON if entry.is_parked else STATUS_ICONS[status])
        state = entry_status_text(entry)
        words, pen = self._model.findings.summary(entry, lambda text: line.fits(state, bold=text))
        words = words if line.fits(state, bold=words) else line.shortened(words)
        line.write(words, pen, at_end=True, is_bold=pen == "error")
        if entry.study.status.is_waiting:
            timed = f"{state} · {waiting_time_text(datetime.now(UTC) - entry.received_at)}"
            state = timed if line.fits(timed) else state
        line.write(state, "muted")


class _Line:
    """One line of a row, filled from both ends. What is written last gets shortened."""

    def __init__(self, painter: QPainter, area: QRect, font: QFont) -> None:
        self._painter = painter
        self._area = QRect(area)
        self._font = font

    def write(self, text: str, pen: str, at_end: bool = False, *, is_bold: bool = False) -> None:
        painter, font = self._painter, QFont(self._font)
        font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen(colour(pen))
        metrics = painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self._area.width())
        place = self._take(metrics.horizontalAdvance(text) + 1, at_end)
        painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

    def fits(self, text: str, *, bold: str = "") -> bool:
        """Return whether there is still room for a text, and for a bold one beside it."""
        needed = QFontMetrics(self._font).horizontalAdvance(text)
        if bold:
            needed += self._bold_metrics().horizontalAdvance(bold) + _GAP + 1
        return needed < self._area.width()

    def shortened(self, text: str) -> str:
        """Return the text cut to leave room for other words. It keeps its end, which may be "?"."""
        room = self._area.width() * 3 // 4
        return self._bold_metrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def draw(self, name: str, pen: str, *, at_end: bool = False) -> None:
        place = self._take(_ICON - 3, at_end)
        picture = icon_pixmap(name, pen, _ICON, self._painter.device().devicePixelRatio())
        self._painter.drawPixmap(place.left() - 2, place.center().y() - _ICON // 2 + 1, picture)

    def _bold_metrics(self) -> QFontMetrics:
        font = QFont(self._font)
        font.setWeight(QFont.Weight.DemiBold)
        return QFontMetrics(font)

    def _take(self, width: int, at_end: bool) -> QRect:
        area = self._area
        left = area.right() + 1 - width if at_end else area.left()
        used = width + _GAP
        self._area = area.adjusted(0, 0, -used, 0) if at_end else area.adjusted(used, 0, 0, 0)
        return QRect(left, area.top(), width, area.height())


def _row_height(metrics: QFontMetrics) -> int:
    return 3 * metrics.height() + 2 * _PADDING + 4
