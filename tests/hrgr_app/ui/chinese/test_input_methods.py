"""Chinese typed as it always is: composed first, and then entered."""

import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QKeySequenceEdit,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from hrgr_app.services.reading import open_case
from hrgr_app.ui.common.input_method import enable_fcitx
from hrgr_app.ui.common.reader import ReaderDialog
from hrgr_app.ui.editor.editor import qt_length
from hrgr_core.reports.provenance import SourcedText
from tests.support import viewer
from tests.support.accounts import reader_named
from tests.support.curating import TemplatesDriver
from tests.support.input_method import compose, enter
from tests.support.report_driver import press, ticked
from tests.support.tour import TOURS
from tests.support.window import PATIENCE_MS

_INPUT_METHOD = Qt.WidgetAttribute.WA_InputMethodEnabled


def text_fields(widget):
    return [
        field
        for field in widget.findChildren(QWidget)
        if isinstance(field, QLineEdit | QTextEdit | QPlainTextEdit)
        and field.isVisible()
        and field.isEnabled()
        and not (field.isReadOnly() or takes_no_prose(field))
    ]


def takes_no_prose(field):
    is_validated = isinstance(field, QLineEdit) and field.validator()
    return is_validated or isinstance(field.parent(), QAbstractSpinBox | QKeySequenceEdit)


def text_of(field):
    return field.text() if isinstance(field, QLineEdit) else field.toPlainText()


@pytest.mark.parametrize("tour", TOURS[:-2])
def test_every_text_field_takes_chinese_and_no_key_acts_while_composing(gui, tour):
    tried = 0
    for name, widget in tour(gui):
        for field in text_fields(widget):
            where, before = (name, field.accessibleName()), text_of(field)
            field.setFocus()
            assert field.testAttribute(_INPUT_METHOD), where
            enter("𠮷祥")
            compose("jie'jie")
            press("Down", "Tab", "Escape")
            assert field.hasFocus(), where
            compose("结节")
            press("Return")
            assert (field.hasFocus(), field.isVisible()) == (True, True), where
            assert text_of(field).replace("𠮷祥结节", "") in (before, ""), where
            assert "𠮷祥结节" in text_of(field), where
            while text_of(field) != before:
                field.undo()
            tried += 1
    assert tried >= 7


def test_what_is_composed_is_kept_when_the_mouse_goes_to_a_button(gui, workspace):
    reader_named(workspace, "张伟")
    gui.window.reader.ask()
    gui.wait(lambda: gui.window.findChild(ReaderDialog))
    dialog = gui.window.findChild(ReaderDialog)
    dialog.activateWindow()
    gui.wait(dialog.isActiveWindow)
    dialog.name.clear()
    dialog.name.setFocus()
    enter("张")
    compose("伟")
    dialog.focusNextChild()
    dialog.accept()
    gui.wait(lambda: gui.window.reader.user.name == "张伟")


def test_an_annotations_label(gui):
    viewer_panel = gui.reading.viewer.panel
    viewer.press(viewer_panel, "A")
    viewer.drag(viewer_panel.grid.viewports[0].canvas, (10, 10), (40, 40))
    enter("右上肺")
    compose("结节")
    press("Return", "Return")
    assert viewer_panel.grid.annotations.selected.label == "右上肺结节"


def test_an_addendum_is_signed_as_the_screen_shows_it(gui, workspace):
    gui.form.findings.replace(0, len(gui.findings), SourcedText.typed("右侧胸腔积液。"))
    gui.form.impression.setFocus()
    enter("右侧胸腔积液。")
    gui.sign()
    gui.wait_for_study(2)
    gui.session.open(1)
    gui.wait_for_study(1)
    press("Ctrl+Shift+A")
    enter("建议三个月后")
    compose("复查")
    gui.wait(lambda: gui.reading.signing.is_armed)
    press("Ctrl+Return")
    gui.wait(lambda: open_case(workspace, 1).addenda)
    assert open_case(workspace, 1).addenda[0].text == "建议三个月后复查"


def test_the_worklist_finds_names_and_words_inside_text(gui):
    worklist = gui.window.worklist
    gui.form.findings.setFocus()
    with gui.qtbot.waitSignal(gui.session.autosave.saved, timeout=PATIENCE_MS):
        enter("少量积液。")
    worklist.search.setFocus()
    listed = worklist.model
    for sought, found in {"欧阳": 1, "测试": 1, "阳测": 1, "王芳": 2, "积液": 1}.items():
        worklist.search.clear()
        enter(sought)
        gui.wait(lambda sought=sought: listed.query.search == sought)
        assert [listed.entry(row).study.id for row in range(listed.rowCount())] == [found]


def test_a_new_template_is_found_by_a_word_inside_it_and_completes_and_expands(gui):
    driver, wording = TemplatesDriver(gui), "右侧腋窝软组织内见金属异物影。"
    gui.window.commands["new_template"].trigger()
    dialog = driver.dialog()
    enter(wording)
    dialog.shortcut.setFocus()
    enter("腋异")
    dialog.save_button.click()
    gui.wait(lambda: any(template.wording == wording for template in driver.library))
    driver.settle()
    driver.templates.search.setFocus()
    enter("金属异物")
    gui.wait(lambda: [driver.library.get(each).wording for each in driver.listed] == [wording])

    gui.window.pages.show_reading()
    editor, before = gui.form.findings, gui.findings
    editor.setFocus()
    editor.select(qt_length(before), qt_length(before))
    enter("腋窝")
    press("Tab")
    assert gui.findings == before + wording
    enter("另见。")
    enter("腋异")
    press("Space")
    assert gui.findings == f"{before}{wording}另见。{wording}"


def test_a_clause_after_a_comma_is_completed(gui):
    editor, before = gui.form.findings, gui.findings
    editor.setFocus()
    press("Ctrl+End")
    enter("胸廓对称，")
    enter("气管居")
    press("Tab")
    assert gui.findings == f"{before}胸廓对称，气管居中。"


def test_a_digit_that_the_input_method_enters_fills_a_field_as_its_key_does(gui):
    editor = gui.form.findings
    editor.replace(0, len(gui.findings), SourcedText.typed("[左|右]肺野见[# mm]结节影。"))
    editor.setFocus()
    press("Ctrl+Home", "Tab")
    for digit in "２１2":
        enter(digit, spelling="")
    assert gui.findings == "右肺野见12 mm结节影。"


def test_the_checklist_finds_a_finding_by_a_word_inside_its_name(gui):
    checklist = gui.panel.checklist
    press("Ctrl+L")
    for word, finding in (("积液", "effusion"), ("结节", "nodule")):
        gui.wait(lambda: checklist.testAttribute(_INPUT_METHOD))
        enter(word)
        assert checklist.current().key == finding
    press("Space")
    gui.wait(lambda: "nodule" in ticked(gui))


@pytest.mark.parametrize(("asked", "used"), [("fcitx", "ibus"), ("fcitx5", "ibus"), ("xim", "xim")])
def test_fcitx_is_reached_through_the_plugin_that_pyside_has(monkeypatch, asked, used):
    monkeypatch.setenv("QT_IM_MODULE", asked)
    monkeypatch.setenv("IBUS_USE_PORTAL", "")
    enable_fcitx()
    assert (os.environ["QT_IM_MODULE"], bool(os.environ["IBUS_USE_PORTAL"])) == (
        used,
        asked != used,
    )
