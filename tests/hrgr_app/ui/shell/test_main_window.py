import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from hrgr_app.services.reading import open_case
from hrgr_app.ui.common.reader import ReaderDialog
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.imaging.views import View
from tests.support.accounts import reader_named
from tests.support.images import cut_short, phantom, write_dicom

# Newer versions of Qt prefer a constructor that the oldest supported one lacks.
pytestmark = pytest.mark.filterwarnings("ignore:.*QDragEnterEvent:DeprecationWarning")


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0))
    QApplication.sendEvent(window, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(5, 5), *how))


def give_name(gui, name):
    gui.wait(lambda: any(d.isVisible() for d in gui.window.findChildren(ReaderDialog)))
    dialog = next(d for d in gui.window.findChildren(ReaderDialog) if d.isVisible())
    dialog.name.setText(name)
    gui.qtbot.keyClick(dialog.name, Qt.Key.Key_Return)


def answer_who_is_reading(gui, name):
    give_name(gui, name)
    gui.wait(lambda: gui.window.reader.user and gui.window.reader.user.name == name)
    gui.activate()


def test_an_empty_workspace_offers_the_sample(open_gui):
    gui = open_gui()
    gui.wait(gui.window.empty_state.sample_button.isVisible)
    assert "not a certified medical device" in gui.window.status.caution.text()
    gui.window.empty_state.sample_button.click()
    gui.wait_for_draft()
    assert "RG1" in gui.reading.banner.name.text()
    assert gui.reading.isVisible()


def test_a_name_is_asked_for_once_and_a_shared_account_can_switch(add_study, open_gui, workspace):
    add_study(1)
    first = open_gui(reader=None)
    answer_who_is_reading(first, "Reader One")
    first.close()

    gui = open_gui(reader=None)
    gui.wait_for_draft()
    assert gui.window.top_bar.reader_button.text() == "Reader One"
    assert gui.window.findChild(ReaderDialog) is None
    gui.window.top_bar.reader_button.click()
    give_name(gui, "Reader Two")
    asked = lambda: gui.window.findChildren(ReaderDialog)  # noqa: E731
    gui.wait(lambda: any("second name needs passwords" in d.problem.text() for d in asked()))
    assert gui.window.reader.user.name == "Reader One"

    reader_named(workspace, "Reader Two")  # As a release before accounts would have added them.
    answer_who_is_reading(gui, "Reader Two")
    gui.sign()
    assert open_case(workspace, 1).signature.signer == "Reader Two"


def test_the_reader_is_known_by_the_time_the_first_study_opens(add_study, open_gui, monkeypatch):
    add_study(1)
    readers, start = [], MainWindow.start

    def start_watched(window, paths):
        window.reading.session.opened.connect(lambda: readers.append(window.reader.user))
        start(window, paths)

    monkeypatch.setattr(MainWindow, "start", start_watched)
    open_gui().wait_for_study(1)
    assert [reader and reader.name for reader in readers] == ["Reader One"]


def test_dropped_files_are_imported_and_an_unreadable_one_is_named(open_gui, tmp_path):
    gui = open_gui()
    good = write_dicom(tmp_path / "good.dcm", StudyInstanceUID="1.2")
    drop(gui.window, cut_short(write_dicom(tmp_path / "cut.dcm", StudyInstanceUID="1.2")), good)
    gui.wait_for_draft()
    assert f"Left out {tmp_path / 'cut.dcm'}: " in gui.notices()
    assert "A view is missing: cut.dcm" in gui.notices()


def test_dropped_pictures_are_one_study_only_if_the_user_says_so(open_gui, tmp_path):
    gui = open_gui()
    files = [tmp_path / "1.png", tmp_path / "2.png"]
    for seed, file in enumerate(files):
        Image.fromarray(phantom(seed=seed)).save(file)
    drop(gui.window, *files)
    box = gui.window.findChild(QMessageBox)
    next(button for button in box.buttons() if button.text() == "One study").click()
    gui.wait_for_draft()
    assert len(gui.session.case.images) == 2


def test_an_import_does_not_swap_the_patient_under_someone_typing(gui, qtbot, tmp_path):
    with qtbot.waitSignal(gui.window.importer.finished):
        drop(gui.window, write_dicom(tmp_path / "new.dcm"))
        gui.type(" Mine.")
    gui.wait(lambda: gui.window.worklist.model.rowCount() == 3)
    assert gui.session.case.study.id == 1


def test_a_conflict_is_shown_and_names_stay_text(add_study, open_gui):
    add_study(1, PatientName="<b>Bold</b>")
    add_study(2, PatientID="P1", PatientName="<i>Roe</i>")
    gui = open_gui()
    gui.wait_for_draft()
    assert "also in use for <i>Roe</i>" in gui.notices()
    marked_up = [label for label in gui.window.findChildren(QLabel) if "<" in label.text()]
    assert {label.textFormat() for label in marked_up} == {Qt.TextFormat.PlainText}
    assert "&lt;b&gt;" in gui.reading.banner.name.toolTip()


def test_a_corrected_view_is_stored(gui, workspace):
    gui.reading.viewer.view_corrected.emit(gui.session.case.images[0].id, View.LATERAL)
    gui.wait_for_database()
    assert open_case(workspace, 1).images[0].instance.view is View.LATERAL


def test_a_copy_that_was_changed_on_disk_is_not_shown(add_study, open_gui, workspace, monkeypatch):
    add_study(1)
    add_study(2)
    write_dicom(workspace.image_file(open_case(workspace, 2).images[0]), phantom(seed=9))
    gui = open_gui()
    gui.wait_for_draft()
    shown = []
    monkeypatch.setattr(gui.reading.viewer, "show_views", shown.extend)
    gui.session.open(2)
    gui.wait(lambda: any(view.problem for view in shown))
    assert shown[-1].radiograph is None
    assert "has changed" in shown[-1].problem


def test_long_details_do_not_widen_the_window(add_study, open_gui):
    long = "Abcdefgh" * 8
    add_study(1, PatientName=long, PatientID=long, StudyDescription=long, AccessionNumber=long[:16])
    gui = open_gui()
    gui.wait_for_draft()
    assert gui.window.minimumSizeHint().width() <= 1366


def test_the_banner_tells_when_the_next_patient_has_the_same_name(add_study, open_gui):
    add_study(1, PatientName="Roe^Ann")
    add_study(2, PatientName="ROE^ANN")
    add_study(3, PatientName="ROE^ANN", PatientID="P2")
    gui, told = open_gui(), []
    for study_id in (1, 2, 3):
        gui.session.open(study_id)
        gui.wait_for_study(study_id)
        told.append(gui.reading.banner.namesake.isVisible())
    assert told == [False, True, False]
