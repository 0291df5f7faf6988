"""The real window, with passwords: signing in, locking, and the Accounts dialog."""

import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QDeadlineTimer, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QMenu

from hrgr_app.services import accounts
from hrgr_app.services.leases import current_leases
from hrgr_app.services.reading import open_case
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.accounts import privacy
from hrgr_app.ui.accounts.dialogs import AccountForm, AccountsDialog
from hrgr_app.ui.common.dialogs import Dialog, show_text
from hrgr_app.ui.corrections.dialogs import CorrectionDialog
from hrgr_db.records import Role
from tests.support.accounts import PASSWORD, account_entries, add_account, type_password
from tests.support.pacs import cells, opened
from tests.support.report_driver import acknowledge_all, give_impression
from tests.support.window import WindowDriver


def on_screen():
    off = Qt.WidgetAttribute.WA_DontShowOnScreen
    return [w for w in QApplication.topLevelWidgets() if w.isVisible() and not w.testAttribute(off)]


def assert_locked(gui):
    screen = gui.window.lock.screen
    assert (gui.window.reader.is_locked, on_screen()) == (True, [screen])
    texts = [each.text() for kind in (QLabel, QLineEdit) for each in screen.findChildren(kind)]
    assert "Number" not in " ".join([screen.windowTitle(), *texts])


def signed_in(open_gui, name):
    gui = open_gui(reader=None)
    assert_locked(gui)
    gui.wait_for_database()
    assert gui.session.case is None
    type_password(gui, name)
    gui.activate()
    gui.wait_for_draft()
    return gui


def test_the_key_hides_every_window_and_nothing_typed_is_lost(add_study, open_gui, workspace):
    add_study(1)
    add_account(workspace, "Ann", "attending")
    add_account(workspace, "Rita", "resident")
    gui = signed_in(open_gui, "Ann")
    gui.reading.viewer.detach(takes_focus=False)
    dialog = opened(gui, CorrectionDialog, "remove_study")
    dialog.reason.setFocus()
    gui.qtbot.keyClicks(dialog.reason, "Half a reas")
    gui.type(" Typed last.")
    QGuiApplication.clipboard().setText("The report of Number1")

    gui.qtbot.keyClick(dialog.reason, Qt.Key.Key_F12)
    assert_locked(gui)
    show_text(gui.window, "Late", "Patient Number1")
    QMenu("Patient Number1", gui.panel).popup(gui.window.pos())
    assert_locked(gui)
    gui.wait(lambda: "Typed last." in open_case(workspace, 1).report.findings.text)
    type_password(gui, "Ann", "not the password")
    assert QGuiApplication.clipboard().text() == ""
    assert "wrong" in gui.window.lock.screen.problem.text()
    assert_locked(gui)

    type_password(gui, "Ann")
    late = next(each for each in gui.window.findChildren(Dialog) if each.windowTitle() == "Late")
    assert set(on_screen()) == {gui.window, gui.reading.viewer.panel, dialog, late}
    assert QGuiApplication.clipboard().text() == "The report of Number1"
    gui.qtbot.keyClicks(dialog.reason, "on")
    assert (dialog.reason.text(), gui.findings.endswith("Typed last.")) == ("Half a reason", True)

    gui.window.commands["switch_user"].trigger()
    type_password(gui, "Rita")
    assert set(on_screen()) == {gui.window, gui.reading.viewer.panel}
    assert gui.window.top_bar.reader_button.text() == "Rita (Resident)"
    offered = [gui.window.commands[name].isEnabled() for name in ("accounts", "remove_study")]
    assert (offered, gui.findings.endswith("Typed last.")) == ([False, False], True)
    assert [who for act, who, _ in account_entries(workspace) if act == "locked"] == ["Ann"] * 2


def test_an_idle_window_locks_and_so_does_a_disabled_users(
    add_study, open_gui, workspace, monkeypatch
):
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(privacy, "time", SimpleNamespace(time=lambda: clock.now))
    add_study(1)
    ann, ada = (
        add_account(workspace, "Ann", "attending"),
        add_account(workspace, "Ada", "administrator"),
    )
    gui = signed_in(open_gui, "Ann")

    def pass_minutes(minutes):
        clock.now += 60 * minutes
        gui.window.lock.poll()
        gui.wait_for_database()

    for act in (
        lambda: QTest.keyClick(gui.window.windowHandle(), Qt.Key.Key_Shift),
        gui.window.reader.note_activity,
    ):
        pass_minutes(9)
        act()
    pass_minutes(9)
    assert not gui.window.reader.is_locked
    pass_minutes(2)
    assert_locked(gui)

    lease = gui.session.lease
    gui.wait(lambda: current_leases(workspace))
    lease._attended, lease._pointer = QDeadlineTimer(0), QPoint(-1, -1)  # Someone moves the mouse.
    lease.renew()
    gui.wait(lambda: not current_leases(workspace))
    assert ("locked", "Ann", "idle") in account_entries(workspace)

    type_password(gui, "Ann")
    gui.wait(lambda: current_leases(workspace))
    before = gui.findings
    clock.now += 3600  # The computer slept, and this key wakes it before any timer fires.
    QTest.keyClick(gui.window.windowHandle(), Qt.Key.Key_X)
    assert_locked(gui)
    assert gui.findings == before

    type_password(gui, "Ann")
    with Workspace(workspace.folder) as elsewhere:
        elsewhere.reader = ada
        accounts.set_disabled(elsewhere, ann, True)
    gui.wait(lambda: pass_minutes(0) or gui.window.reader.is_locked)
    gui.window.lock.screen.close()
    assert on_screen() == []


