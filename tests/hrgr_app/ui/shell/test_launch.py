import json
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.users import choose_user
from hrgr_app.ui.common.widgets import Splitter
from hrgr_app.ui.templates.page import TemplatesView
from hrgr_db.audit import AuditAction

LEFT_FOR_LATER = {
    *("torch", "pynetdicom", "highdicom", "jieba", "huggingface_hub"),
    *("alembic", "psycopg", "keyring", "openpyxl", "dicomweb_client"),
    *("transformers", "soundfile", "soxr", "PySide6.QtMultimedia"),
}
# A bare `hrgr`, up to its event loop.
LAUNCH = """
import json, sys

importers = {}


class Witness:
    def find_spec(self, name, path, target=None):
        frame = sys._getframe()
        while frame and not frame.f_globals.get("__name__", "").startswith("hrgr"):
            frame = frame.f_back
        importers[name] = frame and frame.f_globals["__name__"]


def report():
    loaded = {name: by for name, by in list(importers.items()) if name in sys.modules}
    print(json.dumps(loaded))


sys.meta_path.insert(0, Witness())
from PySide6.QtWidgets import QApplication
from hrgr_app.cli.main import main

QApplication.exec = staticmethod(report)
main([])
"""


def chain(module, importers):
    return [module, *chain(importers[module], importers)] if importers.get(module) else [module]


def test_the_window_starts_without_what_it_can_load_later(workspace, add_study):
    add_study(1)
    choose_user(workspace, "Reader One")
    settings = {"HRGR_WORKSPACE": str(workspace.folder), "QT_QPA_PLATFORM": "offscreen"}
    output = subprocess.check_output([sys.executable, "-c", LAUNCH], env=os.environ | settings)
    importers = json.loads(output)
    assert "hrgr_app.ui.reading.view" in importers
    assert [" < ".join(chain(name, importers)) for name in LEFT_FOR_LATER & {*importers}] == []


def test_a_page_is_built_when_it_is_first_shown_and_then_takes_its_keys(gui):
    window = gui.window
    assert not window.findChildren(TemplatesView)
    gui.press(Qt.Key.Key_4, Qt.KeyboardModifier.ControlModifier)
    (page,) = window.findChildren(TemplatesView)
    assert page.isVisible()
    gui.wait(lambda: window.templates.is_loaded)
    gui.press(Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier)
    assert page.tabs.currentIndex() == 1


def test_the_help_sheet_knows_the_keys_of_pages_that_were_never_shown(gui):
    keys = {group.title: dict(group.rows) for group in gui.window.key_groups()}
    assert keys["Training"]["F5"] == "Fine-tune, or resume"
    assert "Next tab" in keys["Templates"].values()
    assert not gui.window.commands["next_template_tab"].isEnabled()


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_page_that_is_built_late_finds_its_dividers(open_gui, is_reset):
    def divider(gui):
        gui.window.pages.show_templates()
        return gui.window.pages.templates_page.view.library

    first = open_gui()
    usual = divider(first).sizes()
    divider(first).moveSplitter(usual[0] + 40, 1)
    moved = divider(first).sizes()
    assert moved != usual
    first.window.layout_memory.store()
    first.wait_for_database()
    second = open_gui()
    if is_reset:
        second.window.commands["reset_layout"].trigger()
    second.window.resize(first.window.size())
    assert divider(second).sizes() == pytest.approx(usual if is_reset else moved, abs=3)


def test_each_study_that_is_shown_is_on_record_once_however_soon_the_window_closes(gui, workspace):
    gui.session.discard_and_reload()
    gui.wait_for_study(1)
    gui.session.open(2)
    gui.wait_for_study(2)
    gui.close()
    assert [each.study_id for each in audit_trail(workspace) if each.act is AuditAction.VIEWED] == [
        1,
        2,
    ]


def test_dividers_keep_the_names_under_which_they_are_stored(gui):
    gui.window.commands["reset_layout"].trigger()
    owners = (
        "Pages",
        "ReadingView",
        "ReportPanel",
        "LibraryTab",
        "LayoutsTab",
        "Inbox",
        "HistoryTab",
        "SideBySide",
        "Accuracy",
    )
    names = [each.setting_name for each in gui.window.findChildren(Splitter)]
    assert sorted(names) == sorted(f"layout.{owner}.1" for owner in owners)
