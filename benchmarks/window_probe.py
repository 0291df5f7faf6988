"""Runs inside the real window for `window_speed`, and prints what it measures as JSON lines."""

import json
import os
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

if TYPE_CHECKING:
    from hrgr_app.ui.main_window import MainWindow

STUDIES = 200
TIMED = 15
SETTLED_AFTER = 50
PATIENCE_MS = 180_000


def say(**figures: float) -> None:
    print(json.dumps(figures), flush=True)


def wait(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    QTimer.singleShot(PATIENCE_MS, timer, lambda: loop.exit(1))
    if loop.exec():
        raise TimeoutError("the window never reached the state that was waited for")


def is_usable(window: "MainWindow") -> bool:
    return window.worklist.model.rowCount() > 0 and window.reading.session.is_editable


def has_images(window: "MainWindow") -> bool:
    return is_usable(window) and window.reading.images.is_complete


def has_draft(window: "MainWindow") -> bool:
    return has_images(window) and window.reading.panel.form.draft is not None


def open_next(window: "MainWindow") -> tuple[float, float]:
    """Milliseconds from the command until images and draft are painted: wall, and CPU."""
    session = window.reading.session
    before, started, used = session.case, time.perf_counter(), time.process_time()
    assert before
    window.commands["next"].trigger()
    wait(lambda: session.case and session.case.study.id != before.study.id and has_draft(window))
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - started), 1000 * (time.process_time() - used)


def read_studies(window: "MainWindow") -> None:
    from hrgr_app.workflows.reading import open_case, record_draft
    from hrgr_app.workflows.triage import rate_study

    wait(lambda: has_draft(window))
    workspace, draft = window.background.workspace, window.reading.drafting.offered
    assert draft
    for study_id in range(2, STUDIES + 2):  # They hold the same pixels.
        case = open_case(workspace, study_id)
        record_draft(workspace, case, draft)
        rate_study(workspace, case, draft)
    times = []
    for number in range(1, STUDIES + 1):
        window.reading.panel.form.insert_sentence("A correction.")
        if number <= TIMED:
            wait(lambda: len(window.reading.images.prefetch.held) == 2)
        times.append(open_next(window))
        if number == SETTLED_AFTER:
            say(early_mb=peak_megabytes())
    wall, processor = map(statistics.median, zip(*times[:TIMED], strict=True))
    say(next_ms=wall, next_cpu_ms=processor, late_mb=peak_megabytes())


def import_and_draft(window: "MainWindow", folder: Path) -> None:
    gaps, last = [], (time.perf_counter(), time.thread_time())
    imported: list[object] = []
    drafted: list[bool] = []

    def tick() -> bool:
        nonlocal last
        now = time.perf_counter(), time.thread_time()
        gaps.append((1000 * (now[0] - last[0]), 1000 * (now[1] - last[1])))
        last = now
        return bool(drafted and drafted[-1])

    window.importer.finished.connect(imported.append)
    window.preparer.caught_up.connect(lambda: drafted.append(bool(imported)))
    window.importer.start([folder])
    window.reading.panel.form.insert_sentence("Still reading.")
    wait(tick)
    wall, processor = map(max, zip(*gaps, strict=True))
    say(stall_ms=wall, stall_cpu_ms=processor)


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def probe(to_import: list[str]) -> None:
    window = next(each for each in QApplication.topLevelWidgets() if hasattr(each, "worklist"))
    from hrgr_app.ui.main_window import MainWindow

    assert isinstance(window, MainWindow)
    try:
        wait(lambda: is_usable(window))
        QApplication.processEvents()
        say(usable_at=time.time(), launch_cpu_s=time.process_time())
        wait(lambda: has_images(window))
        QApplication.processEvents()
        say(images_at=time.time())
        if to_import:
            read_studies(window)
            import_and_draft(window, Path(to_import[0]))
    except Exception:
        traceback.print_exc()
        os._exit(1)
    window.close()


def main() -> None:
    """The `hrgr` command itself, with the probe set to run once its event loop does."""
    from hrgr_app.cli.main import main as hrgr

    class Probed(QApplication):
        @staticmethod
        def exec() -> int:
            QTimer.singleShot(0, lambda: probe(sys.argv[2:]))
            return QApplication.exec()

    sys.modules["PySide6.QtWidgets"].QApplication = Probed  # type: ignore[attr-defined]
    os.environ["HRGR_WORKSPACE"] = sys.argv[1]
    hrgr([])


if __name__ == "__main__":
    main()
