"""A reader's work inside the real window on a large workspace, for `hospital_size`.

The second argument is the searches as JSON, or `pages` or `indexing` for only that part. Each
figure is said as "NAME ms" and "NAME cpu".
"""

import json
import statistics
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QComboBox

from benchmarks.window_probe import (
    Timing,
    has_draft,
    main,
    open_next,
    peak_megabytes,
    say,
    sign_open,
    time_until_painted,
    wait,
    wait_until_painted,
)

if TYPE_CHECKING:
    from hrgr_app.ui.shell.main_window import MainWindow

RUNS = 3
SIGNATURES = 5


def say_median(name: str, timings: Iterable[Timing]) -> None:
    wall, processor = map(statistics.median, zip(*timings, strict=True))
    say(**{f"{name} ms": wall, f"{name} cpu": processor})


class Worklist:
    """Works the list's own controls, and waits until every row in sight is painted."""

    def __init__(self, window: "MainWindow") -> None:
        self._panel, self._model = window.worklist, window.worklist.model
        self._table, self._filters = window.worklist.table, window.worklist.filters
        self._loads = 0
        self._model.loaded.connect(self._count_load)

    def open(self) -> None:
        say_median("Open the worklist", (self._time(self._model.refresh) for _ in range(RUNS)))

    def scroll(self, name: str) -> None:
        """Scroll the worklist, each time to rows that have not been loaded."""
        bar, rows = self._table.verticalScrollBar(), self._model.rowCount()
        for title, places in (
            (f"Scroll on {name}", [bar.maximum() * 100 * n // rows for n in range(1, RUNS + 1)]),
            (f"Jump to the end of {name}", [bar.maximum()]),
        ):
            say_median(title, (self._time(partial(bar.setValue, place)) for place in places))
        self._table.scrollToTop()

    def choose_each(self) -> None:
        filters = self._filters
        filters.more.setChecked(True)
        wait(lambda: filters.signer.count() > 2)
        filters.days[0].setDate(QDate.currentDate().addYears(-1))
        self._time(partial(_choose, filters.period, 0), awaits_rows=False)
        for title, combo in (
            ("Sort", filters.order),
            ("Filter by status", filters.status),
            ("Filter by date", filters.period),
            ("Filter by signer", filters.signer),
        ):
            for index in [2] if combo is filters.signer else range(1, combo.count()):
                name = f"{title}: {combo.itemText(index).lower()}"
                self._there_and_back(name, partial(_choose, combo), index, 0)

    def search(self, searches: dict[str, str]) -> None:
        box = self._panel.search
        for name, text in searches.items():
            self._there_and_back(f"Search: {name}", box.setText, text, "")
        self._time(partial(box.setText, searches["a common word"]))
        self.scroll("a common word's results")
        self._time(box.clear)

    def _there_and_back(self, name: str, go: Callable, there: object, back: object) -> None:
        timings = []
        for _ in range(RUNS):
            timings.append(self._time(partial(go, there)))
            found = self._model.rowCount()
            self._time(partial(go, back))
        say_median(name, timings)
        say(**{f"{name} rows": found})

    def _time(self, act: Callable[[], object], *, awaits_rows: bool = True) -> Timing:
        before = self._loads if awaits_rows else -1
        return time_until_painted(act, lambda: self._loads > before and self._is_filled())

    def _is_filled(self) -> bool:
        model, table = self._model, self._table
        ends = (table.rowAt(y) for y in (0, table.viewport().height() - 1))
        is_current = model.query == model.asked and model.query.search == self._panel.search.text()
        return is_current and all(row < 0 or model.entry(row) for row in ends)

    def _count_load(self) -> None:
        self._loads += 1


def _choose(combo: QComboBox, index: int) -> None:
    combo.setCurrentIndex(index)
    combo.activated.emit(index)


def read_and_sign(window: "MainWindow") -> None:
    def after_prefetch(act: Callable[["MainWindow"], Timing]) -> Timing:
        wait_until_painted(lambda: has_draft(window))
        wait(lambda: len(window.reading.images.prefetch.held) == 2)
        return act(window)

    say_median("Next unread", (after_prefetch(open_next) for _ in range(SIGNATURES)))
    say_median("Signing", (after_prefetch(sign_open) for _ in range(SIGNATURES)))


def open_pages(window: "MainWindow") -> None:
    """Time each page's first showing, until it is painted with the figures of every report."""

    def has_templates() -> bool:
        result = window.pages.templates_page.view.mining.result
        return result is not None and not result.backlog

    def has_accuracy() -> bool:
        summary = window.accuracy.controller.summary
        return summary is not None and not summary.accuracy.backlog

    for name, has_figures in (
        ("accuracy", has_accuracy),
        ("templates", has_templates),
        ("training", lambda: window.training.run_controller.overview),
    ):
        show = window.commands[f"show_{name}"].trigger
        say_median(f"{name.title()} page", [time_until_painted(show, has_figures)])


def read_while_indexing(window: "MainWindow") -> None:
    """Read and sign while the indexes are built again, as they are after an update."""
    from hrgr_app.services.indexing import backlog

    workspace, steps = window.jobs.workspace, list[int]()
    window.jobs.events.indexed.connect(lambda: steps.append(1))
    wait(lambda: steps)
    read_and_sign(window)
    say(backlog=backlog(workspace))


def work(window: "MainWindow") -> None:
    from hrgr_app.jobs.model_process import ModelState

    wait(lambda: window.jobs.model.state is ModelState.READY)
    if sys.argv[2] == "indexing":
        read_while_indexing(window)
        return
    if sys.argv[2] == "pages":
        read_and_sign(window)
        open_pages(window)
        return
    worklist = Worklist(window)
    worklist.open()
    worklist.scroll("the worklist")
    worklist.choose_each()
    worklist.search(json.loads(sys.argv[2]))
    read_and_sign(window)
    say(memory=peak_megabytes())
    open_pages(window)


if __name__ == "__main__":
    main(work)
