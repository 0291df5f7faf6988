from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hrgr_app.jobs.model_process import ModelState
from hrgr_app.services.reading import open_case
from hrgr_app.services.settings import READ_FIRST
from hrgr_app.services.triage import mark_urgent
from hrgr_app.ui.worklist import model
from hrgr_app.ui.worklist.filters import Filters, Period
from hrgr_db import studies
from hrgr_db.worklist import RatedFindings, StatusFilter, WorklistOrder, store_rating

CONTROL = Qt.KeyboardModifier.ControlModifier


def rows(gui):
    listed = gui.window.worklist.model
    entries = [listed.entry(row) for row in range(listed.rowCount())]
    return [entry and entry.study.id for entry in entries]


def choose(combo, value):
    combo.setCurrentIndex(combo.findData(value))
    combo.activated.emit(combo.currentIndex())


@pytest.mark.parametrize(
    ("filters", "first", "last"),
    [
        (Filters(period=Period.TODAY), date(2024, 3, 2), None),
        (Filters(period=Period.WEEK), date(2024, 2, 25), None),
        (Filters(period=Period.BETWEEN, between=(date.max, date.min)), date.min, date.max),
        (Filters(between=(date.min, date.max)), None, None),
    ],
)
def test_a_period_becomes_days(filters, first, last):
    query = filters.query("", date(2024, 3, 2), read_first=False)
    assert (query.first_day, query.last_day) == (first, last)


def test_a_barcode_readers_enter_waits_for_the_results(gui, qtbot):
    gui.press(Qt.Key.Key_F, CONTROL)
    qtbot.keyClicks(QApplication.focusWidget(), "number2")
    gui.press(Qt.Key.Key_Return)
    gui.wait(gui.window.worklist.table.hasFocus)
    assert gui.window.worklist.counts.text() == "1 found"
    gui.press(Qt.Key.Key_Return)
    gui.wait_for_study(2)
    assert gui.reading.banner.patient_id.value.text() == "P2"


def test_pages_are_read_when_they_are_looked_at(add_study, open_gui, monkeypatch):
    monkeypatch.setattr(model, "PAGE_SIZE", 2)
    for number in range(1, 6):
        add_study(number, PatientName="<b>Bold</b>")
    gui = open_gui()
    gui.wait(lambda: rows(gui) == [1, 2, 3, 4, 5])
    tooltip = gui.window.worklist.model.index(4).data(Qt.ItemDataRole.ToolTipRole)
    assert "&lt;b&gt;Bold&lt;/b&gt;\nID P5\nBorn 1970-03-15" in tooltip


def test_a_study_marked_urgent_rises_and_no_filter_hides_that(gui):
    worklist = gui.window.worklist
    gui.wait(lambda: rows(gui) == [1, 2])
    gui.press(Qt.Key.Key_1, CONTROL)
    gui.press(Qt.Key.Key_End)
    gui.press(Qt.Key.Key_F9)
    gui.wait(lambda: rows(gui) == [2, 1])
    assert worklist.table.current_entry().study.id == 2
    assert (gui.session.case.study.id, gui.reading.banner.urgent.isVisible()) == (1, False)

    choose(worklist.filters.status, StatusFilter.SIGNED.value)
    gui.wait(lambda: rows(gui) == [])
    assert [notice.text for notice in worklist.notices.notices()] == ["1 urgent not shown"]
    assert gui.window.top_bar.urgent.text() == "1 urgent"
    gui.press(Qt.Key.Key_N, CONTROL)
    gui.wait_for_study(2)
    assert gui.reading.banner.urgent.isVisible()


def test_a_notice_does_not_widen_the_list(gui):
    panel = gui.window.worklist
    before = panel.minimumSizeHint().width(), panel.width()
    panel.search.setText("nobody")
    gui.wait(panel.notices.notices)
    QApplication.processEvents()
    assert (panel.minimumSizeHint().width(), panel.width()) == before


