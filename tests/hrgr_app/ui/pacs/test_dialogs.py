"""The PACS and RIS dialogs, status buttons and notices, in the real window."""

from functools import partial

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from hrgr_app.jobs import network as network_jobs
from hrgr_app.services.pacs.nodes import remote_nodes, save_remote_node
from hrgr_app.services.pacs.outbox import outbox_entries
from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import REOPEN_SECONDS
from hrgr_app.services.worklist import all_studies
from hrgr_app.ui.pacs.connections import (
    ConnectionsDialog,
    LocalNodeDialog,
    RemoteNodeDialog,
)
from hrgr_app.ui.pacs.outbox import OutboxDialog
from hrgr_app.ui.pacs.search import SearchDialog
from hrgr_app.ui.pacs.sign_in import PacsSignInDialog
from hrgr_db.records import DeliveryState
from tests.support.keyrings import use_memory_keyring
from tests.support.orthanc import running_orthanc
from tests.support.pacs import cells, film, opened, signed_study, states, storescu
from tests.support.ports import free_port
from tests.support.scripted_web import scripted_web
from tests.support.servers import Relay, Ris, acknowledgement


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orthanc")
    with running_orthanc(folder) as running:
        running.put(
            film(folder, 7, PatientID="P1", PatientName="Patient^Number1", StudyDate="20200101"),
            film(folder, 8, size=400, PatientID="P8", PatientName="<b>Roe</b>^Richard"),
        )
        yield running


@pytest.fixture
def ris():
    with Ris() as running:
        yield running


def connect(gui, node):
    network = gui.window.jobs.network
    save_remote_node(gui.window.jobs.workspace, node)
    network.refresh()
    gui.wait(lambda: node in network.status.nodes)


def test_a_pacs_is_tested_saved_and_removed(gui, workspace, orthanc):
    assert not gui.window.commands["search_pacs"].isEnabled()
    connections = opened(gui, ConnectionsDialog, "connections")
    connections.add_pacs.click()
    dialog = opened(gui, RemoteNodeDialog)
    dialog.save_button.click()
    gui.wait(lambda: "is not a host name" in dialog.outcome.text())
    dialog.host.setText("127.0.0.1")
    dialog.port.setText(str(orthanc.port))
    for title, said in (("WRONG", "PACS rejected the call"), ("ORTHANC", "PACS answered.")):
        dialog.ae_title.setText(title)
        dialog.test_button.click()
        gui.wait(lambda said=said: said in dialog.outcome.text())
    assert remote_nodes(workspace) == []
    dialog.save_button.click()
    gui.wait(lambda: cells(connections.table))
    assert remote_nodes(workspace) == [orthanc.node(name="PACS")]
    assert gui.window.commands["search_pacs"].isEnabled()
    connections.remove_button.click()
    next(b for b in opened(gui, QMessageBox).buttons() if b.text() == "Remove").click()
    gui.wait(lambda: not cells(connections.table))


def test_a_dicomweb_pacs_is_set_up_and_its_secret_is_changed(gui, workspace, monkeypatch):
    ring, accepted = use_memory_keyring(monkeypatch), ["Bearer first"]
    ring.priority = 0.5  # That of the keyring which is a plain file.
    with scripted_web() as web:
        web.answer = lambda r: r.headers["Authorization"] not in accepted and (401, {}, b"")
        connections = opened(gui, ConnectionsDialog, "connections")
        connections.add_pacs.click()
        dialog = opened(gui, RemoteNodeDialog)
        assert (dialog.ae_title.isVisible(), dialog.url.isVisible()) == (True, False)
        dialog.protocol.setCurrentIndex(1)
        dialog.login.setCurrentIndex(dialog.login.findData("token"))
        shown = [each.isVisible() for each in (dialog.ae_title, dialog.user, dialog.secret)]
        dialog.save_button.click()
        assert (shown, "Give a URL" in dialog.outcome.text()) == ([False, False, True], True)
        dialog.url.setText(web.url)
        dialog.secret.setText("first")
        dialog.test_button.click()
        gui.wait(lambda: dialog.outcome.text() == "PACS answered.")
        dialog.save_button.click()
        gui.wait(lambda: cells(connections.table))
        assert cells(connections.table)[0][:3] == ["PACS", "PACS", web.url]
        assert ("no keyring" in connections.warning.text(), ring.kept) == (True, {})
        connections.test_button.click()
        gui.wait(lambda: connections.outcome.text() == "PACS answered.")
        connections.edit_button.click()
        dialog = opened(gui, RemoteNodeDialog)
        dialog.login.setCurrentIndex(dialog.login.findData("password"))
        dialog.user.setText("hrgr")
        dialog.save_button.click()
        gui.wait(lambda: "has not been entered" in connections.warning.text())
        gui.wait(lambda: connections._selected().user)
        connections.reject()

        ring.priority, accepted[0] = 1, "Basic aHJncjpzZWNvbmQ="  # hrgr:second
        dialog = opened(gui, PacsSignInDialog, "pacs_sign_in")
        assert (dialog.user.text(), dialog.user.isVisible()) == ("hrgr", True)
        for typed, said in (("first", "did not accept"), ("second", "The PACS accepted it")):
            dialog.secret.setText(typed)
            dialog.sign_in_button.click()
            gui.wait(lambda said=said: said in dialog.outcome.text())
    assert (list(ring.kept.values()), dialog.secret.text()) == (["second"], "")


