from hrgr_app.ui.editor.marks import Mark, marked_ranges
from hrgr_app.ui.templates.layout_dialog import LayoutDialog


def test_a_new_layout_is_previewed_saved_and_followed_by_the_open_study(effusion_gui):
    gui, commands = effusion_gui, effusion_gui.window.commands
    commands["show_templates"].trigger()
    page = gui.window.pages.templates_page.view
    page.tabs.setCurrentIndex(3)
    gui.wait(page.layouts.table.topLevelItemCount)
    page.layouts.buttons.buttons["new_layout"].click()
    dialog = page.findChild(LayoutDialog)
    dialog.rows[1].default.setText("Both lungs are clear.")
    assert "LUNGS: Both lungs are clear." in dialog.preview.text.toPlainText()
    dialog.save()
    gui.wait(lambda: "needs a name" in dialog.outcome.text())
    dialog.name.setText("House")
    dialog.save()
    gui.wait(lambda: page.layouts.table.topLevelItemCount() == 3)
    page.layouts.buttons.buttons["use_own_layout"].click()
    gui.wait(lambda: "LUNGS: Both lungs are clear." in gui.findings)
    assert "no pleural effusion" not in gui.findings
    ranges = marked_ranges(gui.document.drafts, gui.document.findings)
    unassessed = [gui.findings[r.start : r.end] for r in ranges if Mark.NOT_ASSESSED in r.marks]
    assert "There is no pneumothorax." in unassessed
    assert "LINES AND TUBES: […]" in gui.findings
