"""File > Import an archive."""

from tests.support.archive import Archive


def choose(combo, value):
    combo.setCurrentIndex(index := combo.findData(value))
    combo.activated.emit(index)


def test_an_archive_is_previewed_mapped_and_imported(open_gui, tmp_path):
    (tmp_path / "archive").mkdir()
    archive, gui = Archive(tmp_path / "archive"), open_gui()
    for number in (1, 2, 3):
        archive.film(number)
    rows = [
        (n, "P1", "7", "Bo Chen", "2024-03-05 10:00", "<b>The lungs are clear.</b>") for n in "12"
    ]
    archive.write("Auftrag,MRN,Status,Signed by,Signed on,Report", *rows)
    dialog = gui.window.importer.choose_archive()
    dialog.use_folder(archive.folder)
    dialog.use_sheet(archive.sheet)
    gui.wait(lambda: "accession number; choose one of: auftrag" in dialog.outcome.text())
    assert not dialog.import_button.isEnabled()
    choose(dialog.column_choices["accession"], "auftrag")
    choose(dialog.status_choices["7"], "final")
    gui.wait(lambda: dialog.plan)
    assert dialog.outcome.text() == "Left out: 1. Images without a report: 1. Stored as signed: 1."
    assert "the images have P2" in dialog.details.toPlainText()
    dialog.table.go_to(2)
    assert dialog.details.toPlainText().endswith("Findings: The lungs are clear.")

    with gui.qtbot.waitSignal(gui.window.importer.finished, timeout=60_000):
        dialog.import_button.click()
    session = gui.session
    assert session.case is None
    session.open(1)
    gui.wait_for_study(1)
    assert gui.panel.signature.text() == "Signed elsewhere on 2024-03-05 10:00 · Bo Chen"