def test_waiting_studies_are_drafted_and_rated_but_read_first_hides_it(
    add_study, open_gui, workspace
):
    for number in (1, 2, 3):
        add_study(number)
    gui = open_gui("later_is_worse", prepares=True)
    worklist = gui.window.worklist
    ratings = worklist.model.findings
    gui.wait(lambda: rows(gui) == [3, 2, 1] and worklist.model.entry(2).is_rated)
    assert [ratings.summary(worklist.model.entry(row))[0] for row in range(3)] == [
        "Mass +1",
        "Cardiomegaly",
        "Nothing flagged",
    ]
    assert "states: mass, pleural effusion" in worklist.model.index(0).data()
    assert "does not mean that the study is normal" in worklist.model.index(2).data()
    prepared = open_case(workspace, 3)
    assert (prepared.study.status, prepared.report.is_empty) == ("unread", True)

    gui.window.jobs.model.stop()
    gui.session.open(3)
    gui.wait_for_study(3)
    assert "Study 3 has 1 views." in gui.findings
    assert gui.window.jobs.model.state is ModelState.STOPPED

    gui.window.jobs.settings.set(READ_FIRST, True)
    gui.wait(lambda: rows(gui) == [1, 2, 3])
    assert ratings.summary(worklist.model.entry(2))[0] == ""
    assert "mass" not in worklist.model.index(2).data(Qt.ItemDataRole.ToolTipRole)


def test_a_question_is_told_from_a_statement_and_an_earlier_releases_figure_still_shows(
    add_study, open_gui, workspace
):
    given = [
        (0.81, None),
        (1.4, RatedFindings(("mass",), ("pneumothorax", "opacity"))),
        (1.6, RatedFindings(("pneumothorax",))),
        (None, RatedFindings()),
    ]
    for number, rating in enumerate(given, 1):
        add_study(number)
        with workspace.db.write() as tx:
            store_rating(tx, studies.get_study(tx, number), *rating)
    gui = open_gui()
    worklist = gui.window.worklist
    gui.wait(lambda: rows(gui) == [3, 2, 4, 1])
    assert [worklist.model.findings.summary(worklist.model.entry(row)) for row in range(4)] == [
        ("Pneumothorax", "error"),
        ("Mass, Pneumothorax? +1", "error"),
        ("Not assessed", "muted"),
        ("Abnormal: 81%", "text"),
    ]
    assert worklist.model.findings.summary(worklist.model.entry(1), lambda _: False)[0] == "Mass +2"
    choose(worklist.filters.order, WorklistOrder.WAITING_TIME.value)
    gui.wait(lambda: rows(gui) == [1, 2, 3, 4])


def test_a_study_that_fails_in_the_background_is_not_asked_for_again(add_study, open_gui, qtbot):
    for number in (1, 2, 3):
        add_study(number)
    gui = open_gui("wrong_study", prepares=True)
    with qtbot.waitSignal(gui.window.preparer.caught_up, timeout=60_000):
        pass
    gui.wait(lambda: all(rows(gui)))
    assert not any(gui.window.worklist.model.entry(row).is_rated for row in range(3))


def test_the_next_study_is_decoded_ahead_and_shown_only_as_itself(add_study, open_gui, workspace):
    for number in (1, 2, 3):
        add_study(number, seed=number)
    gui = open_gui()
    feed = gui.reading.images
    gui.wait(lambda: list(feed.prefetch.held) == [2])
    mark_urgent(workspace, 3, True)
    gui.window.jobs.events.look_for_changes()
    gui.wait(lambda: list(feed.prefetch.held) == [3])
    ahead = feed.prefetch.held[3]
    gui.press(Qt.Key.Key_N, CONTROL)
    gui.wait_for_study(3)
    assert feed.radiographs == {3: ahead}

    gui.wait(lambda: list(feed.prefetch.held) == [2])
    gui.session.open(1)
    gui.wait_for_study(1)
    gui.wait_for_draft()
    assert [each.header.patient_id for each in feed.radiographs.values()] == ["P1"]
