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
from tests.support.window import Desk


@pytest.fixture
def desk(qtbot, qapp, tmp_path):
    apply_theme(qapp)
    with Workspace(tmp_path / "workspace") as workspace:
        choose_user(workspace, "Reader One")
        opened = Desk(qtbot, workspace, [sample_study()])
        opened.wait_for_draft()
        yield opened
        opened.abandon()


def retrieved(desk):
    sentences = desk.form.draft.draft.sentences
    return {s.template: s.text for s in sentences if s.source is Source.TEMPLATE}


def wait_for_next_draft(bench, before):
    bench.settle()
    bench.press("Ctrl+0")
    bench.desk.wait(lambda: bench.desk.form.draft and bench.desk.form.draft.id != before.id)
    bench.desk.wait_for_draft()


def test_rewording_merging_and_retiring_show_in_the_next_draft(desk):
    bench, first = TemplatesDriver(desk), desk.form.draft
    fixed = (bench.library.get(id_) for id_ in retrieved(desk))
    template = next(each for each in fixed if each.text == each.wording)

    bench.select(template.id)
    bench.press("F2")
    bench.dialog().wording.setText(template.wording.upper())
    bench.press("Return")
    wait_for_next_draft(bench, first)
    assert retrieved(desk)[template.id] == template.wording.upper()
    assert template.wording.upper() in desk.findings

    # Into a group that the model has never seen, which can only be chosen through the merge.
    bench.enter()
    before = desk.form.draft
    bench.press("Ctrl+N")
    dialog = bench.dialog()
    dialog.wording.setText(heirs_wording := f"Specifically, {template.wording.lower()}")
    bench.press("Return")
    if dialog.notices.notices():
        bench.press("Return")
    wait_for_next_draft(bench, before)
    bench.enter()
    heir, before = bench.groups.table.selected[0].template, desk.form.draft
    assert heir.id not in retrieved(desk)
    bench.select(template.id)
    bench.press("Ctrl+G")
    bench.dialog()
    bench.type(heirs_wording)
    bench.press("Return")
    bench.accept_any_warning()
    wait_for_next_draft(bench, before)
    assert retrieved(desk)[heir.id] == heirs_wording
    assert template.id not in retrieved(desk)

    bench.enter()
    before = desk.form.draft
    bench.select(heir.id)
    bench.press("Ctrl+Del")
    bench.accept_any_warning()
    wait_for_next_draft(bench, before)
    assert template.wording.lower() not in desk.findings.lower()

    bench.enter()
    before = desk.form.draft
    bench.press("Ctrl+Z")
    wait_for_next_draft(bench, before)
    assert heirs_wording in desk.findings

    bench.enter()
    before, order = desk.form.draft, ANATOMY_ORDER[::-1]
    bench.page.curator.do(partial(editing.order_anatomy, order=order))
    wait_for_next_draft(bench, before)
    places = [order.index(bench.library.get(id_).anatomy) for id_ in retrieved(desk)]
    assert places == sorted(places)
    assert desk.form.draft.draft.model == first.draft.model
