import os
import subprocess
import sys

import pytest
from PySide6.QtGui import QTextLayout
from PySide6.QtWidgets import QApplication

from hrgr_app.services.interface_language import (
    choose_interface_language,
    chosen_interface_language,
)
from hrgr_app.services.settings import REPORT_LANGUAGE
from hrgr_app.ui.common import language
from hrgr_app.ui.common.language import first_supported_language, wanted_language
from hrgr_app.ui.settings import SettingsDialog
from hrgr_app.ui.shell import startup_notices
from hrgr_core.translation import LANGUAGE_VARIABLE

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it sets up fontconfig and LANG")
_START = """
from hrgr_app.ui.shell.application import create_application
from hrgr_app.ui.common.study_text import status_text
from hrgr_db.records import Status
application = create_application(print)
print(ascii(status_text(Status.SIGNED)))
"""


def first_word_at_start(**variables):
    environment = (
        os.environ | {"LC_ALL": "zh_CN.UTF-8", "LANGUAGE": "", LANGUAGE_VARIABLE: ""} | variables
    )
    return subprocess.check_output([sys.executable, "-c", _START], env=environment, text=True)


def settings_dialog(gui):
    gui.window.commands["settings"].trigger()
    return gui.window.findChildren(SettingsDialog)[-1]


@pytest.mark.parametrize(
    ("preferred", "code"),
    [
        (["zh-Hans-CN", "en-US"], "zh_CN"),
        (["zh_SG"], "zh_CN"),
        (["en-GB", "zh-CN"], "en"),
        (["ug-CN", "zh-CN"], "zh_CN"),
        (["zh-TW"], "en"),
        (["C", "nonsense"], "en"),
    ],
)
def test_the_first_of_the_systems_languages_that_is_known(preferred, code):
    assert first_supported_language(preferred) == code


def test_the_setting_comes_before_the_environment(monkeypatch):
    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh")
    assert wanted_language() == "zh_CN"
    choose_interface_language("en")
    assert wanted_language() == "en"
    choose_interface_language("")
    assert wanted_language() == "zh_CN"


def test_both_languages_are_set_in_the_settings(gui):
    dialog = settings_dialog(gui)
    dialog.language.setCurrentText("English")
    dialog.report_language.setCurrentText("英文")
    dialog.accept()
    assert (chosen_interface_language(), gui.window.jobs.settings.get(REPORT_LANGUAGE)) == (
        "en",
        "en",
    )


@on_linux
def test_a_choice_that_cannot_be_stored_says_so(gui, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "file"))
    dialog = settings_dialog(gui)
    dialog.language.setCurrentText("English")
    dialog.accept()
    assert dialog.isVisible()
    assert "这不是文件夹" in dialog.notices.notices()[0].text


@on_linux
def test_a_chinese_system_gets_chinese_unless_no_font_can_draw_it(tmp_path):
    assert first_word_at_start().strip() == ascii("已签发")
    latin = subprocess.check_output(["fc-match", "-f", "%{file}", "DejaVu Sans"], text=True)
    (tmp_path / "latin.ttf").symlink_to(latin)
    (setup := tmp_path / "fonts.conf").write_text(
        f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    )
    assert first_word_at_start(FONTCONFIG_FILE=str(setup)).strip() == ascii("Signed")


def test_a_missing_font_is_named_with_its_remedy(gui, monkeypatch):
    notice = startup_notices.MissingFontNotice(gui.window.notifier, gui.window.reading)
    notice.check_language("zh_CN")
    assert "fonts-noto-cjk" not in gui.notices()
    monkeypatch.setattr(startup_notices, "missing_characters", lambda text: text)
    gui.session.open(2)
    gui.wait(lambda: "fonts-noto-cjk" in gui.notices())


def test_characters_that_no_font_has_are_listed_once(qapp):
    assert language.missing_characters("骨折 ≥5 mm\n\U0001b170\U0001b170") == "\U0001b170"


@on_linux
def test_chinese_is_drawn_in_simplified_shapes(chinese):
    layout = QTextLayout("骨，直", QApplication.font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    assert {run.rawFont().familyName() for run in layout.glyphRuns()} == {"Noto Sans CJK SC"}
