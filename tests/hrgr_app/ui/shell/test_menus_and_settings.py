from collections import defaultdict

from pydicom.dataelem import DataElement
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from hrgr_app.services.settings import READ_FIRST
from hrgr_app.ui.settings import SettingsDialog
from hrgr_app.ui.shell.help import ShortcutsDialog
from hrgr_db.worklist import StatusFilter

CONTROL = Qt.KeyboardModifier.ControlModifier


def test_no_key_has_two_commands_on_one_page(gui):
    """Qt runs neither of two commands that share a key."""
    window = gui.window
    menus = window.commands.menus.values()
    ids = [command.id for menu in menus for command in menu.commands]
    assert len(ids) == len(set(ids))
    for page in (window.pages.reading_page, window.pages.templates_page, window.training):
        owners = defaultdict(list)
        for command in (c for menu in menus if menu.page in (None, page) for c in menu.commands):
            for key in command.keys:
                owners[QKeySequence(key).toString()].append(command.id)
        assert {key: ids for key, ids in owners.items() if len(ids) > 1} == {}


def test_the_help_sheet_lists_every_parts_keys_and_can_be_searched(gui):
    gui.press(Qt.Key.Key_F1)
    sheet = gui.window.findChild(ShortcutsDialog)
    for expected in ("Sign and open the next", "Rotate right", "Next unread", "In a field"):
        assert expected in sheet.sheet.toPlainText()
    sheet.search.setText("rotate")
    assert "Next unread" not in sheet.sheet.toPlainText()


def test_the_reports_keys_are_dead_on_the_templates_page(gui):
    window = gui.window
    gui.type(" Mine.")
    gui.press(Qt.Key.Key_4, CONTROL)
    assert (window.pages.templates_page.view.isVisible(), gui.reading.isVisible()) == (True, False)
    assert not any(window.commands[name].isEnabled() for name in ("sign", "next", "park"))
    gui.press(Qt.Key.Key_0, CONTROL)
    assert (gui.form.findings.hasFocus(), gui.findings.endswith(" Mine.")) == (True, True)

    panes = []
    for _ in range(3):
        gui.press(Qt.Key.Key_F6)
        panes.append(window.focusWidget())
    assert panes == [window.worklist.table, gui.reading.viewer.panel, gui.form.findings]

    window.pages.show_templates()
    window.pages.templates_page.view.study_chosen.emit(2)
    gui.wait_for_study(2)
    assert gui.reading.isVisible()


def test_settings_filters_and_dividers_outlast_a_restart(add_study, open_gui):
    add_study(1, PatientName=DataElement("PatientName", "PN", "测试^甲".encode("gbk")))
    first = open_gui()
    first.wait_for_draft()
    first.window.commands["settings"].trigger()
    dialog = first.window.findChild(SettingsDialog)
    dialog.read_first.setChecked(True)
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("gb18030"))
    dialog.accept()
    first.wait(lambda: first.reading.banner.name.text() == "测试甲")
    first.wait(lambda: first.reading.images.radiographs[1].header.patient_name == "测试甲")
    status = first.window.worklist.filters.status
    status.setCurrentIndex(status.findData(StatusFilter.UNREAD.value))
    status.activated.emit(status.currentIndex())
    first.window.worklist.search.setText("测试")
    first.window.pages.reading_page.moveSplitter(300, 1)
    first.close()

    gui = open_gui()
    gui.wait_for_draft()
    worklist = gui.window.worklist
    assert (gui.window.jobs.settings.get(READ_FIRST), gui.findings) == (True, "")
    assert (worklist.filters.status.currentText(), worklist.search.text()) == ("Unread", "")
    assert worklist.width() == 300
    gui.window.commands["reset_layout"].trigger()
    assert worklist.width() < 300
