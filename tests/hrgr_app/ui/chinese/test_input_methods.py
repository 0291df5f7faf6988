"""Chinese typed as it always is: composed first, and then entered."""

import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractSpinBox, QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from hrgr_app.services.reading import open_case
from hrgr_app.ui.common.input_method import enable_fcitx
from hrgr_app.ui.common.reader import ReaderDialog
from hrgr_app.ui.editor.editor import qt_length
from hrgr_core.reports.provenance import SourcedText
from tests.support import viewer
from tests.support.curating import TemplatesDriver
from tests.support.input_method import compose, enter
from tests.support.report_desk import press, ticked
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
        and not (field.isReadOnly() or takes_only_numbers(field))
    ]


def takes_only_numbers(field):
    is_validated = isinstance(field, QLineEdit) and field.validator()
    return is_validated or isinstance(field.parent(), QAbstractSpinBox)


def text_of(field):
    return field.text() if isinstance(field, QLineEdit) else field.toPlainText()


@pytest.mark.parametrize("tour", TOURS[:-1])
def test_every_text_field_takes_chinese_and_no_key_acts_while_composing(desk, tour):
    tried = 0
    for name, widget in tour(desk):
        for field in text_fields(widget):
            where, before = (name, field.accessibleName()), text_of(field)
            field.setFocus()
            assert field.testAttribute(_INPUT_METHOD), where
            enter("𠮷祥")
            compose("jie'jie")
            press("Down", "Tab", "Escape")
            compose("结节")
            press("Return")
            assert (field.hasFocus(), field.isVisible()) == (True, True), where
            assert text_of(field).replace("𠮷祥结节", "") in (before, ""), where
            assert "𠮷祥结节" in text_of(field), where
            while text_of(field) != before:
                field.undo()
            tried += 1
    assert tried >= 7


def test_what_is_composed_is_kept_when_the_mouse_goes_to_a_button(desk, qtbot):
    desk.window.reader.ask()
    desk.wait(lambda: desk.window.findChild(ReaderDialog))
    dialog = desk.window.findChild(ReaderDialog)
    dialog.activateWindow()
    desk.wait(dialog.isActiveWindow)
    dialog.name.clear()
    dialog.name.setFocus()
    enter("张")
    compose("伟")
    dialog.focusNextChild()
    dialog.accept()
    desk.wait(lambda: desk.window.reader.user.name == "张伟")


def test_an_annotations_label(desk):
    viewer_panel = desk.reading.viewer.panel
    viewer.press(viewer_panel, "A")
    viewer.drag(viewer_panel.grid.viewports[0].canvas, (10, 10), (40, 40))
    enter("右上肺")
    compose("结节")
    press("Return", "Return")
    assert viewer_panel.grid.annotations.selected.label == "右上肺结节"


def test_an_addendum_is_signed_as_the_screen_shows_it(desk, workspace):
    desk.form.findings.replace(0, len(desk.findings), SourcedText.typed("右侧胸腔积液。"))
    desk.form.impression.setFocus()
    enter("右侧胸腔积液。")
    desk.sign()
    desk.wait_for_study(2)
    desk.session.open(1)
    desk.wait_for_study(1)
    press("Ctrl+Shift+A")
    enter("建议三个月后")
    compose("复查")
    desk.wait(lambda: desk.reading.signing.is_armed)
    press("Ctrl+Return")
    desk.wait(lambda: open_case(workspace, 1).addenda)
    assert open_case(workspace, 1).addenda[0].text == "建议三个月后复查"


def test_the_worklist_finds_names_and_words_inside_text(desk):
    worklist = desk.window.worklist
    desk.form.findings.setFocus()
    with desk.qtbot.waitSignal(desk.session.autosave.saved, timeout=PATIENCE_MS):
        enter("少量积液。")
    worklist.search.setFocus()
    listed = worklist.model
    for sought, found in {"欧阳": 1, "测试": 1, "阳测": 1, "王芳": 2, "积液": 1}.items():
        worklist.search.clear()
        enter(sought)
        desk.wait(lambda sought=sought: listed.query.search == sought)
        assert [listed.entry(row).study.id for row in range(listed.rowCount())] == [found]


def test_a_new_template_is_found_by_a_word_inside_it_and_completes_and_expands(desk):
    driver, wording = TemplatesDriver(desk), "右侧腋窝软组织内见金属异物影。"
    desk.window.commands["new_template"].trigger()
    dialog = driver.dialog()
    enter(wording)
    dialog.shortcut.setFocus()
    enter("腋异")
    dialog.save_button.click()
    desk.wait(lambda: any(template.wording == wording for template in driver.library))
    driver.settle()
    driver.templates.search.setFocus()
    enter("金属异物")
    desk.wait(lambda: [driver.library.get(each).wording for each in driver.listed] == [wording])

    desk.window.pages.show_reading()
    editor, before = desk.form.findings, desk.findings
    editor.setFocus()
    editor.select(qt_length(before), qt_length(before))
    enter("腋窝")
    press("Tab")
    assert desk.findings == before + wording
    enter("另见。")
    enter("腋异")
    press("Space")
    assert desk.findings == f"{before}{wording}另见。{wording}"


def test_a_clause_after_a_comma_is_completed(desk):
    editor, before = desk.form.findings, desk.findings
    editor.setFocus()
    press("Ctrl+End")
    enter("胸廓对称，")
    enter("气管居")
    press("Tab")
    assert desk.findings == f"{before}胸廓对称，气管居中。"


def test_a_digit_that_the_input_method_enters_fills_a_field_as_its_key_does(desk):
    editor = desk.form.findings
    editor.replace(0, len(desk.findings), SourcedText.typed("[左|右]肺野见[# mm]结节影。"))
    editor.setFocus()
    press("Ctrl+Home", "Tab")
    for digit in "２１2":
        enter(digit, spelling="")
    assert desk.findings == "右肺野见12 mm结节影。"


def test_the_checklist_finds_a_finding_by_a_word_inside_its_name(desk):
    checklist = desk.panel.checklist
    press("Ctrl+L")
    for word, finding in (("积液", "effusion"), ("结节", "nodule")):
        desk.wait(lambda: checklist.testAttribute(_INPUT_METHOD))
        enter(word)
        assert checklist.current().key == finding
    press("Space")
    desk.wait(lambda: "nodule" in ticked(desk))


@pytest.mark.parametrize(("asked", "used"), [("fcitx", "ibus"), ("fcitx5", "ibus"), ("xim", "xim")])
def test_fcitx_is_reached_through_the_plugin_that_pyside_has(monkeypatch, asked, used):
    monkeypatch.setenv("QT_IM_MODULE", asked)
    monkeypatch.setenv("IBUS_USE_PORTAL", "")
    enable_fcitx()
    assert (os.environ["QT_IM_MODULE"], bool(os.environ["IBUS_USE_PORTAL"])) == (
        used,
        asked != used,
    )
