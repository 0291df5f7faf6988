"""Which way the patient lies on the screen. No Qt."""

from hrgr_app.ui.viewer.viewport import Viewport

_OPPOSITE = str.maketrans("LRAPHF", "RLPAFH")


def side_letters(viewport: Viewport) -> tuple[str, str]:
    """DICOM's letters for the patient's sides at the left and right edges, if the file has them."""
    orientation, t = viewport.image.header.patient_orientation, viewport.transform
    if orientation is None:
        return "", ""
    letters, factor = (orientation[0], t.xx) if t.xx else (orientation[1], t.xy)
    opposite = letters.translate(_OPPOSITE)
    return (opposite, letters) if factor > 0 else (letters, opposite)
