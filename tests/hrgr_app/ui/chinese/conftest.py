import pytest
import shiboken6

from hrgr_app.ui.composition import CompositionGuard
from tests.support.chinese_window import speaking_chinese
from tests.support.tour import admit_patients


@pytest.fixture
def chinese(qapp, theme):
    """The application as a Chinese system starts it."""
    guard = CompositionGuard(qapp)
    with speaking_chinese():
        yield
    shiboken6.delete(guard)


@pytest.fixture
def desk(chinese, workspace, add_study, open_desk):
    admit_patients(workspace, add_study)
    opened = open_desk(reader="李医生")
    opened.wait_for_draft()
    return opened
