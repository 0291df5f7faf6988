from PySide6.QtCore import Qt

from hrgr_app.services import indexing
from hrgr_core.evaluation import drift
from hrgr_core.evaluation.accuracy import Grouping, Measure
from tests.support.accuracy import CLEAR, EFFUSION, saying, sign_over


def column(table, place):
    return [table.topLevelItem(n).text(place) for n in range(table.topLevelItemCount())]


def test_a_chief_goes_from_a_figure_to_its_study(
    workspace, add_study, open_gui, tmp_path, monkeypatch
):
    for number in (1, 2, 3):
        add_study(number)
    gui = open_gui()
    page = gui.window.accuracy
    gui.press(Qt.Key.Key_6, Qt.KeyboardModifier.ControlModifier)
    gui.wait(lambda: page.controller.summary)
    view = page.view
    assert "once a study that the model drafted has been signed" in view.status.text()

    sign_over(workspace, 2, saying(EFFUSION), EFFUSION)
    sign_over(workspace, 3, saying(CLEAR), EFFUSION, "<b>Bo</b>")
    monkeypatch.setattr(indexing, "BRIEF_BACKLOG", 0)
    page.controller.refresh()
    gui.wait(view.notices.notices)
    assert "still lack about 2" in view.notices.notices()[0].text
    assert not view.buttons.buttons["export_accuracy"].isEnabled()

    indexing.catch_up(workspace)
    warning = drift.Drift(Measure.MISSES, "effusion", 0.5, 0.1, "2027-01-01", 40, None)
    monkeypatch.setattr("hrgr_app.services.accuracy.find_drift", lambda _: [warning])
    gui.window.jobs.events.indexed.emit()
    gui.wait(lambda: column(view.studies.table, 2) == ["Pleural effusion"])
    (notice,) = view.notices.notices()
    assert "for pleural effusion, misses have risen from 10% to 50%" in notice.text
    assert view.tiles[Measure.MISSES].value.text() == "50%"
    assert column(view.table, 2) == ["1 · 50% (9–91)"] * 2
    assert view.tiles[Measure.MISSES].chart.top >= 0.91

    notice.on_click()
    gui.wait(lambda: page.controller.summary.selection.finding == "effusion")

    view.tabs.setCurrentIndex(list(Grouping).index(Grouping.READER))
    gui.wait(lambda: column(view.table, 0) == ["All", "<b>Bo</b>", "Ann"])
    hits_of_ann = view.table.visualRect(view.table.model().index(2, 2)).center()
    gui.qtbot.mouseClick(view.table.viewport(), Qt.MouseButton.LeftButton, pos=hits_of_ann)
    gui.wait(lambda: column(view.studies.table, 0) == ["Patient, Number2"])

    readers = view.filters.boxes[Grouping.READER]
    readers.setCurrentText("Ann")
    readers.activated.emit(readers.currentIndex())
    gui.wait(lambda: view.tiles[Measure.MISSES].value.text() == "0%")
    page.controller.export(path := tmp_path / "figures.csv")
    gui.wait(path.exists)
    assert "Bo" not in path.read_text("utf-8-sig")

    view.studies.table.setFocus()
    view.studies.table.go_to(0)
    gui.press(Qt.Key.Key_Return)
    gui.wait_for_study(2)
    assert gui.window.pages.is_reading

    gui.window.reader.changed.emit()
    assert (column(view.table, 0), readers.currentData()) == ([], None)
