"""Every protected service, tried by every role that may not use it."""

import ast
from dataclasses import replace
from inspect import currentframe
from pathlib import Path
from traceback import walk_stack

import pytest

import hrgr_app.services
from hrgr_app.services import accounts, corrections, findings, models, reading, templates
from hrgr_app.services.accuracy import Selection, read_accuracy
from hrgr_app.services.annotations import save_annotation
from hrgr_app.services.approved_words import change_approved_words
from hrgr_app.services.audit import audit_trail, filtered_trail
from hrgr_app.services.backup import copy_workspace
from hrgr_app.services.critical_results import record_call
from hrgr_app.services.directory import Directory
from hrgr_app.services.export.research import export_collection
from hrgr_app.services.importing.archive import import_archive
from hrgr_app.services.importing.collections import import_collection_study
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.layouts import change_layouts
from hrgr_app.services.leases import new_holder, take_over
from hrgr_app.services.pacs import nodes, outbox
from hrgr_app.services.restore import restore_workspace
from hrgr_app.services.roles import NotAllowedError, Permission, require_of_reader
from hrgr_app.services.settings import choose_report_language, store_settings
from hrgr_app.services.sharing import move_to_server
from hrgr_app.services.training import examples, model_transfer, runs
from hrgr_core.annotations import Annotation, AnnotationKind
from hrgr_core.errors import HrgrError
from hrgr_core.interop.network.nodes import LocalNode, NodeKind, RemoteNode
from hrgr_core.reports.critical import Call, Outcome
from hrgr_core.reports.report import Report
from hrgr_core.templates.editing import retire
from hrgr_db import audit
from hrgr_db.columns import now
from hrgr_db.cosignatures import Feedback
from hrgr_db.records import Role
from tests.support.accounts import act_as, add_account
from tests.support.corrections import RIGHT
from tests.support.exporting import Clinic
from tests.support.images import write_dicom

READERS, SENIORS = {"resident", "attending"}, {"attending", "administrator"}
ATTENDING, ADMINISTRATOR = {"attending"}, {"administrator"}
SERVICES = Path(hrgr_app.services.__file__).parent


