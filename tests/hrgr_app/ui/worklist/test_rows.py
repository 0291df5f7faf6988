from datetime import datetime, timedelta

from PySide6.QtGui import QPixmap

from hrgr_app.services.triage import mark_urgent
from hrgr_app.ui.worklist import table as delegate


def test_a_row_is_painted_anew_whenever_its_look_changes_and_only_then(
    desk, workspace, monkeypatch
):
    table, rows = desk.window.worklist.table, desk.window.worklist.model
    desk.wait(lambda: rows.entry(1))
    made = []
    monkeypatch.setattr(delegate, "QPixmap", lambda *size: made.append(size) or QPixmap(*size))
    seen = [table.viewport().grab().toImage()]

    def check_new_look():
        seen.append(table.viewport().grab().toImage())
        assert seen[-1] not in seen[:-1]
        made.clear()
        assert (table.viewport().grab().toImage(), made) == (seen[-1], [])

    mark_urgent(workspace, 2, True)
    rows.refresh()
    desk.wait(lambda: rows.entry(0).study.id == 2)
    check_new_look()

    table.show_open(2)
    check_new_look()

    class Later(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + timedelta(hours=2)

    monkeypatch.setattr(delegate, "datetime", Later)
    check_new_look()
