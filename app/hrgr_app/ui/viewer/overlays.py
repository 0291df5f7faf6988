"""What is painted over an image: corner text, warning badges, heat maps and annotations."""

import cmath
from dataclasses import dataclass
from datetime import date

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPainter,
    QPen,
    QPolygonF,
    QTransform,
)

from hrgr_app.ui.viewer import colours
from hrgr_app.ui.viewer.annotating import AnnotationTool
from hrgr_app.ui.viewer.view_state import ScaleBar, ViewState, scale_bar
from hrgr_core.annotations import Annotation, AnnotationKind, Proposal, handles, strokes
from hrgr_core.drafts import EvidenceMap
from hrgr_core.imaging.radiograph import Caveat
from hrgr_core.imaging.views import ImageKind, View
from hrgr_core.measurements import Measurement, RatioCaveat, Unit, measure
from hrgr_core.names import finding_label
from hrgr_core.translation import tr

_MARGIN = 8
_STRIP_GAP = 1
_CORNER_LINES = 3
_MAX_SCALE_BAR = 160
_SHADE = QColor(0, 0, 0, 150)
_MIN_SIZE_FOR_TEXT = 160
_MAX_HEAT_OPACITY = 0.45
_CAPTION_GAP = 8
_ARROW_BARB = 13
_END_TICK = 5


class CornerText:
    """Composes the text in an image's corners and on its badges."""

    def __init__(self, state: ViewState) -> None:
        self._state = state
        self._header = state.image.header

    def patient(self) -> list[str]:
        header = self._header
        sex = {"F": tr("F"), "M": tr("M"), "O": tr("O")}.get(header.sex, header.sex)
        return _present(header.patient_name, header.patient_id, _joined(sex, self._age()))

    def study(self) -> list[str]:
        header = self._header
        day = header.study_date.isoformat() if header.study_date else ""
        time = f"{header.study_time:%H:%M}" if header.study_time and day else ""
        return _present(f"{day} {time}".strip(), header.study_description, header.accession)

    def display(self) -> list[str]:
        state = self._state
        window = state.window
        digits = 0 if window.width >= 20 else 2
        width, level = (f"{value:.{digits}f}" for value in (window.width, window.center))
        return _present(
            tr("Lossy compression") if self._header.lossy else "",
            tr("Zoom {}%").format(round(100 * state.zoom)),
            _joined(tr("W {}  L {}").format(width, level), window.name),
        )

    def scale(self, bar: ScaleBar) -> str:
        spacing = self._header.pixel_spacing
        if spacing is None:
            return tr("{} px").format(f"{bar.amount:g}")
        words = tr("{} mm at detector") if spacing.at_detector else tr("{} mm")
        return words.format(f"{bar.amount:g}")

    def warnings(self) -> list[str]:
        """Return what could mislead a reader who did not know it. These badges are never hidden."""
        state, image = self._state, self._state.image
        caveats = {
            Caveat.WINDOW_MISSES: tr("Automatic window (the file's was unusable)"),
            Caveat.BROKEN_VOI_LUT: tr("The file's contrast curve is faulty and is not used"),
            Caveat.OVERLAY: tr("The file's overlay is not shown"),
            Caveat.COLOUR: tr("Colour is shown as grey"),
        }
        is_raw = image.header.kind is ImageKind.FOR_PROCESSING
        turned = tr("Rotated {}°").format(state.rotation)
        frames = tr("Only frame {} of {} is shown").format(image.frame + 1, image.header.frames)
        return _present(
            tr("FLIPPED") if state.is_flipped else "",
            turned if state.rotation and not state.is_flipped else "",
            tr("Flipped (DICOM header)") if state.upright.mirrored else "",
            self._rotation_note(),
            tr("Raw image: not for reading") if is_raw else "",
            tr("Inverted") if state.inverted else "",
            frames if image.header.frames > 1 else "",
            *(caveats[caveat] for caveat in image.caveats),
        )

    def states(self, prior_date: date | None, heat_map_of: str, *, hides: bool) -> list[str]:
        """Return the badges for a prior, a heat map and hidden annotations, which always show."""
        return _present(
            tr("PRIOR {}").format(prior_date.isoformat()) if prior_date else "",
            tr("Heat map: {}").format(heat_map_of) if heat_map_of else "",
            tr("Annotations hidden") if hides else "",
        )

    def _rotation_note(self) -> str:
        upright = self._state.upright
        if upright != self._header.upright():
            return tr("Rotated upright (model)")
        return tr("Rotated upright (DICOM header)") if upright.quarter_turns else ""

    def _age(self) -> str:
        years = self._header.age_years
        if years is None:
            return ""
        if years < 2:
            return tr("{} mo").format(int(years * 12 + 1e-6))
        return tr("{} y").format(int(years))


