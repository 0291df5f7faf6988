import pytest

from hrgr_app.services.audit import audit_trail
from hrgr_app.services.corrections import (
    move_study,
    plan_move,
    plan_removal,
    reinstate_study,
    remove_study,
)
from hrgr_app.services.pacs.nodes import save_remote_node
from hrgr_app.services.pacs.outbox import (
    outbox_entries,
    queue_signed_report,
    retry_entries,
    withdraw_entries,
)
from hrgr_app.services.pacs.sending import send_due
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.transport import Cancellation
from hrgr_db import outbox
from tests.support.corrections import CHILD, RIGHT, audit_actions, move, remove
from tests.support.pacs import add_addendum, signed_study, states
from tests.support.servers import Ris, field


@pytest.fixture
def ris(workspace):
    with Ris() as running:
        save_remote_node(workspace, running.node())
        yield running


def send(workspace, *, vouching=False):
    every = [entry.id for entry in outbox_entries(workspace)]
    retry_entries(workspace, every, identity_checked=vouching)
    return send_due(workspace, Cancellation())


def patients(ris):
    return [field(message, "PID", 3).split("^")[0] for message in ris.messages]


@pytest.mark.both_databases
def test_a_report_that_has_gone_is_named_and_goes_again_only_when_told(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    send(workspace)
    said = move(workspace, study)
    assert f"{ris.node().name} has already received" in said
    assert "copied" not in said
    assert (send(workspace), states(workspace)) == (0, ["held"])
    assert (send(workspace, vouching=True), patients(ris)) == (1, ["P001", "R900"])
    assert field(ris.messages[0], "MSH", 9) != field(ris.messages[1], "MSH", 9)
    assert audit_actions(workspace, study)[2:] == ["exported", "sent", "moved", "exported", "sent"]
    assert list(audit_trail(workspace))[-1].facts["to"] == ris.node().name


def test_nothing_that_waited_or_is_added_goes_by_itself_after_a_move(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    add_addendum(workspace, study, "First.")
    move(workspace, study)
    assert states(workspace) == ["withdrawn", "held"]
    send(workspace, vouching=True)
    add_addendum(workspace, study, "Second.")
    assert (send(workspace), states(workspace)[-1], patients(ris)) == (0, "held", ["R900"])


def test_vouching_for_one_patient_does_not_outlast_a_move_to_another(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    move(workspace, study)
    retry_entries(workspace, [1], identity_checked=True)
    withdraw_entries(workspace, [1])
    move(workspace, study, CHILD)
    queue_signed_report(workspace, study)
    assert (send(workspace), states(workspace)) == (0, ["held"])


def test_a_withdrawn_report_that_had_partly_gone_is_held_whole(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    with workspace.db.write() as tx:
        outbox.renew_claim(tx, claimed := outbox.claim_next(tx, ()), ["hl7"])
        outbox.release_claim(tx, claimed)
    withdraw_entries(workspace, [claimed.id])
    assert "held in the outbox" in move(workspace, study)
    assert (send(workspace, vouching=True), patients(ris)) == (1, ["R900"])


def test_a_report_that_is_being_sent_stops_the_move(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    with workspace.db.write() as tx:
        claimed = outbox.claim_next(tx, ())
    with pytest.raises(HrgrError, match="being sent"):
        move(workspace, study)
    with workspace.db.write() as tx:
        outbox.release_claim(tx, claimed)
    move(workspace, study)
    retry_entries(workspace, [claimed.id], identity_checked=True)
    with pytest.raises(outbox.ClaimLostError), workspace.db.write() as tx:
        outbox.renew_claim(tx, claimed, ())


def test_a_removed_studys_report_is_withdrawn_and_returns_with_it(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    assert "withdrawn from the outbox" in remove(workspace, study)
    with pytest.raises(HrgrError, match="has been removed"):
        queue_signed_report(workspace, study)
    assert (send(workspace, vouching=True), ris.messages) == (0, [])
    reinstate_study(workspace, study, "A slip")
    assert (states(workspace), send(workspace, vouching=True)) == (["held"], 1)


def test_nobody_confirms_unaware_that_the_report_has_just_gone(workspace, ris, tmp_path):
    study = signed_study(workspace, tmp_path)
    moving, removal = plan_move(workspace, study, RIGHT), plan_removal(workspace, study)
    assert send(workspace) == 1
    with pytest.raises(HrgrError, match="changed in the meantime"):
        move_study(workspace, moving, "Wrong patient")
    with pytest.raises(HrgrError, match="changed in the meantime"):
        remove_study(workspace, removal, "A test film")
    assert "already received" in move(workspace, study)