def protected_services(site, folder):
    """Return pairs of the roles that may make a call, and the call."""
    clinic = Clinic(site, folder)
    signed = clinic.sign(clinic.add())
    someone, library = site.reader, templates.open_library(site).library
    retiring = retire(library, [next(iter(library)).id])
    moving = corrections.plan_move(site, signed, RIGHT)
    removal = corrections.plan_removal(site, signed)
    ris = RemoteNode(name="RIS", kind=NodeKind.RIS, host="127.0.0.1", port=1, takes_reports=True)
    nodes.save_remote_node(site, ris)
    outbox.queue_signed_report(site, signed)
    (entry,) = outbox.outbox_entries(site)
    box = Annotation(1, AnnotationKind.BOX, ((1, 1), (5, 5)), finding="pneumothorax")
    teaching = replace(box, for_training=True)

    azygos = findings.FindingForm("Azygos lobe", ["An azygos lobe is present."])
    finding = findings.add_finding(site, azygos)
    unread = clinic.case(clinic.add(StudyInstanceUID="1.2.3.2")).study
    report, call = Report(impression="Normal."), Call("Dr Lee", now(), None, Outcome.REACHED)
    waiver = replace(call, outcome=Outcome.NOT_NEEDED)

    def start_run():
        with runs.locked_run(site) as run:
            run.start("Someone")

    def resume_run():
        with runs.locked_run(site) as run:
            run.check_may_resume()

    def choose_language():
        with site.db.write() as tx:
            choose_report_language(tx, None, site.reader)

    calls = [
        (SENIORS, lambda: templates.make_change(site, library, retiring, "Someone")),
        (SENIORS, lambda: templates.reverse_change(site, 1, "Someone")),
        (SENIORS, lambda: change_layouts(site, None, lambda layouts: layouts)),
        (SENIORS, lambda: change_approved_words(site, approve=["azygos"])),
        (SENIORS, lambda: store_settings(site, None, {"a": 1}, templates.THRESHOLD.needs)),
        (SENIORS, lambda: corrections.move_study(site, moving, "A reason")),
        (SENIORS, lambda: corrections.remove_study(site, removal, "A reason")),
        (SENIORS, lambda: corrections.reinstate_study(site, signed, "A reason")),
        (SENIORS, lambda: clinic.export(signed, "hl7", identity_checked=True)),
        (SENIORS, lambda: outbox.retry_entries(site, [entry.id], identity_checked=True)),
        (SENIORS, lambda: outbox.release_held_entry(site, entry)),
        (SENIORS, lambda: outbox.withdraw_entries(site, [entry.id])),
        (SENIORS, lambda: import_collection_study(site, None, None, None)),
        (SENIORS, lambda: save_annotation(site, signed, teaching, site.reader)),
        (READERS, lambda: save_annotation(site, unread.id, box, site.reader)),
        (SENIORS, lambda: import_archive(site, None)),
        (SENIORS, lambda: export_collection(site, folder / "research")),
        (SENIORS, lambda: examples.set_excluded(site, signed, True, "Someone")),
        (SENIORS, start_run),
        (SENIORS, resume_run),
        (SENIORS, lambda: runs.discard_run(site)),
        (SENIORS, lambda: findings.add_finding(site, azygos)),
        (SENIORS, lambda: findings.edit_finding(site, finding, azygos)),
        (SENIORS, lambda: findings.set_retired(site, azygos.name, True)),
        (SENIORS, lambda: read_accuracy(site).select(Selection(reader="Somebody else"))),
        (ADMINISTRATOR, lambda: list(audit_trail(site))),
        (ADMINISTRATOR, lambda: filtered_trail(site, None, audit.AuditFilter())),
        (ADMINISTRATOR, lambda: accounts.set_idle_minutes(site, 240)),
        (ADMINISTRATOR, lambda: models.activate(site, "starter", "Someone")),
        (ADMINISTRATOR, lambda: models.roll_back(site, "Someone")),
        (ADMINISTRATOR, lambda: model_transfer.import_model(site, folder / "m.zip", "Someone")),
        (ADMINISTRATOR, lambda: model_transfer.export_model(site, "starter", folder / "m.zip")),
        (ADMINISTRATOR, lambda: nodes.save_remote_node(site, replace(ris, name="Another"))),
        (ADMINISTRATOR, lambda: nodes.remove_remote_node(site, "RIS")),
        (ADMINISTRATOR, lambda: nodes.save_local_node(site, LocalNode())),
        (ADMINISTRATOR, lambda: store_settings(site, None, {"idle_minutes": 240})),
        (ADMINISTRATOR, choose_language),
        (ADMINISTRATOR, lambda: move_to_server(site, "not a URL", None, lambda _: None)),
        (ADMINISTRATOR, lambda: restore_workspace(None, site.folder, by=site.reader)),
        (
            ADMINISTRATOR,
            lambda: accounts.add_user(site, "Eve", [Role.RESIDENT], directory_name="e"),
        ),
        (ADMINISTRATOR, lambda: accounts.set_password(site, someone, directory_name="e")),
        (ADMINISTRATOR, lambda: accounts.set_roles(site, someone, [Role.RESIDENT])),
        (ADMINISTRATOR, lambda: accounts.set_disabled(site, someone, True)),
        (ADMINISTRATOR, lambda: accounts.set_directory(site, Directory())),
    ]
    # These take their user as an argument, or run unattended when there is none.
    named_calls = [
        (READERS, lambda: reading.save_report(site, unread, report, site.reader)),
        (READERS, lambda: reading.park_report(site, unread, report, site.reader)),
        (READERS, lambda: reading.mark_preliminary(site, unread, report, site.reader)),
        (READERS, lambda: reading.sign_report(site, unread, report, site.reader)),
        (READERS, lambda: reading.save_addendum(site, signed, "More.", site.reader)),
        (READERS, lambda: reading.sign_addendum(site, signed, "More.", site.reader)),
        (READERS, lambda: take_over(site, unread.id, new_holder(), site.reader)),
        (READERS, lambda: record_call(site, unread, call, site.reader)),
        (ATTENDING, lambda: record_call(site, unread, waiver, site.reader)),
        (ATTENDING, lambda: reading.decline_addendum(site, signed, 1, site.reader, Feedback())),
        (ATTENDING, lambda: reading.reopen_report(site, signed, site.reader)),
        (ADMINISTRATOR, lambda: copy_workspace(site, folder / "copy")),
    ]
    return calls, named_calls