def text_margin(metrics: QFontMetricsF, state: ViewState, text: CornerText) -> float:
    """Return the height to keep free above and below a fitted image, so that no text covers it.

    It is 0 where the corners have room beside the image or above it, and otherwise one line.
    """
    beside, above = state.spare_room()
    widest = max(map(metrics.horizontalAdvance, [*text.patient(), *text.study()]), default=0)
    fits_beside = beside >= max(widest, _MAX_SCALE_BAR) + 2 * _MARGIN
    fits_above = above >= _CORNER_LINES * metrics.height() + _MARGIN
    if fits_beside or fits_above or min(state.size) < _MIN_SIZE_FOR_TEXT:
        return 0
    return metrics.height() + 2 * _STRIP_GAP


def paint_corners(painter: QPainter, state: ViewState, text: CornerText) -> None:
    """Paint the corner text, the side letters and the scale bar.

    If the image leaves a margin for them, each corner's text is joined into one line there.
    """
    if min(state.size) < _MIN_SIZE_FOR_TEXT:
        return
    gap = _STRIP_GAP if state.margin else _MARGIN
    area = QRectF(0, 0, *state.size).adjusted(_MARGIN, gap, -_MARGIN, -gap)
    metrics = QFontMetricsF(painter.font())
    line = metrics.height()
    patient, study, display = (
        _present(_joined(*lines)) if state.margin else lines
        for lines in (text.patient(), text.study(), text.display())
    )
    longest = min(area.width() / (5 if state.margin else 2.5), _MAX_SCALE_BAR)
    bar = scale_bar(state.transform, state.image.header.pixel_spacing, longest)
    beside, above = (bar.length + _MARGIN, 0) if state.margin else (0, _MARGIN)
    half, scale = area.width() / 2, text.scale(bar)
    share = half
    if state.margin:  # Who the patient is goes before the study's description.
        share = min(
            max(metrics.horizontalAdvance("".join(patient)) + _MARGIN, half / 2), 1.4 * half
        )
    _paint_text_lines(painter, area.adjusted(0, 0, share - 2 * half, 0), area.top(), patient)
    _paint_text_lines(painter, area.adjusted(share, 0, 0, 0), area.top(), study, right=True)
    label = area.adjusted(half - beside, 0, -beside, -above)
    _paint_text_lines(painter, label, label.bottom() - line, [scale], right=True)
    taken = min(metrics.horizontalAdvance(scale), half) + beside + _MARGIN if state.margin else half
    rest = area.adjusted(0, 0, -taken, 0)
    _paint_text_lines(painter, rest, area.bottom() - line * len(display), display)

    for letters, is_right in zip(state.side_letters(), (False, True), strict=True):
        if letters:
            _paint_text_lines(
                painter, area, area.center().y() - line / 2, [letters], right=is_right
            )

    left, right, y = area.right() - bar.length, area.right(), area.bottom()
    bar_lines = [
        QLineF(left, y, right, y),
        QLineF(left, y, left, y - 5),
        QLineF(right, y, right, y - 5),
    ]
    for pen in (QPen(colours.HALO, 3), QPen(colours.TEXT, 1)):
        painter.setPen(pen)
        painter.drawLines(bar_lines)


def paint_badges(painter: QPainter, state: ViewState, warnings: list[str]) -> None:
    """Paint badges above the bottom left corner, clear of the lung apices."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    font = QFont(painter.font())
    font.setBold(True)
    painter.setFont(font)
    metrics = QFontMetricsF(font)
    width, height = state.size
    below = state.margin or 2 * _MARGIN + _CORNER_LINES * metrics.height()
    bottom = max(height - below, height / 2)
    for warning in warnings:
        words = metrics.elidedText(warning, Qt.TextElideMode.ElideRight, width - 4 * _MARGIN)
        badge = QRectF(0, 0, metrics.horizontalAdvance(words) + 2 * _MARGIN, metrics.height() + 6)
        badge.moveBottomLeft(QPointF(_MARGIN, bottom))
        painter.setPen(colours.WARNING)
        painter.setBrush(colours.HALO)
        painter.drawRoundedRect(badge, 4, 4)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, words)
        bottom = badge.top() - 4
    painter.restore()


@dataclass(frozen=True)
class HeatMap:
    """The model's map of where it sees some findings, ready to paint."""

    image: QImage
    findings: str
    """The findings in words, for the badge."""


