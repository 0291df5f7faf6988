"""What the window shows and asks where a study's identity is in doubt."""

from PIL import Image
from PySide6.QtWidgets import QMessageBox, QPushButton

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.pacs.nodes import remote_nodes, save_remote_node
from hrgr_app.services.worklist import all_studies
from hrgr_app.ui.corrections.audit_trail import AuditTrailDialog
from hrgr_app.ui.corrections.dialogs import MoveDialog
from hrgr_app.ui.pacs.connections import RemoteNodeDialog
from hrgr_app.ui.pacs.outbox import OutboxDialog
from tests.support.corrections import remove
from tests.support.deliveries import write_rejection_note
from tests.support.images import phantom
from tests.support.pacs import cells, film, opened, sign, signed_study, states
from tests.support.scripted_pacs import scripted_pacs
from tests.support.servers import Ris


def test_a_rejected_image_leaves_the_screen_and_the_reader_is_told(open_gui, workspace, tmp_path):
    import_paths(workspace, [film(tmp_path), film(tmp_path, view=2, ViewPosition="LL")])
    gui = open_gui()
    gui.wait_for_draft()
    gui.type(" Mine.")
    gui.window.importer.start([write_rejection_note(tmp_path / "note", "1.2.1.1.1")])
    gui.wait(lambda: "rejected for patient safety reasons" in gui.notices())
    gui.wait(lambda: "nothing in the report rests on it" in gui.notices())
    viewports = gui.reading.viewer.panel.grid.viewports
    assert ([viewport.shown.view for viewport in viewports], gui.findings[-6:]) == (
        ["lateral"],
        " Mine.",
    )
    trail = opened(gui, AuditTrailDialog, "audit_trail")
    gui.wait(lambda: cells(trail.table))
    assert cells(trail.table)[-1][1::3] == ["Image rejected", "For patient safety reasons"]


def test_a_study_that_was_removed_and_sent_again_says_so(open_gui, workspace, tmp_path):
    remove(workspace, import_paths(workspace, [film(tmp_path)]).first_study)
    import_paths(workspace, [film(tmp_path), film(tmp_path, view=2)])
    gui = open_gui()
    gui.wait_for_draft()
    assert all(words in gui.notices() for words in ("was then sent again", "A test film"))


def test_a_shared_accession_is_shown_and_released_from_the_outbox(open_gui, workspace, tmp_path):
    with Ris() as ris:
        save_remote_node(workspace, ris.node())
        signed_study(workspace, tmp_path, AccessionNumber="A1")
        import_paths(workspace, [film(tmp_path, 2, AccessionNumber="A1", PatientID="P2")])
        gui = open_gui()
        gui.wait(lambda: "also on another study, of Doe, Jane (ID P001" in gui.notices())
        dialog = opened(gui, OutboxDialog, "outbox")
        gui.wait(dialog.release_button.isVisible)
        assert ("same accession number" in dialog.outcome.text(), ris.messages) == (True, [])
        dialog.release_button.click()
        gui.wait(lambda: states(workspace) == ["sent"])


def test_a_reader_consents_to_unchecked_sending_by_name(gui, workspace, tmp_path):
    with scripted_pacs(offers_search=False) as pacs:
        save_remote_node(workspace, pacs.node())
        signed_study(workspace, tmp_path, 3)
        gui.window.jobs.network.refresh()
        gui.wait(lambda: "could not be delivered" in gui.notices())
        dialog = RemoteNodeDialog(
            gui.window.jobs.workspace,
            gui.window.jobs.database,
            gui.window.jobs.network,
            pacs.node(),
            gui.window,
            is_new=False,
        )
        dialog.open()
        dialog.unchecked.click()
        dialog.save_button.click()
        gui.wait(lambda: states(workspace) == ["sent"])
    (consent,) = (each for each in audit_trail(workspace) if each.act == "allowed_unchecked")
    assert (consent.reader, remote_nodes(workspace)[0].sends_unchecked) == ("Reader One", True)


def test_a_table_with_other_ids_is_imported_once_they_are_called_pseudonyms(
    open_gui, workspace, tmp_path
):
    table = tmp_path / "site.csv"
    table.write_text(f"study,patient,images,findings\nS1,X1,{film(tmp_path).name},Clear.\n")
    gui = open_gui(paths=[table])
    gui.wait(lambda: "Import it only if they are pseudonyms" in gui.notices())
    assert ("has the patient ID P001" in gui.notices(), list(all_studies(workspace))) == (True, [])
    buttons = gui.window.notices.findChildren(QPushButton)
    next(each for each in buttons if each.text() == "They are pseudonyms").click()
    gui.wait_for_study(1)
    assert (gui.findings, "P001" in gui.notices()) == ("Clear.", False)


def test_pictures_that_the_window_is_started_with_are_not_joined_unasked(
    open_gui, workspace, tmp_path
):
    files = [tmp_path / f"{seed}.png" for seed in range(3)]
    for seed, file in enumerate(files):
        Image.fromarray(phantom(seed=seed)).save(file)
    gui = open_gui(paths=files)
    question = opened(gui, QMessageBox)
    next(each for each in question.buttons() if each.text() == "Separate studies").click()
    gui.wait(lambda: not gui.window.importer.is_running)
    assert [len(each.views) for each in all_studies(workspace)] == [1, 1, 1]


def test_a_refused_move_shows_what_it_would_do_now(gui, workspace):
    dialog = opened(gui, MoveDialog, "move_study")
    dialog.picker.search.setText("number2")
    gui.wait(lambda: dialog.picker.found)
    dialog.picker.table.go_to(0)
    dialog.reason.setText("Wrong patient")
    gui.wait(dialog.confirm_button.isEnabled)
    sign(workspace, 1)
    dialog.confirm_button.click()
    gui.wait(lambda: "The signed report stays" in dialog.consequences.text())
    assert "changed in the meantime" in dialog.outcome.text()
