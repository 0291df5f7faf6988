import os

import pytest
from PySide6.QtGui import QGuiApplication

from hrgr_app.ui.export.report_dialogs import (
    ExportOptionsDialog,
    LetterheadDialog,
    PrintDialog,
)
from hrgr_app.ui.export.research_dialogs import ResearchDialog
from tests.support.export_window import copied, run, save_as, shown
from tests.support.exporting import pdf_pages


@pytest.fixture
def signed_gui(clinic, open_gui):
    clinic.annotate(study := clinic.add(), label="Nodule")
    clinic.add(ViewPosition="LL")
    clinic.sign(study, "Signed words.")
    gui = open_gui(reader="Ann Reader")
    gui.session.open(study)
    gui.wait_for_study(study)
    gui.wait_for_database()
    return gui


def test_copying_takes_the_screen_as_it_is_with_its_patient_and_marks_a_draft(gui):
    gui.type(" Just typed.")
    text = copied(gui)
    assert text.startswith("DRAFT")
    assert all(each in text for each in ("Patient, Number1", gui.findings, "Just typed."))


def test_a_failed_copy_does_not_leave_another_patients_report_to_paste(gui):
    copied(gui)
    gui.session.open(2)
    gui.wait_for_study(2)
    gui.wait_for_draft()
    for editor in gui.form.editors:
        editor.clear()
    run(gui, "copy_report")
    gui.wait(lambda: "no report to export" in gui.notices())
    assert QGuiApplication.clipboard().text() == ""


def test_a_draft_is_offered_only_for_people_and_the_dialog_goes_with_its_study(gui):
    run(gui, "export_report")
    dialog = shown(gui, ExportOptionsDialog)
    assert [dialog.format.itemData(n) for n in range(dialog.format.count())] == ["pdf", "text"]
    with gui.qtbot.waitSignal(dialog.rejected):
        gui.session.open(2)


def test_a_pdf_has_the_heading_the_ticked_images_and_no_unsigned_addendum(signed_gui, tmp_path):
    gui = signed_gui
    run(gui, "letterhead")
    heading = shown(gui, LetterheadDialog)
    heading.details.setPlainText("line\n" * 9)
    assert not heading.save_button.isEnabled()
    heading.name.setText("General Hospital")
    heading.details.setPlainText("Radiology")
    heading.save_button.click()
    gui.reading.addenda.begin()
    gui.type("Half a thought", gui.panel.addenda.editor)
    run(gui, "export_report")
    dialog = shown(gui, ExportOptionsDialog)
    assert [box.isChecked() for box in dialog.images.values()] == [True, False]
    for box in dialog.images.values():
        box.toggle()
    dialog.button.click()
    save_as(gui, tmp_path / "report.pdf")
    text = "".join(pdf_pages(tmp_path / "report.pdf"))
    assert all(each in text for each in ("General Hospital", "Signed words.", "Lateral view"))
    assert not any(each in text for each in ("Frontal view", "Half a thought"))
    assert "addendum that you are writing is not signed" in gui.notices()


def test_an_identity_conflict_must_be_ticked_off(signed_gui, clinic, tmp_path):
    gui = signed_gui
    clinic.add(PatientName="Roe^Richard", StudyInstanceUID="1.2.9")
    gui.session.refresh()
    gui.wait(lambda: gui.session.case.conflicts)
    run(gui, "export_report")
    dialog = shown(gui, ExportOptionsDialog)
    dialog.format.setCurrentIndex(dialog.format.findData("hl7"))
    assert not dialog.button.isEnabled()
    dialog.identity_checked.click()
    dialog.button.click()
    save_as(gui, tmp_path / "report.hl7")
    assert b"|Doe^Jane|" in (tmp_path / "report.hl7").read_bytes()


def test_printing_gives_the_same_pages_and_says_where(signed_gui, tmp_path):
    told = []
    signed_gui.window.notifier.status_posted.connect(told.append)
    run(signed_gui, "print_report")
    shown(signed_gui, ExportOptionsDialog).button.click()
    dialog = shown(signed_gui, PrintDialog)
    dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
    with signed_gui.qtbot.waitSignal(dialog.printed):
        dialog.done(PrintDialog.DialogCode.Accepted)
    text = "".join(pdf_pages(tmp_path / "printed.pdf"))
    assert all(each in text for each in ("Doe, Jane", "Signed words.", "Frontal view"))
    assert told[-1].endswith("printed.pdf")
    assert os.name == "nt" or (tmp_path / "printed.pdf").stat().st_mode & 0o077 == 0


def test_the_research_export_warns_and_writes_a_new_folder(signed_gui, tmp_path):
    run(signed_gui, "export_research")
    dialog = shown(signed_gui, ResearchDialog)
    assert "burned into" in dialog.notices.notices()[0].text
    dialog.export_into(tmp_path)
    signed_gui.wait(dialog.start_button.isVisible)
    assert "Studies: 1. Images: 2." in dialog.notices.notices()[1].text
    (table,) = tmp_path.glob("hrgr-research-*/reports.csv")
    assert "Signed words." in table.read_text(encoding="utf-8")