def heat_map_image(evidence: EvidenceMap) -> QImage:
    """Return a map as a translucent image with one pixel for each cell."""
    image = QImage(len(evidence[0]), len(evidence), QImage.Format.Format_ARGB32)
    colour = QColor(colours.HEAT)
    for y, row in enumerate(evidence):
        for x, strength in enumerate(row):
            colour.setAlpha(int(min(strength, 1) * 255 * _MAX_HEAT_OPACITY) if strength > 0 else 0)
            image.setPixelColor(x, y, colour)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def paint_heat_map(painter: QPainter, state: ViewState, heat_map: QImage) -> None:
    """Stretch a heat map over the image."""
    t, (rows, columns) = state.transform, state.image.levels.shape
    placed = QTransform(t.xx, t.yx, t.xy, t.yy, t.dx, t.dy).mapRect(QRectF(0, 0, columns, rows))
    # Turning the few cells first leaves Qt a plain stretch, which is far quicker.
    xx, yx, xy, yy = ((factor > 0) - (factor < 0) for factor in (t.xx, t.yx, t.xy, t.yy))
    turn = QTransform(xx, yx, xy, yy, 0, 0)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(placed, heat_map.transformed(turn))
    painter.restore()


class AnnotationPainter:
    """Paints annotations and proposals. Their captions stay upright and of one size."""

    def __init__(self, tool: AnnotationTool, state: ViewState) -> None:
        self._tool = tool
        self._state = state

    def paint(self, painter: QPainter, view: View) -> None:
        annotations, header = self._tool.annotations, self._state.image.header
        selected = annotations.selected.uid if annotations.selected else ""
        captions: list[QRectF] = []
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for proposal in self._tool.proposals():
            each, colour = proposal.annotation, colours.MODEL_MARK
            self._paint_lines(painter, each, colour, dashed=True, thin=True)
            self._paint_handles(painter, each, colour)
            measurement = measure(each, header, view)
            lines = [(_proposal_caption(proposal, measurement), colour)]
            warnings = _caption_warnings(measurement, is_temporary=False)
            lines += [(line, colours.WARNING) for line in warnings]
            if self._is_in_sight(each):
                captions.append(self._paint_caption(painter, each, lines, captions))
        for each in self._tool.shown():
            is_new = each.uid not in annotations.by_uid
            is_active = is_new or each.uid == selected
            is_temporary = annotations.is_temporary(each)
            colour = colours.SELECTED_MARK if is_active else colours.MARK
            self._paint_lines(painter, each, colour, dashed=is_temporary)
            if is_active and not annotations.is_locked(each):
                self._paint_handles(painter, each, colour)
            measurement = measure(each, header, view)
            warnings = _caption_warnings(measurement, is_temporary=is_temporary and not is_new)
            lines = [(line, colour) for line in _caption(each, measurement)]
            lines += [(line, colours.WARNING) for line in warnings]
            if lines and self._is_in_sight(each):
                captions.append(self._paint_caption(painter, each, lines, captions))
        painter.restore()

    def caption_box(self, annotation: Annotation, size: QSizeF) -> QRectF:
        """Return a box beside the annotation, clear of what it points at and within the widget."""
        box, outline = QRectF(QPointF(), size), self._outline(annotation)
        bounds = outline.boundingRect()
        box.moveCenter(bounds.center())
        if annotation.kind is AnnotationKind.ARROW:
            box.moveCenter(outline.first())
        if annotation.kind is AnnotationKind.ARROW and outline.first().y() < outline.last().y():
            box.moveBottom(bounds.top() - _CAPTION_GAP)
        else:
            box.moveTop(bounds.bottom() + _CAPTION_GAP)
        width, height = self._state.size
        box.moveLeft(max(min(box.left(), width - box.width()), 0))
        box.moveTop(max(min(box.top(), height - box.height()), 0))
        return box

    def _outline(self, annotation: Annotation) -> QPolygonF:
        to_widget = self._state.transform.to_widget
        return QPolygonF([QPointF(*to_widget(point)) for point in handles(annotation)])

    def _is_in_sight(self, annotation: Annotation) -> bool:
        bounds = self._outline(annotation).boundingRect().adjusted(-1, -1, 1, 1)
        return bounds.intersects(QRectF(0, 0, *self._state.size))

    def _paint_lines(
        self,
        painter: QPainter,
        annotation: Annotation,
        colour: QColor,
        *,
        dashed: bool,
        thin: bool = False,
    ) -> None:
        to_widget = self._state.transform.to_widget
        lines = [
            [complex(*to_widget(point)) for point in stroke]
            for stroke in strokes(annotation, self._state.image.header)
        ]
        if len(lines[0]) == 2:
            lines += _line_ends(annotation.kind, *lines[0])
        polygons = [QPolygonF([QPointF(z.real, z.imag) for z in line]) for line in lines]
        # Qt strokes a pen of one screen pixel many times faster than a wider one, so the dark
        # edge and the line's weight are made of several such strokes.
        weight = round(self._state.pixel_ratio + (0 if thin else 0.5)) or 1
        solid = Qt.PenStyle.SolidLine
        style = Qt.PenStyle.DashLine if dashed else solid
        edges = [(QPen(colours.HALO, 0, style if thin else solid), shift) for shift in (-1, weight)]
        for pen, shift in edges + [(QPen(colour, 0, style), shift) for shift in range(weight)]:
            offset = (shift - (weight - 1) / 2) / self._state.pixel_ratio
            painter.setPen(pen)
            for polygon in polygons:
                painter.drawPolyline(polygon.translated(offset, 0))
                painter.drawPolyline(polygon.translated(0, offset))

    def _paint_handles(self, painter: QPainter, annotation: Annotation, colour: QColor) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)  # Hollow, so that the edge being measured shows.
        for pen in (QPen(colours.HALO, 3), QPen(colour, 1)):
            painter.setPen(pen)
            for point in self._outline(annotation).toList():
                painter.drawEllipse(point, 4, 4)

    def _paint_caption(
        self,
        painter: QPainter,
        annotation: Annotation,
        lines: list[tuple[str, QColor]],
        taken: list[QRectF],
    ) -> QRectF:
        metrics = QFontMetricsF(painter.font())
        widest = min(max(metrics.horizontalAdvance(line) for line, _ in lines) + 1, 280)
        box = self.caption_box(annotation, QSizeF(widest + 8, metrics.height() * len(lines) + 4))
        for other in sorted(taken, key=QRectF.top):
            if box.intersects(other):
                box.moveTop(other.bottom() + 1)
        painter.fillRect(box, colours.HALO)
        for index, (line, colour) in enumerate(lines):
            painter.setPen(colour)
            start = box.topLeft() + QPointF(4, 2 + index * metrics.height() + metrics.ascent())
            words = metrics.elidedText(line, Qt.TextElideMode.ElideRight, widest)
            painter.drawText(start.toPoint(), words)
        return box


