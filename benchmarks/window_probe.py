"""Runs inside the real window, times what a reader does there, and prints JSON lines.

It loads little of its own, since whatever it loads counts as the window's launch.
"""

import json
import os
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

if TYPE_CHECKING:
    from hrgr_app.ui.shell.main_window import MainWindow

PATIENCE_MS = 180_000
FINDINGS = "The heart is of normal size. Both lungs are clear. There is no pleural effusion."
Timing = tuple[float, float]
"""Milliseconds on the clock, and of the processor."""


def say(**figures: float) -> None:
    print(json.dumps(figures), flush=True)


def wait(condition: Callable[[], object]) -> None:
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    QTimer.singleShot(PATIENCE_MS, timer, lambda: loop.exit(1))
    if loop.exec():
        raise TimeoutError("the window never reached the state that was waited for")


def wait_until_painted(condition: Callable[[], object]) -> None:
    wait(condition)
    for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
        QApplication.sendPostedEvents(None, kind)


def is_usable(window: "MainWindow") -> bool:
    return window.worklist.model.rowCount() > 0 and window.reading.session.is_editable


def has_images(window: "MainWindow") -> bool:
    return is_usable(window) and window.reading.images.is_complete


def has_draft(window: "MainWindow") -> bool:
    return has_images(window) and window.reading.document.draft is not None


def time_until_painted(act: Callable[[], object], condition: Callable[[], object]) -> Timing:
    started, used = time.perf_counter(), time.process_time()
    act()
    wait_until_painted(condition)
    return 1000 * (time.perf_counter() - started), 1000 * (time.process_time() - used)


def open_next(window: "MainWindow") -> Timing:
    """Time opening the next study, from the command until images and draft are painted."""
    session = window.reading.session
    before = session.case
    assert before

    def has_moved_on() -> bool:
        return bool(session.case and session.case.study.id != before.study.id)

    command = window.commands["next"].trigger
    return time_until_painted(command, lambda: has_moved_on() and has_draft(window))


def sign_open(window: "MainWindow", *, hurries: bool = False) -> Timing:
    """Time signing, with the save and any question, until "Signed" is painted.

    Unless it `hurries`, it first waits out the quiet second that a reader must.
    """
    reading, signed = window.reading, list[int]()
    wait(lambda: has_images(window) and (hurries or reading.signing.is_armed))
    reading.panel.form.findings.selectAll()
    reading.panel.form.findings.insertPlainText(FINDINGS)
    reading.panel.form.impression.insertPlainText(FINDINGS)
    while reading.questions.current:
        reading.questions.answer(None)
    wait_until_painted(lambda: True)
    reading.signing.is_armed = True

    def sign() -> None:
        window.commands["sign"].trigger()
        for _ in list(reading.panel.confirmation.problems):
            if not reading.panel.confirmation.isHidden():
                reading.panel.confirmation.confirmed.emit()

    connection = reading.signing.signed.connect(signed.append)
    timing = time_until_painted(sign, lambda: signed)
    reading.signing.disconnect(connection)
    return timing


def longest_stall(act: Callable[[], object], is_over: Callable[[], object]) -> Timing:
    """The longest gap of a 1 ms timer, and the most that the window's thread worked in one."""
    gaps, last = [], (time.perf_counter(), time.thread_time())

    def tick() -> object:
        nonlocal last
        now = time.perf_counter(), time.thread_time()
        gaps.append((1000 * (now[0] - last[0]), 1000 * (now[1] - last[1])))
        last = now
        return is_over()

    act()
    wait_until_painted(tick)
    tick()
    wall, processor = map(max, zip(*gaps, strict=True))
    return wall, processor


def peak_megabytes() -> float:
    status = Path("/proc/self/status").read_text(encoding="utf-8")
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def _run(probe: Callable[["MainWindow"], object]) -> None:
    from hrgr_app.ui.shell.main_window import MainWindow

    window = next(each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
    try:
        wait_until_painted(lambda: is_usable(window))
        say(usable_at=time.time(), launch_cpu_s=time.process_time())
        wait_until_painted(lambda: has_images(window))
        say(images_at=time.time())
        probe(window)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    window.close()


def main(probe: Callable[["MainWindow"], object] = lambda _: None) -> None:
    """A bare `hrgr` on the workspace in the first argument. `probe` runs once the images show."""
    from hrgr_app.cli.main import main as hrgr

    class Probed(QApplication):
        @staticmethod
        def exec() -> int:
            QTimer.singleShot(0, lambda: _run(probe))
            return QApplication.exec()

    sys.modules["PySide6.QtWidgets"].QApplication = Probed  # type: ignore[attr-defined]
    os.environ["HRGR_WORKSPACE"] = sys.argv[1]
    hrgr([])


if __name__ == "__main__":
    main()
