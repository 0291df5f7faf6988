"""Curation in the real window, through to the real model's next draft."""

from functools import partial

import pytest

from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_core.drafts import Source
from hrgr_core.imaging.sample import sample_study
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER
from tests.support.curating import TemplatesDriver
from tests.support.window import WindowDriver


@pytest.fixture
def gui(qtbot, qapp, tmp_path):
    apply_theme(qapp)
    with Workspace(tmp_path / "workspace") as workspace:
        choose_user(workspace, "Reader One")
        opened = WindowDriver(qtbot, workspace, [sample_study()])
        opened.wait_for_draft()
        yield opened
        opened.abandon()


def retrieved(gui):
    sentences = gui.document.draft.draft.sentences
    return {s.template: s.text for s in sentences if s.source is Source.TEMPLATE}


def wait_for_next_draft(driver, before):
    driver.settle()
    driver.press("Ctrl+0")
    driver.gui.wait(lambda: driver.gui.document.draft and driver.gui.document.draft.id != before.id)
    driver.gui.wait_for_draft()


def test_rewording_merging_and_retiring_show_in_the_next_draft(gui):
    driver, first = TemplatesDriver(gui), gui.document.draft
    fixed = (driver.library.get(id_) for id_ in retrieved(gui))
    template = next(each for each in fixed if each.text == each.wording)

    driver.select(template.id)
    driver.press("F2")
    driver.dialog().wording.setPlainText(template.wording.upper())
    driver.press("Return")
    wait_for_next_draft(driver, first)
    assert retrieved(gui)[template.id] == template.wording.upper()
    assert template.wording.upper() in gui.findings

    # Into a group that the model has never seen, which can only be chosen through the merge.
    driver.enter()
    before = gui.document.draft
    driver.press("Ctrl+N")
    dialog = driver.dialog()
    dialog.wording.setPlainText(heirs_wording := f"Specifically, {template.wording.lower()}")
    driver.press("Return")
    if dialog.notices.notices():
        driver.press("Return")
    wait_for_next_draft(driver, before)
    driver.enter()
    heir, before = driver.templates.table.selected[0].template, gui.document.draft
    assert heir.id not in retrieved(gui)
    driver.select(template.id)
    driver.press("Ctrl+G")
    driver.dialog()
    driver.type(heirs_wording)
    driver.press("Return")
    driver.accept_any_warning()
    wait_for_next_draft(driver, before)
    assert retrieved(gui)[heir.id] == heirs_wording
    assert template.id not in retrieved(gui)

    driver.enter()
    before = gui.document.draft
    driver.select(heir.id)
    driver.press("Ctrl+Del")
    driver.accept_any_warning()
    wait_for_next_draft(driver, before)
    assert template.wording.lower() not in gui.findings.lower()

    driver.enter()
    before = gui.document.draft
    driver.press("Ctrl+Z")
    wait_for_next_draft(driver, before)
    assert heirs_wording in gui.findings

    driver.enter()
    before, order = gui.document.draft, ANATOMY_ORDER[::-1]
    driver.page.edits.apply(partial(editing.order_anatomy, order=order))
    wait_for_next_draft(driver, before)
    places = [order.index(driver.library.get(id_).anatomy) for id_ in retrieved(gui)]
    assert places == sorted(places)
    assert gui.document.draft.draft.model == first.draft.model
