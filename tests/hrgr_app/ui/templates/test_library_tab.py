from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDropEvent

from hrgr_app.services.templates import make_change
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER
from tests.support.templates import corrected, draft_of, sign_reports


def cells(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


def add_wordings(bench, template_id, *wordings):
    bench.page.curator.do(lambda library: editing.add_wordings(library, template_id, wordings))
    bench.settle()
    bench.select(template_id)


def test_the_costliest_template_comes_first_and_leads_to_its_reports(workspace, open_bench):
    draft = draft_of("heart-normal", "no-acute-bone")
    changes = ({"no-acute-bone": "No acute osseous findings."}, {"no-acute-bone": ""}, {})
    ids = sign_reports(workspace, [corrected(draft, each) for each in changes], draft)
    bench = open_bench()
    detail = bench.detail
    assert bench.listed[0] == "no-acute-bone"
    assert detail.usage.text() == "Retrieved 3: kept 1, edited 1, deleted 1."
    assert cells(detail.rewrites, 0) == ["No acute osseous findings."]
    bench.desk.wait(lambda: detail.reports.topLevelItemCount() == 3)
    assert cells(detail.reports, 1)[1:] == ["Taken out of the draft", "No acute osseous findings."]
    detail.reports.setFocus()
    detail.reports.go_to(2)
    bench.press("Return")
    bench.desk.wait_for_study(ids[0])
    assert bench.desk.window.pages.is_reading
    assert bench.desk.findings.endswith("No acute osseous findings.")


def test_a_new_group_is_selected_marked_and_offered_at_once(add_study, open_bench):
    add_study(1)
    bench = open_bench()
    bench.press("Ctrl+F")
    bench.type("scoliosis")
    assert bench.listed == ["scoliosis"]
    bench.press("Ctrl+N")
    dialog = bench.dialog()
    bench.type("An <b>azygos</b> lobe is present.")
    dialog.shortcut.setText("azy")
    bench.press("Return")
    bench.settle()
    assert bench.detail.heading.text() == "An <b>azygos</b> lobe is present."
    assert bench.detail.heading.textFormat() is Qt.TextFormat.PlainText
    assert bench.detail.state.notices()[0].text.startswith("Not yet learned")

    desk, new = bench.desk, bench.groups.table.selected[0].template
    bench.press("Ctrl+0")
    desk.wait_for_draft()
    assert new.id in [entry.key for entry in desk.panel.checklist.entries if entry]
    desk.type(" azy ")
    assert new.wording in desk.findings


def test_a_warning_about_meaning_is_seen_before_the_rewording_is_saved(bench):
    bench.select("no-effusion")
    bench.press("F2")
    dialog = bench.dialog()
    dialog.wording.setText("There is a pleural effusion.")
    bench.press("Return")
    assert "differ in negation" in dialog.notices.notices()[0].text
    bench.desk.wait_for_database()
    assert bench.store.curation.history == ()
    bench.press("Return")
    bench.settle()
    assert bench.library.get("no-effusion").wording == "There is a pleural effusion."


def test_enter_on_a_warning_cancels_the_merge(bench):
    bench.select("edema", "no-edema")
    bench.press("Ctrl+G")
    bench.dialog()
    bench.press("Return")
    assert "negation" in bench.dialog().notices.notices()[0].text
    bench.press("Return")
    bench.settle()
    assert bench.store.curation.history == ()


def test_several_are_retired_restored_and_undone_at_a_time(bench):
    ids = {"trachea-midline", "pleura-clear"}
    bench.select(*ids)
    bench.press("Ctrl+Del")
    bench.settle()
    assert ids.isdisjoint(bench.listed)
    bench.groups.shown.setFocus()
    bench.press("Down", "Down")
    assert set(bench.listed) == ids
    bench.select(*ids)
    bench.press("Ctrl+R", "Ctrl+Z", "Ctrl+Z")  # Faster than the database answers.
    bench.settle()
    assert bench.listed == []
    titles = ["Undone: Retired", "Undone: Restored", "Restored", "Retired"]
    assert cells(bench.page.history.table, 2) == [f"{title} 2 groups" for title in titles]
    assert set(cells(bench.page.history.table, 1)) == {"Reader One"}


def test_wordings_are_led_with_split_off_and_removed(bench):
    old = bench.library.get("lungs-clear").wording
    add_wordings(bench, "lungs-clear", "Clear lungs.", "Lungs are clear.")
    for key in ("Ctrl+L", "Del", "Ctrl+K"):
        bench.detail.wordings.setFocus()
        bench.detail.wordings.go_to(1)
        bench.press(key)
        bench.settle()
    assert bench.library.get("lungs-clear").wordings == ("Clear lungs.",)
    assert bench.groups.table.selected[0].template.wordings == ("Lungs are clear.",)
    assert old not in [wording for template in bench.library for wording in template.wordings]


def test_a_wording_is_dragged_to_another_group(bench):
    add_wordings(bench, "no-effusion", "No pleural effusions.")
    table, wordings = bench.groups.table, bench.detail.wordings
    wordings.go_to(1)
    data = wordings.mimeData(wordings.selectedItems())
    rows = (n for n, row in enumerate(table.groups.rows) if type(row) is not str)
    target = table.groups.index(dict(zip(bench.listed, rows, strict=True))["pleura-clear"], 0)
    table.scrollTo(target)
    at = QPointF(table.visualRect(target).center())
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    table.dropEvent(QDropEvent(at, Qt.DropAction.CopyAction, data, *buttons))
    bench.accept_any_warning()
    assert bench.library.get("no-effusion").variants == ()
    assert bench.library.get("pleura-clear").variants == ("No pleural effusions.",)


def test_the_order_of_anatomy_arranges_the_list(bench):
    bench.click(bench.page.buttons.buttons["order_anatomy"])
    dialog = bench.dialog()
    bench.click(dialog.down)
    dialog.accept()
    bench.settle()
    assert bench.library.anatomy_order == (*ANATOMY_ORDER[1::-1], *ANATOMY_ORDER[2:])
    assert bench.library.get(bench.listed[0]).anatomy == ANATOMY_ORDER[1]


def test_an_edit_elsewhere_shows_and_is_not_overwritten_unawares(bench, workspace):
    bench.select("lungs-clear")
    bench.press("F2")
    dialog = bench.dialog()
    dialog.wording.setText("Lungs are clear.")
    theirs = editing.revise(bench.library, "lungs-clear", editing.TemplateForm("Clear lungs."))
    make_change(workspace, bench.library, theirs, "Bo")
    bench.press("Return")
    bench.desk.wait(dialog.notices.notices)
    assert "changed elsewhere" in dialog.notices.notices()[0].text
    bench.desk.wait(lambda: bench.detail.heading.text() == "Clear lungs.")
    bench.press("Return")
    bench.settle()
    assert bench.library.get("lungs-clear").wordings[:2] == ("Lungs are clear.", "Clear lungs.")
