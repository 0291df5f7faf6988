from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDropEvent

from hrgr_app.services.templates import make_change
from hrgr_core.templates import editing
from hrgr_core.templates.library import ANATOMY_ORDER
from tests.support.templates import corrected, draft_of, sign_reports


def cells(table, column):
    return [table.topLevelItem(row).text(column) for row in range(table.topLevelItemCount())]


def add_wordings(driver, template_id, *wordings):
    driver.page.edits.apply(lambda library: editing.add_wordings(library, template_id, wordings))
    driver.settle()
    driver.select(template_id)


def test_the_most_changed_template_comes_first_and_leads_to_its_reports(workspace, open_driver):
    draft = draft_of("heart-normal", "no-acute-bone")
    changes = ({"no-acute-bone": "No acute osseous findings."}, {"no-acute-bone": ""}, {})
    ids = sign_reports(workspace, [corrected(draft, each) for each in changes], draft)
    driver = open_driver()
    detail = driver.detail
    assert driver.listed[0] == "no-acute-bone"
    assert detail.usage.text() == "Drafted 3: kept 1, edited 1, deleted 1."
    assert cells(detail.rewrites, 0) == ["No acute osseous findings."]
    driver.gui.wait(lambda: detail.reports.topLevelItemCount() == 3)
    assert cells(detail.reports, 1)[1:] == ["Taken out of the draft", "No acute osseous findings."]
    detail.reports.setFocus()
    detail.reports.go_to(2)
    driver.press("Return")
    driver.gui.wait_for_study(ids[0])
    assert driver.gui.window.pages.is_reading
    assert driver.gui.findings.endswith("No acute osseous findings.")


def test_a_new_group_is_selected_marked_and_offered_at_once(add_study, open_driver):
    add_study(1)
    driver = open_driver()
    driver.press("Ctrl+F")
    driver.type("scoliosis")
    assert driver.listed == ["scoliosis"]
    driver.press("Ctrl+N")
    dialog = driver.dialog()
    driver.type("An <b>azygos</b> lobe is present.")
    dialog.shortcut.setText("azy")
    driver.press("Return")
    driver.settle()
    assert driver.detail.heading.text() == "An <b>azygos</b> lobe is present."
    assert driver.detail.heading.textFormat() is Qt.TextFormat.PlainText
    assert driver.detail.state.notices()[0].text.startswith("Not yet used in drafts")

    gui, new = driver.gui, driver.templates.table.selected[0].template
    driver.press("Ctrl+0")
    gui.wait_for_draft()
    assert new.id in [entry.key for entry in gui.panel.checklist.chips if entry]
    gui.type(" azy ")
    assert new.wording in gui.findings


def test_a_warning_about_meaning_is_seen_before_the_rewording_is_saved(driver):
    driver.select("no-effusion")
    driver.press("F2")
    dialog = driver.dialog()
    dialog.wording.setPlainText("There is a pleural effusion.")
    driver.press("Return")
    assert "differ in negation" in dialog.notices.notices()[0].text
    driver.gui.wait_for_database()
    assert driver.store.curation.history == ()
    driver.press("Return")
    driver.settle()
    assert driver.library.get("no-effusion").wording == "There is a pleural effusion."


def test_enter_on_a_warning_cancels_the_merge(driver):
    driver.select("edema", "no-edema")
    driver.press("Ctrl+G")
    driver.dialog()
    driver.press("Return")
    assert "negation" in driver.dialog().notices.notices()[0].text
    driver.press("Return")
    driver.settle()
    assert driver.store.curation.history == ()


def test_several_are_retired_restored_and_undone_at_a_time(driver):
    ids = {"trachea-midline", "pleura-clear"}
    driver.select(*ids)
    driver.press("Ctrl+Del")
    driver.settle()
    assert ids.isdisjoint(driver.listed)
    driver.templates.shown.setFocus()
    driver.press("Down", "Down")
    assert set(driver.listed) == ids
    driver.select(*ids)
    driver.press("Ctrl+R", "Ctrl+Z", "Ctrl+Z")  # Faster than the database answers.
    driver.settle()
    assert driver.listed == []
    titles = ["Undone: Retired", "Undone: Restored", "Restored", "Retired"]
    assert cells(driver.page.history.table, 2) == [f"{title} 2 templates" for title in titles]
    assert set(cells(driver.page.history.table, 1)) == {"Reader One"}


def test_wordings_are_led_with_split_off_and_removed(driver):
    old = driver.library.get("lungs-clear").wording
    add_wordings(driver, "lungs-clear", "Clear lungs.", "Lungs are clear.")
    for key in ("Ctrl+L", "Del", "Ctrl+K"):
        driver.detail.wordings.setFocus()
        driver.detail.wordings.go_to(1)
        driver.press(key)
        driver.settle()
    assert driver.library.get("lungs-clear").wordings == ("Clear lungs.",)
    assert driver.templates.table.selected[0].template.wordings == ("Lungs are clear.",)
    assert old not in [wording for template in driver.library for wording in template.wordings]


def test_a_wording_is_dragged_to_another_group(driver):
    add_wordings(driver, "no-effusion", "No pleural effusions.")
    table, wordings = driver.templates.table, driver.detail.wordings
    wordings.go_to(1)
    data = wordings.mimeData(wordings.selectedItems())
    rows = (n for n, row in enumerate(table.templates.rows) if type(row) is not str)
    target = table.templates.index(dict(zip(driver.listed, rows, strict=True))["pleura-clear"], 0)
    table.scrollTo(target)
    at = QPointF(table.visualRect(target).center())
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    table.dropEvent(QDropEvent(at, Qt.DropAction.CopyAction, data, *buttons))
    driver.accept_any_warning()
    assert driver.library.get("no-effusion").variants == ()
    assert driver.library.get("pleura-clear").variants == ("No pleural effusions.",)


def test_the_order_of_anatomy_arranges_the_list(driver):
    driver.click(driver.page.buttons.buttons["order_anatomy"])
    dialog = driver.dialog()
    driver.click(dialog.down)
    dialog.accept()
    driver.settle()
    assert driver.library.anatomy_order == (*ANATOMY_ORDER[1::-1], *ANATOMY_ORDER[2:])
    assert driver.library.get(driver.listed[0]).anatomy == ANATOMY_ORDER[1]


def test_an_edit_elsewhere_shows_and_is_not_overwritten_unawares(driver, workspace):
    driver.select("lungs-clear")
    driver.press("F2")
    dialog = driver.dialog()
    dialog.wording.setPlainText("Lungs are clear.")
    theirs = editing.revise(driver.library, "lungs-clear", editing.TemplateForm("Clear lungs."))
    make_change(workspace, driver.library, theirs, "Bo")
    driver.press("Return")
    driver.gui.wait(dialog.notices.notices)
    assert "changed elsewhere" in dialog.notices.notices()[0].text
    driver.gui.wait(lambda: driver.detail.heading.text() == "Clear lungs.")
    driver.press("Return")
    driver.settle()
    assert driver.library.get("lungs-clear").wordings[:2] == ("Lungs are clear.", "Clear lungs.")
