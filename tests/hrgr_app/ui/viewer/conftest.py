import pytest

from hrgr_app.ui.viewer.canvas import ShownView
from hrgr_app.ui.viewer.study_viewer import StudyViewer
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.views import View
from tests.support.images import phantom, write_dicom


@pytest.fixture
def shown(tmp_path):
    def build(image_id, view=View.FRONTAL, *, pixels=None, is_guess=False, **attributes):
        pixels = phantom(seed=image_id) if pixels is None else pixels
        image = read_image(write_dicom(tmp_path / "view.dcm", pixels, **attributes))
        return ShownView(image_id, image, view=view, is_guess=is_guess)

    return build


@pytest.fixture
def viewer(qtbot):
    viewer = StudyViewer()
    qtbot.addWidget(viewer)
    viewer.resize(800, 500)
    with qtbot.waitExposed(viewer):
        viewer.show()
    return viewer
