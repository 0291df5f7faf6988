"""A day's work inside the real window, for `window_speed`: reading, importing and fine-tuning."""

import statistics
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.window_probe import (
    has_draft,
    longest_stall,
    main,
    open_next,
    peak_megabytes,
    say,
    sign_open,
    wait,
    wait_until_painted,
)

if TYPE_CHECKING:
    from hrgr_app.ui.shell.main_window import MainWindow

STUDIES = 200
LARGE_IMPORTS, SMALL_IMPORTS = 3, 20
TIMED = 15
SIGNINGS_TIMED = 7
SETTLED_AFTER = 50


def read_studies(window: "MainWindow") -> None:
    wait(lambda: has_draft(window))
    times = []
    for number in range(1, STUDIES + 1):
        if number <= TIMED:
            wait(lambda: len(window.reading.images.prefetch.held) == 2)
        window.reading.panel.form.insert_sentence("A correction.")
        wait_until_painted(lambda: True)
        times.append(open_next(window))
        if number == SETTLED_AFTER:
            say(early_mb=peak_megabytes())
    wall, processor = map(statistics.median, zip(*times[:TIMED], strict=True))
    say(next_ms=wall, next_cpu_ms=processor, late_mb=peak_megabytes())


def import_and_draft(window: "MainWindow", folder: Path) -> None:
    imported: list[object] = []
    drafted: list[bool] = []

    def begin() -> None:
        window.importer.start([folder])
        window.reading.panel.form.insert_sentence("Still reading.")

    window.importer.finished.connect(imported.append)
    window.preparer.caught_up.connect(lambda: drafted.append(bool(imported)))
    wall, processor = longest_stall(begin, lambda: drafted and drafted[-1])
    say(stall_ms=wall, stall_cpu_ms=processor)


def sign_imported(window: "MainWindow") -> None:
    session, times = window.reading.session, []
    first = STUDIES + 2
    for study_id in range(first, first + LARGE_IMPORTS + SMALL_IMPORTS):
        session.open(study_id)
        wait(lambda wanted=study_id: session.case.study.id == wanted and has_draft(window))
        times.append(sign_open(window, hurries=len(times) >= SIGNINGS_TIMED))
    wall, processor = map(statistics.median, zip(*times[:SIGNINGS_TIMED], strict=True))
    say(sign_ms=wall, sign_cpu_ms=processor)


def fine_tune(window: "MainWindow") -> None:
    """Time fine-tuning on the Training page, from the command to the painted verdict."""
    trainer, tuning = window.training.run_controller, window.jobs.tuning
    kept: list[object] = []
    failures: list[str] = []
    tuning.kept.connect(kept.append)
    tuning.failed.connect(failures.append)
    window.commands["show_training"].trigger()
    wait_until_painted(lambda: trainer.overview and tuning.device)
    window.commands.update_enabled()
    begin = window.commands["fine_tune"].trigger
    wall, processor = longest_stall(begin, lambda: failures or (kept and trainer.is_idle))
    assert not failures, failures
    say(training_stall_ms=wall, training_stall_cpu_ms=processor)


def work(window: "MainWindow") -> None:
    read_studies(window)
    import_and_draft(window, Path(sys.argv[2]))
    sign_imported(window)
    fine_tune(window)


if __name__ == "__main__":
    main(work)
