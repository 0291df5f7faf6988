import pytest
import shiboken6

from hrgr_app.ui.common.input_method import CompositionGuard
from hrgr_core.reports.provenance import SourcedText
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
def gui(chinese, workspace, add_study, open_gui, monkeypatch):
    """A Chinese window. Its draft is edited, so the scripted model never redoes it."""
    monkeypatch.setenv("HRGR_STATION", "一号诊断台")
    monkeypatch.setenv("LOGNAME", "放射科")  # The audit trail shows the account.
    admit_patients(workspace, add_study)
    opened = open_gui(reader="李医生")
    opened.wait_for_draft()
    end = len(opened.findings)
    opened.form.findings.replace(end, end, SourcedText.typed("心影大小正常。"))
    return opened
