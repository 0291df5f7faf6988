"""Four processes that read, sign and curate in one workspace at once."""

import multiprocessing
from collections import Counter
from contextlib import suppress

import pytest

from hrgr_app.services.leases import new_holder, open_next_unread
from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.templates import StaleTemplateError, make_change, open_library
from hrgr_app.services.worklist import worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_core.reports.report import Report
from hrgr_core.templates.editing import add_wordings
from hrgr_db import studies
from hrgr_db.errors import StaleReportError
from hrgr_db.records import Exam, Identity, StudyKind
from hrgr_db.worklist import WorklistQuery
from tests.support.accounts import reader_named

pytestmark = pytest.mark.both_databases
NAMES, CONTESTED, STUDIES = ("Ann", "Bo", "Cy", "Di"), range(1, 6), 25
PATIENCE = 300


def work(folder, name, together, results):
    signed, worded, refused = [], [], 0
    with Workspace(folder) as workspace:
        user, holder = reader_named(workspace, name), new_holder()

        def sign(case):
            with suppress(StaleReportError):
                sign_report(workspace, case.study, Report(impression=f"Read by {name}."), user)
                signed.append(case.study.id)
                return True
            return False

        for number in CONTESTED:  # All four have read the same state before any of them writes.
            case, seen = open_case(workspace, number), open_library(workspace).library
            wording = f"The lungs are clear to {name} at {number}."
            together.wait(PATIENCE)
            sign(case)
            with suppress(StaleTemplateError):
                make_change(workspace, seen, add_wordings(seen, "lungs-clear", [wording]), name)
                worded.append(wording)
            together.wait(PATIENCE)
        while case := open_next_unread(workspace, 0, holder):
            refused += not sign(case)
            worklist_page(workspace, WorklistQuery("read"), 0, 5)
    results.put((name, signed, worded, refused))


def test_each_study_is_signed_once_and_no_template_edit_is_overwritten(workspace):
    with workspace.db.write() as tx:
        for number in range(STUDIES):
            studies.add_study(
                tx, studies.add_patient(tx, Identity()), Exam(f"1.{number}", StudyKind.DICOM)
            )
    spawning = multiprocessing.get_context("spawn")
    together, results = spawning.Barrier(len(NAMES)), spawning.Queue()
    stations = [
        spawning.Process(target=work, args=(workspace.folder, name, together, results), daemon=True)
        for name in NAMES
    ]
    for station in stations:
        station.start()
    for station in stations:
        station.join(PATIENCE)
    assert [station.exitcode for station in stations] == [0] * len(NAMES)
    told = [results.get() for _ in NAMES]

    every = range(1, STUDIES + 1)
    assert Counter(each for _, signed, _, _ in told for each in signed) == Counter(every)
    for name, signed, _, _ in told:
        for case in (open_case(workspace, each) for each in signed):
            assert (case.signature.signer, case.report.impression) == (name, f"Read by {name}.")
    assert worklist_page(workspace, WorklistQuery("read"), 0, 1).signed == STUDIES
    if workspace.is_shared:
        assert sum(refused for *_, refused in told) == 0  # No two were given one study.

    curation, worded = open_library(workspace), {w for _, _, worded, _ in told for w in worded}
    assert len(worded) == len(curation.history) == len(CONTESTED)
    assert worded == {w for w in curation.library.get("lungs-clear").variants if " at " in w}