def test_a_received_study_is_listed_and_drafted_while_the_open_one_stays(
    add_study, open_gui, workspace, tmp_path
):
    add_study(1)
    gui, port = open_gui(prepares=True), free_port()
    signs = gui.window.pacs.status_buttons
    gui.wait_for_draft()
    assert not signs.receiver.isVisible()
    opened(gui, ConnectionsDialog, "connections").local_node_button.click()
    dialog = opened(gui, LocalNodeDialog)
    dialog.receives.setChecked(True)
    dialog.port.setText(str(port))
    dialog.save_button.click()
    gui.wait(lambda: "at least one allowed sender" in dialog.outcome.text())
    dialog.callers.setPlainText("MODALITY @ 127.0.0.1\n\n")
    dialog.save_button.click()
    gui.wait(lambda: signs.receiver.isVisible() and signs.receiver.text() == "Receiving")

    storescu(port, film(tmp_path, 2), calling="OTHER")
    gui.wait(lambda: "OTHER at 127.0.0.1 was turned away" in gui.notices())
    storescu(port, film(tmp_path, 2))
    gui.wait(lambda: gui.window.worklist.model.rowCount() == 2 and open_case(workspace, 2).offer)
    assert gui.session.case.study.id == 1

    second = open_gui()
    second.wait(lambda: "Another program or window is using port" in second.notices())
    assert second.window.pacs.status_buttons.receiver.text() == "Not receiving"


def test_priors_are_fetched_for_the_open_study(gui, orthanc):
    connect(gui, orthanc.node())
    gui.press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier)
    gui.wait(lambda: gui.window.viewer_controllers.priors.priors)
    gui.wait(lambda: "Patient, Number1: 1." in gui.window.status.message.text())
    gui.wait(lambda: gui.window.worklist.model.rowCount() == 3)
    assert (gui.session.case.study.id, gui.window.worklist.model.waiting) == (1, 2)


def search(gui, name):
    dialog = opened(gui, SearchDialog, "search_pacs")
    gui.qtbot.keyClicks(dialog.name, name + "\r")
    gui.wait(lambda: cells(dialog.table))
    return dialog


def test_a_retrieval_that_ends_after_its_dialog_swaps_no_patient(gui, orthanc):
    connect(gui, orthanc.node())
    dialog = search(gui, "<b>roe")
    assert cells(dialog.table)[0][:2] == ["<b>Roe</b>, Richard", "P8"]
    dialog.retrieve_button.click()
    dialog.reject()
    gui.wait(lambda: gui.window.status.message.text() == "Studies retrieved: 1.")
    gui.wait_for_database()
    assert (gui.session.case.study.id, gui.session.is_busy) == (1, False)


def test_the_window_works_and_quits_while_a_pacs_and_a_ris_hang(
    gui, workspace, orthanc, ris, monkeypatch
):
    monkeypatch.setattr(network_jobs, "_LAST_SEND_SECONDS", 0)
    ris.answer = lambda own: None
    with Relay(orthanc.port, down=100_000) as relay:
        connect(gui, orthanc.node(port=relay.port))
        connect(gui, ris.node())
        dialog = search(gui, "<b>roe")
        dialog.retrieve_button.click()
        dialog.reject()
        gui.wait(relay.tripped.is_set)
        assert gui.window.pacs.status_buttons.retrieval.isVisible()
        gui.activate()
        gui.window.jobs.settings.set(REOPEN_SECONDS, 0)
        gui.sign()
        gui.wait(ris.heard.is_set)
        gui.close()
    # Had quitting waited for the time-out, that would be on record as a failure.
    (entry,) = outbox_entries(workspace)
    assert (entry.state, entry.failure, len(list(all_studies(workspace)))) == (
        DeliveryState.WAITING,
        "",
        2,
    )


def test_a_report_signed_just_before_quitting_still_leaves(gui, workspace, ris, monkeypatch):
    monkeypatch.setattr(network_jobs, "_LAST_SEND_SECONDS", 60)
    connect(gui, ris.node())
    gui.sign()
    gui.close()
    assert (states(workspace), len(ris.messages)) == ([DeliveryState.SENT], 1)


def test_a_failure_stays_in_sight_until_a_retry_mends_it(open_gui, workspace, ris, tmp_path):
    ris.answer = partial(acknowledgement, code="AE", text="<i>No order</i>")
    save_remote_node(workspace, ris.node())
    signed_study(workspace, tmp_path)
    gui = open_gui()
    sign = gui.window.pacs.status_buttons.outbox
    gui.wait(lambda: "could not be delivered. Waiting in the outbox: 1." in gui.notices())
    assert sign.text() == "Not sent: 1"
    sign.click()
    dialog = opened(gui, OutboxDialog)
    gui.wait(lambda: dialog.outcome.text())
    assert dialog.outcome.text() == "RIS did not accept the report (AE: <i>No order</i>)."
    assert cells(dialog.table)[0][:4] == ["Doe, Jane", "P001", "Report", "RIS"]
    assert not dialog.release_button.isVisible()
    ris.answer = acknowledgement
    dialog.retry_button.click()
    gui.wait(lambda: cells(dialog.table)[0][5].startswith("Sent"))
    gui.wait(lambda: sign.text() == "Outbox empty")
    assert ("not be delivered" in gui.notices(), dialog.outcome.text()) == (False, "")
