from datetime import datetime, timedelta

from hrgr_app.services.triage import mark_urgent


def test_a_row_shows_urgency_the_open_study_and_the_time_waited(gui, workspace, monkeypatch):
    table, rows = gui.window.worklist.table, gui.window.worklist.model
    gui.wait(lambda: rows.entry(1))
    seen = [table.viewport().grab().toImage()]

    def check_new_look():
        seen.append(table.viewport().grab().toImage())
        assert seen[-1] not in seen[:-1]

    mark_urgent(workspace, 2, True)
    rows.refresh()
    gui.wait(lambda: rows.entry(0).study.id == 2)
    check_new_look()

    table.show_open(2)
    check_new_look()

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(hours=2)

    monkeypatch.setattr("hrgr_app.ui.worklist.table.datetime", Later)
    check_new_look()
