from hrgr_app.ui.export.research_dialogs import MaskedWordsDialog
from tests.support.templates import sign_reports

SENTENCES = ["An azygos lobe is present.", "There is a cervical rib.", "Pectus excavatum."]


def test_quick_keys_decide_one_suggestion_each_and_a_rejection_lasts(workspace, open_driver):
    sign_reports(workspace, [" ".join(SENTENCES[:n]) for n in (1, 2, 3, 3, 3, 3)])
    driver = open_driver()
    assert driver.page.tabs.tabText(1) == "Suggestions (3)"
    driver.press("Ctrl+PgDown", "A", "R")
    driver.settle()
    assert [bool(driver.library.match(s)) for s in SENTENCES] == [True, False, False]
    driver.gui.close()

    driver = open_driver()
    tab = driver.page.suggestions
    assert [suggestion.text for suggestion in tab.listed] == SENTENCES[2:]
    driver.press("Ctrl+PgDown", "Ctrl+Z")
    driver.settle()
    assert [suggestion.text for suggestion in tab.listed] == SENTENCES[1:]
    tab.threshold.setValue(5)
    driver.settle()
    assert [suggestion.text for suggestion in tab.listed] == SENTENCES[1:2]
    driver.gui.wait(lambda: tab.detail.reports.topLevelItemCount() == 5)


def test_the_suggestion_keys_do_nothing_in_the_library(workspace, open_driver):
    sign_reports(workspace, SENTENCES[:1] * 4)
    driver = open_driver()
    driver.press("A", "R")
    driver.settle()
    assert (driver.store.curation.history, len(driver.page.suggestions.listed)) == ((), 1)


def test_an_import_is_previewed_and_is_one_change(driver, tmp_path):
    (path := tmp_path / "ours.txt").write_text("\n".join(SENTENCES))
    before = list(driver.library)
    driver.page.files.preview(path)
    assert f"New: {SENTENCES[1]}" in driver.dialog().details.toPlainText()
    driver.press("Esc")
    driver.settle()
    assert list(driver.library) == before

    driver.page.files.preview(path)
    driver.click(driver.dialog().accept_button)
    driver.settle()
    assert [template.wording for template in driver.library][len(before) :] == SENTENCES
    driver.page.files.export(tmp_path / "all.csv")
    driver.gui.wait(lambda: "Exported" in driver.notices())
    assert SENTENCES[2] in (tmp_path / "all.csv").read_text(encoding="utf-8")
    driver.press("Ctrl+Z")
    driver.settle()
    assert list(driver.library) == before


def test_a_bad_file_is_named_with_its_row(driver, tmp_path):
    (path := tmp_path / "ours.csv").write_text("text,group\nA cyst.,a\n,b\n")
    driver.page.files.preview(path)
    driver.gui.wait(driver.notices)
    assert driver.notices() == f"Nothing was imported. {path}: row 3 has no text"


def test_an_import_that_changes_a_meaning_needs_a_tick(driver, tmp_path):
    (path := tmp_path / "ours.csv").write_text("id,text\nno-pneumothorax,A pneumothorax.\n")
    driver.page.files.preview(path)
    dialog = driver.dialog()
    assert not dialog.accept_button.isEnabled()
    dialog.confirmation.click()
    driver.click(dialog.accept_button)
    driver.settle()
    assert driver.library.get("no-pneumothorax").wording == "A pneumothorax."


def test_a_word_approved_in_the_window_lets_its_sentence_be_suggested(workspace, open_driver):
    sign_reports(workspace, ["A galaxy sign is present."] * 4)
    driver = open_driver()
    assert driver.page.suggestions.listed == []
    driver.gui.window.commands["masked_words"].trigger()
    dialog = driver.gui.window.findChild(MaskedWordsDialog)
    driver.gui.wait(dialog.masked.topLevelItemCount)
    dialog.masked.go_to(0)
    dialog.approve_button.click()
    driver.gui.wait(lambda: driver.page.suggestions.listed)
    assert (dialog.masked.topLevelItemCount(), dialog.approved.topLevelItem(0).text(0)) == (
        0,
        "galaxy",
    )
    dialog.tabs.setCurrentWidget(dialog.approved)
    dialog.approved.go_to(0)
    dialog.withdraw_button.click()
    driver.gui.wait(
        lambda: dialog.masked.topLevelItemCount() and not driver.page.suggestions.listed
    )


def test_an_imported_macro_keeps_its_lines_through_the_preview_and_the_dialog(driver, tmp_path):
    (path := tmp_path / "tube check.rtf").write_text(r"{\rtf1 A [left/right] tube.\par Gap: ***}")
    driver.page.files.preview(path)
    preview = "New: tube check\n    A [left|right] tube.\n    Gap: [ ]"
    assert driver.dialog().details.toPlainText() == preview
    driver.click(driver.dialog().accept_button)
    driver.settle()
    (macro,) = (template for template in driver.library if template.is_macro)
    driver.select(macro.id)
    driver.press("Return")
    assert not driver.dialog().in_drafts.isEnabled()
    driver.press("Shift+Return")
    driver.type("Tip: [ ]")
    driver.press("Return")
    driver.settle()
    assert driver.library.get(macro.id).wording == "A [left|right] tube.\nGap: [ ]\nTip: [ ]"
    assert "\nTip: [ ]" in driver.store.curation.for_reports.get(macro.id).wording
