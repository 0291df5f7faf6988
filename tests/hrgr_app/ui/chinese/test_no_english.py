"""The real widgets, in Chinese."""

import errno
import os
import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QLineEdit

from hrgr_app.services.failures import describe_failure
from tests.support.chinese_window import english_in
from tests.support.tour import TOURS


@pytest.mark.parametrize("tour", TOURS)
def test_no_page_or_dialog_shows_english(gui, tour):
    assert {name: found for name, widget in tour(gui) if (found := english_in(widget))} == {}


def test_english_is_noticed(chinese):
    label = QLabel("签发（Ctrl+回车），或运行 `hrgr check`")
    assert english_in(label) == set()
    label.setToolTip("<p>签发 report</p>")
    assert english_in(label) == {"签发 report"}


def test_qts_own_buttons_and_menus_are_chinese(chinese):
    choices, field = QDialogButtonBox.StandardButton, QLineEdit()
    buttons = QDialogButtonBox(choices.Save | choices.Cancel | choices.Ok | choices.Close)
    assert english_in(buttons) | english_in(field.createStandardContextMenu()) == set()
    assert buttons.button(choices.Cancel).text().startswith("取消")


def test_no_two_entries_of_a_menu_share_a_mnemonic(gui):
    menus = gui.window.commands.menus.values()
    titles = [[command.title for command in menu.commands] for menu in menus]
    for group in ([menu.title for menu in menus], *titles):
        keys = Counter(QKeySequence.mnemonic(title).toString() for title in group)
        assert [key for key, count in keys.items() if key and count > 1] == [], group


def test_a_file_that_is_left_out_is_explained_in_chinese(gui, tmp_path):
    (empty := tmp_path / "空.dcm").touch()
    gui.window.importer.start([empty])
    gui.wait(gui.notices)
    assert f"{empty}：文件为空" in gui.notices()


def test_the_systems_own_errors_are_chinese(chinese):
    full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "报告")
    assert describe_failure(full) == "报告：磁盘空间不足；请释放一些磁盘空间后重试。"


def test_a_child_process_speaks_as_the_window_does_without_qt(chinese):
    code = (
        "import sys; from hrgr_core.translation import tr; "
        "print(ascii(tr('The study has no image.')), 'PySide6' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert said.split() == [ascii("本检查没有图像。"), "False"]
