"""The words that stand over an image."""

from datetime import date

from PySide6.QtCore import QObject

from hrgr_app.ui.viewer.scale import ScaleBar
from hrgr_app.ui.viewer.viewport import Viewport
from hrgr_core.imaging.radiograph import Caveat
from hrgr_core.imaging.views import ImageKind
from hrgr_core.translation import tr


class CornerText(QObject):
    def __init__(self, viewport: Viewport, parent: QObject) -> None:
        super().__init__(parent)
        self._viewport = viewport
        self._header = viewport.image.header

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
        viewport = self._viewport
        window = viewport.window
        digits = 0 if window.width >= 20 else 2
        width, level = (f"{value:.{digits}f}" for value in (window.width, window.center))
        return _present(
            tr("Lossy compression") if self._header.lossy else "",
            tr("Zoom {}%").format(round(100 * viewport.zoom)),
            _joined(tr("W {}  L {}").format(width, level), window.name),
        )

    def scale(self, bar: ScaleBar) -> str:
        spacing = self._header.pixel_spacing
        if spacing is None:
            return tr("{} px").format(f"{bar.amount:g}")
        words = tr("{} mm at detector") if spacing.at_detector else tr("{} mm")
        return words.format(f"{bar.amount:g}")

    def warnings(self) -> list[str]:
        """What could mislead a reader who did not know it. These are never hidden."""
        viewport, image = self._viewport, self._viewport.image
        caveats = {
            Caveat.WINDOW_MISSES: tr("File's window unusable"),
            Caveat.BROKEN_VOI_LUT: tr("The file's contrast curve is faulty and is not used"),
            Caveat.OVERLAY: tr("The file's overlay is not shown"),
            Caveat.COLOUR: tr("Colour is shown as grey"),
        }
        is_raw = image.header.kind is ImageKind.FOR_PROCESSING
        turned = tr("Rotated {}°").format(viewport.rotation)
        frames = tr("Only frame {} of {} is shown").format(image.frame + 1, image.header.frames)
        return _present(
            tr("FLIPPED") if viewport.is_flipped else "",
            turned if viewport.rotation and not viewport.is_flipped else "",
            tr("Mirrored by header") if viewport.upright.mirrored else "",
            self._turn(),
            tr("Raw image: not for reading") if is_raw else "",
            tr("Inverted") if viewport.inverted else "",
            frames if image.header.frames > 1 else "",
            *(caveats[caveat] for caveat in image.caveats),
        )

    def states(self, earlier: date | None, heat_of: str, *, hides: bool) -> list[str]:
        """More that is never hidden. `hides` is for an image whose annotations are out of sight."""
        return _present(
            tr("EARLIER {}").format(earlier.isoformat()) if earlier else "",
            tr("The model's map: {}").format(heat_of) if heat_of else "",
            tr("Annotations hidden") if hides else "",
        )

    def _turn(self) -> str:
        upright = self._viewport.upright
        if upright != self._header.upright():
            return tr("Turned by model")
        return tr("Turned by header") if upright.quarter_turns else ""

    def _age(self) -> str:
        years = self._header.age_years
        if years is None:
            return ""
        if years < 2:
            return tr("{} mo").format(int(years * 12 + 1e-6))
        return tr("{} y").format(int(years))


def _present(*lines: str) -> list[str]:
    return [line for line in lines if line]


def _joined(*parts: str) -> str:
    return " · ".join(_present(*parts))
