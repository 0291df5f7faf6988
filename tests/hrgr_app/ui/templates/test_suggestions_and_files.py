from hrgr_app.ui.export.research_dialogs import MaskedWordsDialog
from tests.support.templates import sign_reports

SENTENCES = ["An azygos lobe is present.", "There is a cervical rib.", "Pectus excavatum."]


def test_quick_keys_decide_one_suggestion_each_and_a_rejection_lasts(workspace, open_bench):
    sign_reports(workspace, [" ".join(SENTENCES[:n]) for n in (1, 2, 3, 3, 3, 3)])
    bench = open_bench()
    assert bench.page.tabs.tabText(1) == "Suggestions (3)"
    bench.press("Ctrl+PgDown", "A", "R")
    bench.settle()
    assert [bool(bench.library.match(s)) for s in SENTENCES] == [True, False, False]
    bench.desk.close()

    bench = open_bench()
    inbox = bench.page.inbox
    assert [suggestion.text for suggestion in inbox.listed] == SENTENCES[2:]
    bench.press("Ctrl+PgDown", "Ctrl+Z")
    bench.settle()
    assert [suggestion.text for suggestion in inbox.listed] == SENTENCES[1:]
    inbox.threshold.setValue(5)
    bench.settle()
    assert [suggestion.text for suggestion in inbox.listed] == SENTENCES[1:2]
    bench.desk.wait(lambda: inbox.detail.reports.topLevelItemCount() == 5)


def test_the_inboxs_keys_do_nothing_in_the_library(workspace, open_bench):
    sign_reports(workspace, SENTENCES[:1] * 4)
    bench = open_bench()
    bench.press("A", "R")
    bench.settle()
    assert (bench.store.curation.history, len(bench.page.inbox.listed)) == ((), 1)


def test_an_import_is_previewed_and_is_one_change(bench, tmp_path):
    (path := tmp_path / "ours.txt").write_text("\n".join(SENTENCES))
    before = list(bench.library)
    bench.page.exchanging.preview(path)
    assert f"New: {SENTENCES[1]}" in bench.dialog().details.toPlainText()
    bench.press("Esc")
    bench.settle()
    assert list(bench.library) == before

    bench.page.exchanging.preview(path)
    bench.click(bench.dialog().accept_button)
    bench.settle()
    assert [template.wording for template in bench.library][len(before) :] == SENTENCES
    bench.page.exchanging.export(tmp_path / "all.csv")
    bench.desk.wait(lambda: "Exported" in bench.notices())
    assert SENTENCES[2] in (tmp_path / "all.csv").read_text(encoding="utf-8")
    bench.press("Ctrl+Z")
    bench.settle()
    assert list(bench.library) == before


def test_a_bad_file_is_named_with_its_row(bench, tmp_path):
    (path := tmp_path / "ours.csv").write_text("text,group\nA cyst.,a\n,b\n")
    bench.page.exchanging.preview(path)
    bench.desk.wait(bench.notices)
    assert bench.notices() == f"Nothing was imported. {path}: row 3 has no text"


def test_an_import_that_changes_a_meaning_needs_a_tick(bench, tmp_path):
    (path := tmp_path / "ours.csv").write_text("id,text\nno-pneumothorax,A pneumothorax.\n")
    bench.page.exchanging.preview(path)
    dialog = bench.dialog()
    assert not dialog.accept_button.isEnabled()
    dialog.confirmation.click()
    bench.click(dialog.accept_button)
    bench.settle()
    assert bench.library.get("no-pneumothorax").wording == "A pneumothorax."


def test_a_word_approved_in_the_window_lets_its_sentence_be_suggested(workspace, open_bench):
    sign_reports(workspace, ["A galaxy sign is present."] * 4)
    bench = open_bench()
    assert bench.page.inbox.listed == []
    bench.desk.window.commands["masked_words"].trigger()
    dialog = bench.desk.window.findChild(MaskedWordsDialog)
    bench.desk.wait(dialog.masked.topLevelItemCount)
    dialog.masked.go_to(0)
    dialog.approve_button.click()
    bench.desk.wait(lambda: bench.page.inbox.listed)
    assert (dialog.masked.topLevelItemCount(), dialog.approved.topLevelItem(0).text(0)) == (
        0,
        "galaxy",
    )
    dialog.tabs.setCurrentWidget(dialog.approved)
    dialog.approved.go_to(0)
    dialog.withdraw_button.click()
    bench.desk.wait(lambda: dialog.masked.topLevelItemCount() and not bench.page.inbox.listed)
