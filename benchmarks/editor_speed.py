"""Times a redraft after a tick, and the completion list, in the real window with the real model.

    python -m benchmarks.editor_speed

A redraft runs from the key that ticks or clears a finding, through the model process and the
database, to the repainted text. A completion runs from a letter to the repainted list. Both are
timed on the sample study, with the starter's templates and then with 5,000 more. The 95th
percentile must meet the target. No display is needed.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice, product
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.figures import Figure, amount, at_most, report
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.theme import apply_theme
from hrgr_app.ui.reading.view import ReadingView
from hrgr_app.ui.shell.main_window import MainWindow
from hrgr_core.imaging.sample import sample_study
from hrgr_core.templates.editing import LibraryEditor
from hrgr_core.templates.library import Template

REDRAFT_MS, COMPLETION_MS = 100, 30
EXTRA_TEMPLATES = 5000
PATIENCE_S = 180
TYPED = ("There is no pleural effusion", "The heart is normal", "left pneumothorax", "There is a")


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The window did not get there.")
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()


def redraft_ms(reading: ReadingView) -> Iterator[float]:
    checklist, form = reading.panel.checklist, reading.panel.form
    # A tick on an open finding only answers its question, so those are left out.
    asked = {
        index for index, e in enumerate(checklist.chips) if e and e.key in form.document.questions
    }
    checklist.setFocus()
    rows = [row for row, e in enumerate(checklist.chips) if e and not e.is_template]
    for row in sorted([row for row in rows if row not in asked] * 2):
        checklist.setCurrentRow(row)
        redrafts, started = len(form.document.redrafts), time.perf_counter()
        QTest.keyClick(checklist, Qt.Key.Key_Space)
        wait_until(lambda: not reading.checklist.is_waiting)
        yield 1000 * (time.perf_counter() - started)
        if len(form.document.redrafts) == redrafts:
            raise RuntimeError("A tick was answered without the model.")


def completion_ms(reading: ReadingView) -> Iterator[float]:
    editor = reading.panel.form.findings
    editor.setFocus()
    for words in TYPED:
        QTest.keyClick(editor, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClick(editor, Qt.Key.Key_Return)
        for letter in words:
            started = time.perf_counter()
            QTest.keyClicks(editor, letter)
            QApplication.processEvents()
            if reading.writing.completions[editor].choices.texts():
                yield 1000 * (time.perf_counter() - started)
        for _ in range(len(words) + 1):
            QTest.keyClick(editor, Qt.Key.Key_Backspace)


def add_templates(window: MainWindow) -> None:
    things = ("nodule", "opacity", "granuloma", "mass", "scar", "cyst", "cavity", "bulla", "clip")
    parts = product(range(2, 100), things, ("left", "right"), ("upper", "lower", "middle"))
    store = window.templates
    editor = LibraryEditor(store.curation.library)
    for number, (size, thing, side, zone) in enumerate(islice(parts, EXTRA_TEMPLATES)):
        wording = f"There is a {size} mm {thing} in the {side} {zone} zone."
        editor.put(Template(f"extra-{number}", wording, "lungs"))
    outcome: list[str] = []
    store.commit(store.curation.library, editor.finish("Add templates"), outcome.append)
    wait_until(lambda: outcome)
    if outcome[0]:
        raise RuntimeError(outcome[0])
    # The model takes the library in before it answers again.
    case, drafts = window.reading.session.case, []
    files = [window.jobs.workspace.image_file(image) for image in case.images]
    window.jobs.model.ask("warm-up", files, drafts.append, drafts.append)
    wait_until(lambda: drafts)


def figures(window: MainWindow) -> Iterator[tuple[str, list[float], int]]:
    reading = window.reading
    wait_until(lambda: reading.drafting.shown and reading.images.is_complete)
    for library in ("the starter's templates", f"{EXTRA_TEMPLATES:,} more"):
        yield f"Redraft after a tick, {library}", list(redraft_ms(reading)), REDRAFT_MS
        yield f"Completion list, {library}", list(completion_ms(reading)), COMPLETION_MS
        if len(window.templates.library) < EXTRA_TEMPLATES:
            add_templates(window)


def as_figure(name: str, times: list[float], target: int) -> Figure:
    slow, median = statistics.quantiles(times, n=20)[-1], statistics.median(times)
    return at_most(f"{name}, 95%", slow, target, "ms", f"median {amount(median, 'ms')}")


def main() -> int:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    apply_theme(QApplication([]))
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        choose_user(workspace, "Benchmark")
        window = MainWindow(workspace)
        window.resize(1920, 1080)
        window.show()
        window.start([sample_study()])
        try:
            return report(as_figure(*each) for each in figures(window))
        finally:
            window.jobs.close()


if __name__ == "__main__":
    sys.exit(main())