def checks_in_the_source():
    """Return the file and name of every function of the services that requires a role."""
    return {
        (file, function.name)
        for file in SERVICES.rglob("*.py")
        for function in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("require", "require_of_reader")
    }


def test_every_protected_service_refuses_every_wrong_role_and_changes_nothing(
    workspace, tmp_path, monkeypatch
):
    calls, named_calls = protected_services(workspace, tmp_path)
    without_password = workspace.reader
    gone = add_account(workspace, "Gone", "attending", "administrator")
    by_role = {role.value: add_account(workspace, f"A {role}", role) for role in Role}
    workspace.reader = by_role["administrator"]
    accounts.set_disabled(workspace, gone, True)
    with workspace.db.read() as tx:
        before = audit.head(tx)

    refused_at = set()

    def note_place(error, message):
        HrgrError.__init__(error, message)
        stack = [frame.f_code for frame, _ in walk_stack(currentframe())]
        refused_at.update((Path(code.co_filename), code.co_name) for code in stack)

    monkeypatch.setattr(NotAllowedError, "__init__", note_place)
    for group, strangers in ((calls, [None]), (named_calls, [])):
        for allowed, call in group:
            wrong = [user for role, user in by_role.items() if role not in allowed]
            # Roles are read from the database, so claiming more changes nothing.
            claiming = [replace(user, roles=frozenset(Role)) for user in wrong]
            for workspace.reader in (*claiming, gone, without_password, *strangers):
                with pytest.raises(NotAllowedError):
                    call()

    with workspace.db.read() as tx:
        assert audit.head(tx) == before
    assert checks_in_the_source() - refused_at == set(), "these checks need a call above"


def test_a_residents_import_leaves_out_a_collection_and_takes_the_rest(workspace, tmp_path):
    write_dicom(tmp_path / "row.dcm")
    write_dicom(film := tmp_path / "film.dcm", StudyInstanceUID="1.2.3.9")
    table = tmp_path / "reports.csv"
    table.write_text("study,patient,images,findings\n1,7,row.dcm,Clear.")
    act_as(workspace, "Rita", "resident")
    result = import_paths(workspace, [table, film], has_pseudonyms=True)
    assert (result.new_studies, result.new_reports, result.stopped) == (1, 0, False)
    assert [(each.path, each.cause) for each in result.left_out] == [
        (table, Permission.IMPORT_REPORTS.refusal)
    ]


def test_the_right_roles_get_through_and_a_change_of_role_holds_at_once(workspace):
    ada, bo = act_as(workspace, "Ada", "administrator"), add_account(workspace, "Bo", "attending")
    for permission in Permission:
        for role in permission.roles:
            workspace.reader = ada
            accounts.set_roles(workspace, bo, [role])
            workspace.reader = bo
            require_of_reader(workspace, permission)
    workspace.reader = add_account(workspace, "Rita", "resident")
    own = change_layouts(workspace, workspace.reader, lambda layouts: layouts)
    store_settings(workspace, workspace.reader, {"read_first": True})
    assert workspace.reader.id in own
