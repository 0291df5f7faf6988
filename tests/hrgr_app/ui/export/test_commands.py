import os

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from hrgr_app.ui.export.report_dialogs import (
    ExportOptionsDialog,
    LetterheadDialog,
    PrintDialog,
    ReportFileDialog,
)
from hrgr_app.ui.export.research_dialogs import ResearchDialog
from tests.support.exporting import pdf_pages

COPY = Qt.Key.Key_Y, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


def shown(desk, kind):
    def visible():
        return [each for each in desk.window.findChildren(kind) if each.isVisible()]

    desk.wait(visible)
    return visible()[0]


def run(desk, command):
    desk.window.commands.update_enabled()
    desk.window.commands[command].trigger()


def save_as(desk, path):
    dialog = shown(desk, ReportFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.reject()
    desk.wait(lambda: "xported" in desk.window.status.message.text() + desk.notices())


def copied(desk):
    desk.form.findings.setFocus()
    desk.press(*COPY)
    desk.wait(QGuiApplication.clipboard().text)
    return QGuiApplication.clipboard().text()


@pytest.fixture
def signed_desk(clinic, open_desk):
    clinic.annotate(study := clinic.add(), label="Nodule")
    clinic.add(ViewPosition="LL")
    clinic.sign(study, "Signed words.")
    desk = open_desk(reader="Ann Reader")
    desk.session.open(study)
    desk.wait_for_study(study)
    desk.wait_for_database()
    return desk


def test_copying_takes_the_screen_as_it_is_with_its_patient_and_marks_a_draft(desk):
    desk.type(" Just typed.")
    text = copied(desk)
    assert text.startswith("DRAFT")
    assert all(each in text for each in ("Patient, Number1", desk.findings, "Just typed."))


def test_a_failed_copy_does_not_leave_another_patients_report_to_paste(desk):
    copied(desk)
    desk.session.open(2)
    desk.wait_for_study(2)
    desk.wait_for_draft()
    for editor in desk.form.editors:
        editor.clear()
    run(desk, "copy_report")
    desk.wait(lambda: "no report to export" in desk.notices())
    assert QGuiApplication.clipboard().text() == ""


def test_a_draft_is_offered_only_for_people_and_the_dialog_goes_with_its_study(desk):
    run(desk, "export_report")
    dialog = shown(desk, ExportOptionsDialog)
    assert [dialog.format.itemData(n) for n in range(dialog.format.count())] == ["pdf", "text"]
    with desk.qtbot.waitSignal(dialog.rejected):
        desk.session.open(2)


def test_a_pdf_has_the_heading_the_ticked_images_and_no_unsigned_addendum(signed_desk, tmp_path):
    desk = signed_desk
    run(desk, "letterhead")
    heading = shown(desk, LetterheadDialog)
    heading.details.setPlainText("line\n" * 9)
    assert not heading.save_button.isEnabled()
    heading.name.setText("General Hospital")
    heading.details.setPlainText("Radiology")
    heading.save_button.click()
    desk.reading.addenda.begin()
    desk.type("Half a thought", desk.panel.addenda.editor)
    run(desk, "export_report")
    dialog = shown(desk, ExportOptionsDialog)
    assert [box.isChecked() for box in dialog.images.values()] == [True, False]
    for box in dialog.images.values():
        box.toggle()
    dialog.button.click()
    save_as(desk, tmp_path / "report.pdf")
    text = "".join(pdf_pages(tmp_path / "report.pdf"))
    assert all(each in text for each in ("General Hospital", "Signed words.", "Lateral view"))
    assert not any(each in text for each in ("Frontal view", "Half a thought"))
    assert "addendum that you are writing is not signed" in desk.notices()


def test_an_identity_conflict_must_be_ticked_off(signed_desk, clinic, tmp_path):
    desk = signed_desk
    clinic.add(PatientName="Roe^Richard", StudyInstanceUID="1.2.9")
    desk.session.refresh()
    desk.wait(lambda: desk.session.case.conflicts)
    run(desk, "export_report")
    dialog = shown(desk, ExportOptionsDialog)
    dialog.format.setCurrentIndex(dialog.format.findData("hl7"))
    assert not dialog.button.isEnabled()
    dialog.identity_checked.click()
    dialog.button.click()
    save_as(desk, tmp_path / "report.hl7")
    assert b"|Doe^Jane|" in (tmp_path / "report.hl7").read_bytes()


def test_printing_gives_the_same_pages_and_says_where(signed_desk, tmp_path):
    told = []
    signed_desk.window.notifier.status_posted.connect(told.append)
    run(signed_desk, "print_report")
    shown(signed_desk, ExportOptionsDialog).button.click()
    dialog = shown(signed_desk, PrintDialog)
    dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
    with signed_desk.qtbot.waitSignal(dialog.printed):
        dialog.done(PrintDialog.DialogCode.Accepted)
    text = "".join(pdf_pages(tmp_path / "printed.pdf"))
    assert all(each in text for each in ("Doe, Jane", "Signed words.", "Frontal view"))
    assert told[-1].endswith("printed.pdf")
    assert os.name == "nt" or (tmp_path / "printed.pdf").stat().st_mode & 0o077 == 0


def test_the_research_export_warns_and_writes_a_new_folder(signed_desk, tmp_path):
    run(signed_desk, "export_research")
    dialog = shown(signed_desk, ResearchDialog)
    assert "burned into" in dialog.notices.notices()[0].text
    dialog.export_into(tmp_path)
    signed_desk.wait(dialog.start_button.isVisible)
    assert "Studies: 1. Images: 2." in dialog.notices.notices()[1].text
    (table,) = tmp_path.glob("hrgr-research-*/reports.csv")
    assert "Signed words." in table.read_text(encoding="utf-8")
