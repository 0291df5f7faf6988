from dataclasses import replace

import pytest

from hrgr_app.jobs import indexer
from hrgr_app.services import indexing as service
from hrgr_core.reports.report import Report
from hrgr_db import corrections, indexing, reports, studies


def sign(workspace, *study_ids):
    with workspace.db.write() as tx:
        for each in study_ids:
            reports.sign(tx, studies.get_study(tx, each), Report(impression="Clear."), None)


@pytest.fixture
def three_signed(workspace, add_study):
    for number in (1, 2, 3):
        add_study(number)
    sign(workspace, 1, 2, 3)


@pytest.mark.both_databases
def test_an_index_gets_each_change_once_and_starts_over_under_new_rules(
    workspace, three_signed, monkeypatch
):
    monkeypatch.setattr(indexing, "_BATCH", 2)
    calls, progress = [], []
    index = indexing.Index(
        "trial",
        read=lambda tx, ids: list(ids),
        write=lambda tx, ids, entries: calls.append(entries),
        clear=lambda tx: calls.append("cleared"),
    )
    service.catch_up(workspace, index, on_progress=progress.append)
    service.catch_up(workspace, index)
    assert calls == ["cleared", [1, 2], [3]]
    assert [(each.done, each.total) for each in progress] == [(2, 3)]

    calls.clear()
    with workspace.db.write() as tx:
        corrections.remove(tx, studies.get_study(tx, 2), "A test film.", None)
    assert service.catch_up_briefly(workspace, index) == 0
    assert calls == [[2]]

    calls.clear()
    monkeypatch.setattr(service, "BRIEF_BACKLOG", 3)
    changed = replace(index, version=lambda tx: "new rules")
    assert (service.catch_up_briefly(workspace, changed), calls) == (4, [])
    service.catch_up(workspace, changed)
    assert calls == ["cleared", [1, 2], [3]]


@pytest.mark.parametrize("child", ["works", "fails"])
def test_the_window_works_through_a_long_backlog(
    workspace, three_signed, open_gui, monkeypatch, child
):
    for name in ("_INDEX_AFTER_MS", "_ANNOUNCE_AFTER_MS", "_TOLERATED_BACKLOG", "BRIEF_BACKLOG"):
        monkeypatch.setattr(indexer, name, 0)
    if child == "works":
        monkeypatch.delattr(indexer, "index_more")
    else:
        monkeypatch.setattr(indexer, "indexing_command", lambda _: ["no such program"])
    gui, left = open_gui(), []
    gui.window.jobs.events.indexed.connect(lambda: left.append(service.backlog(workspace)))
    gui.wait(lambda: 0 in left)
    assert left[-1] == 0