def _present(*lines: str) -> list[str]:
    return [line for line in lines if line]


def _joined(*parts: str) -> str:
    return " · ".join(_present(*parts))


def _paint_text_lines(
    painter: QPainter, area: QRectF, top: float, lines: list[str], *, right: bool = False
) -> None:
    metrics = QFontMetricsF(painter.font())
    for index, line in enumerate(lines):
        words = metrics.elidedText(line, Qt.TextElideMode.ElideRight, area.width() - 2)
        x = area.right() - metrics.horizontalAdvance(words) if right else area.left()
        start = QPointF(round(x), round(top + index * metrics.height() + metrics.ascent()))
        # A shade behind the words keeps them legible over bone.
        row = QRectF(x - 3, start.y() - metrics.ascent(), 0, metrics.height())
        painter.fillRect(row.adjusted(0, 0, metrics.horizontalAdvance(words) + 6, 0), _SHADE)
        painter.setPen(colours.TEXT)
        painter.drawText(start, words)


def _caption(annotation: Annotation, measurement: Measurement | None) -> list[str]:
    lines = [annotation.label] if annotation.label else []
    if measurement is None:
        return lines
    if measurement.unit is Unit.RATIO:
        return [*lines, tr("CTR {}").format(measurement.figure)]
    if measurement.at_detector:
        return [*lines, tr("{} at detector").format(measurement.figure)]
    return [*lines, measurement.figure]


def _proposal_caption(proposal: Proposal, measurement: Measurement | None) -> str:
    """Return a proposal's caption. A region is too rough to be given a size."""
    if proposal.finding:
        words = tr("Model: {}?") if proposal.is_open else tr("Model: {}")
        return words.format(finding_label(proposal.finding))
    return tr("Model: CTR {}").format(measurement.figure if measurement else "?")


def _caption_warnings(measurement: Measurement | None, *, is_temporary: bool) -> list[str]:
    caveats = {
        RatioCaveat.AP: tr("AP view: the heart is magnified"),
        RatioCaveat.PROJECTION_UNKNOWN: tr("Valid only if this view is PA"),
        RatioCaveat.NOT_FRONTAL: tr("Not a frontal view"),
        RatioCaveat.HEART_WIDER_THAN_CHEST: tr("The heart is wider than the chest"),
    }
    warnings = [caveats[measurement.caveat]] if measurement and measurement.caveat else []
    return [*warnings, tr("Not saved")] if is_temporary else warnings


def _line_ends(kind: AnnotationKind, start: complex, end: complex) -> list[list[complex]]:
    """Return the strokes of an arrow's head, or of the ticks that close a measured line."""
    along = cmath.rect(1, cmath.phase(end - start))
    if kind is AnnotationKind.ARROW:
        one, other = (end - along * cmath.rect(_ARROW_BARB, turn) for turn in (0.45, -0.45))
        return [[one, end, other]]
    if kind is AnnotationKind.ANGLE:
        return []
    return [[at - along * _END_TICK * 1j, at + along * _END_TICK * 1j] for at in (start, end)]