def test_a_lone_reader_takes_the_step_to_passwords_and_adds_a_resident(gui, workspace):
    def fill(title, password):
        def found():
            forms = gui.window.findChildren(AccountForm)
            return [each for each in forms if each.isVisible() and each.windowTitle() == title]

        gui.wait(found)
        (form,) = found()
        form.password.setText(password)
        form.repeated.setText(password)
        return form

    gui.form.findings.setFocus()
    gui.press(Qt.Key.Key_F12)
    assert_locked(gui)
    gui.window.lock.screen.button.click()
    gui.activate()

    dialog = opened(gui, AccountsDialog, "accounts")
    dialog.add.click()
    fill("Choose your password", PASSWORD).save.click()
    form = fill("Add a user", "for one day")
    form.name.setText("Rita")
    form.save.click()
    gui.wait(lambda: dialog.table.topLevelItemCount() == 2)
    assert [list(row) for row in cells(dialog.table)] == [
        ["Reader One", "Attending, Administrator", "Password"],
        ["Rita", "Resident", "Temporary password"],
    ]
    dialog.idle_minutes.setValue(3)
    dialog.reject()
    gui.window.lock.poll()
    gui.wait_for_database()
    assert not gui.window.reader.is_locked

    assert account_entries(workspace)[-1] == ("configured", "Reader One", "idle_minutes=3")

    gui.window.commands["switch_user"].trigger()
    type_password(gui, "Rita", "for one day")
    gui.window.lock.screen.cancel.click()
    type_password(gui, "Rita", "for one day")
    assert_locked(gui)
    screen = gui.window.lock.screen
    screen.new_password.setText("only Rita knows")
    screen.repeated.setText("only Rita knows")
    screen.button.click()
    gui.wait(lambda: not gui.window.reader.is_locked)
    assert (workspace.reader.name, workspace.reader.roles) == ("Rita", {Role.RESIDENT})


@pytest.mark.both_databases
def test_a_resident_and_an_attending_sign_in_turn_with_locks_between(
    add_study, open_gui, workspace, qtbot, monkeypatch
):
    """On SQLite they share one window. On PostgreSQL each has a station of their own."""
    add_study(1)
    add_account(workspace, "Rita", "resident")
    add_account(workspace, "Ann", "attending")
    monkeypatch.setenv("HRGR_STATION", "Room 1")
    first = signed_in(open_gui, "Rita")
    give_impression(first)
    first.type(" Old rib")
    first.press(Qt.Key.Key_F12)
    assert_locked(first)
    type_password(first, "Rita")
    first.activate()
    first.type(" fracture.")
    assert first.panel.sign_button.text().startswith("Sign as preliminary")
    first.wait(lambda: first.reading.signing.is_armed)
    first.press_sign()
    first.wait(lambda: first.panel.confirmation.isVisible() or first.session.is_busy)
    acknowledge_all(first)
    first.wait(lambda: first.panel.review.note.text() == "It waits for an attending.")
    assert open_case(workspace, 1).signature is None
    first.press(Qt.Key.Key_F12)
    assert_locked(first)

    with ExitStack() as cleanup:
        second = first
        if workspace.is_shared:
            monkeypatch.setenv("HRGR_STATION", "Room 2")
            monkeypatch.setenv("LOGNAME", "room2")
            second = WindowDriver(qtbot, cleanup.enter_context(Workspace(workspace.folder)))
            cleanup.callback(second.abandon)
        type_password(second, "Ann")
        second.activate()
        second.session.open(1)
        second.wait_for_study(1)
        if second.session.lease.elsewhere:  # Rita's window still has it open, behind its lock.
            second.session.take_over()
        second.wait(lambda: second.panel.sign_button.text().startswith("Co-sign"))
        second.wait(lambda: second.session.is_editable)
        assert second.findings.endswith("Old rib fracture.")
        second.wait(lambda: second.reading.signing.is_armed and second.reading.images.is_complete)
        second.press_sign()
        second.wait(lambda: second.panel.confirmation.isVisible() or second.session.is_busy)
        acknowledge_all(second)
        second.wait(lambda: open_case(workspace, 1).signature)
        second.window.commands["lock"].trigger()

    type_password(first, "Rita")
    first.wait(lambda: first.window.reminders.cosigned.text() == "1 co-signed")
    first.wait(lambda: "Reported by Rita, and co-signed by Ann" in first.panel.signature.text())
    steps = [(act, who) for act, who, _ in account_entries(workspace) if "sign" in act]
    assert steps == [
        *[("signed_in", "Rita")] * 2,
        *[(act, "Ann") for act in ("signed_in", "signed", "cosigned")],
        ("signed_in", "Rita"),
    ]
