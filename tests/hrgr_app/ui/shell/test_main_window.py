import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from hrgr_app.services.reading import open_case
from hrgr_app.ui.common.reader import ReaderDialog
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.imaging.views import View
from tests.support.images import cut_short, phantom, write_dicom

# Newer versions of Qt prefer a constructor that the oldest supported one lacks.
pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0))
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(5, 5), *how))


def answer_who_is_reading(desk, name):
    desk.wait(lambda: any(d.isVisible() for d in desk.window.findChildren(ReaderDialog)))
    dialog = next(d for d in desk.window.findChildren(ReaderDialog) if d.isVisible())
    dialog.name.setText(name)
    desk.qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    desk.wait(lambda: desk.window.reader.user and desk.window.reader.user.name == name)
    desk.activate()


def test_an_empty_workspace_offers_the_sample(open_desk):
    desk = open_desk()
    desk.wait(desk.window.empty_state.sample_button.isVisible)
    assert "not a certified medical device" in desk.window.status.caution.text()
    desk.window.empty_state.sample_button.click()
    desk.wait_for_draft()
    assert "RG1" in desk.reading.banner.name.text()
    assert desk.reading.isVisible()


def test_a_name_is_asked_for_once_and_a_shared_account_can_switch(add_study, open_desk, workspace):
    add_study(1)
    first = open_desk(reader=None)
    answer_who_is_reading(first, "Reader One")
    first.close()

    desk = open_desk(reader=None)
    desk.wait_for_draft()
    assert desk.window.top_bar.reader_button.text() == "Reader One"
    assert desk.window.findChild(ReaderDialog) is None
    desk.window.top_bar.reader_button.click()
    answer_who_is_reading(desk, "Reader Two")
    desk.sign()
    assert open_case(workspace, 1).signature.signer == "Reader Two"


def test_the_reader_is_known_by_the_time_the_first_study_opens(add_study, open_desk, monkeypatch):
    add_study(1)
    readers, start = [], MainWindow.start

    def start_watched(window, paths):
        window.reading.session.opened.connect(lambda: readers.append(window.reader.user))
        start(window, paths)

    monkeypatch.setattr(MainWindow, "start", start_watched)
    open_desk().wait_for_study(1)
    assert [reader and reader.name for reader in readers] == ["Reader One"]


def test_dropped_files_are_imported_and_an_unreadable_one_is_named(open_desk, tmp_path):
    desk = open_desk()
    good = write_dicom(tmp_path / "good.dcm", StudyInstanceUID="1.2")
    drop(desk.window, cut_short(write_dicom(tmp_path / "cut.dcm", StudyInstanceUID="1.2")), good)
    desk.wait_for_draft()
    assert f"Left out {tmp_path / 'cut.dcm'}: " in desk.notices()
    assert "A view is missing: cut.dcm" in desk.notices()


def test_dropped_pictures_are_one_study_only_if_the_user_says_so(open_desk, tmp_path):
    desk = open_desk()
    files = [tmp_path / "1.png", tmp_path / "2.png"]
    for seed, file in enumerate(files):
        Image.fromarray(phantom(seed=seed)).save(file)
    drop(desk.window, *files)
    box = desk.window.findChild(QMessageBox)
    next(button for button in box.buttons() if button.text() == "One study").click()
    desk.wait_for_draft()
    assert len(desk.session.case.images) == 2


def test_an_import_does_not_swap_the_patient_under_someone_typing(desk, qtbot, tmp_path):
    with qtbot.waitSignal(desk.window.importer.finished):
        drop(desk.window, write_dicom(tmp_path / "new.dcm"))
        desk.type(" Mine.")
    desk.wait(lambda: desk.window.worklist.model.rowCount() == 3)
    assert desk.session.case.study.id == 1


def test_a_conflict_is_shown_and_names_stay_text(add_study, open_desk):
    add_study(1, PatientName="<b>Bold</b>")
    add_study(2, PatientID="P1", PatientName="<i>Roe</i>")
    desk = open_desk()
    desk.wait_for_draft()
    assert "also in use for <i>Roe</i>" in desk.notices()
    marked_up = [label for label in desk.window.findChildren(QLabel) if "<" in label.text()]
    assert {label.textFormat() for label in marked_up} == {Qt.TextFormat.PlainText}
    assert "&lt;b&gt;" in desk.reading.banner.name.toolTip()


def test_a_corrected_view_is_stored(desk, workspace):
    desk.reading.viewer.view_corrected.emit(desk.session.case.images[0].id, View.LATERAL)
    desk.wait_for_database()
    assert open_case(workspace, 1).images[0].instance.view is View.LATERAL


def test_a_copy_that_was_changed_on_disk_is_not_shown(add_study, open_desk, workspace, monkeypatch):
    add_study(1)
    add_study(2)
    write_dicom(workspace.image_file(open_case(workspace, 2).images[0]), phantom(seed=9))
    desk = open_desk()
    desk.wait_for_draft()
    shown = []
    monkeypatch.setattr(desk.reading.viewer, "show_views", shown.extend)
    desk.session.open(2)
    desk.wait(lambda: any(view.problem for view in shown))
    assert shown[-1].radiograph is None
    assert "has changed" in shown[-1].problem


def test_long_details_do_not_widen_the_window(add_study, open_desk):
    long = "Abcdefgh" * 8
    add_study(1, PatientName=long, PatientID=long, StudyDescription=long, AccessionNumber=long[:16])
    desk = open_desk()
    desk.wait_for_draft()
    assert desk.window.minimumSizeHint().width() <= 1366


def test_the_banner_tells_when_the_next_patient_has_the_same_name(add_study, open_desk):
    add_study(1, PatientName="Roe^Ann")
    add_study(2, PatientName="ROE^ANN")
    add_study(3, PatientName="ROE^ANN", PatientID="P2")
    desk, told = open_desk(), []
    for study_id in (1, 2, 3):
        desk.session.open(study_id)
        desk.wait_for_study(study_id)
        told.append(desk.reading.banner.namesake.isVisible())
    assert told == [False, True, False]
