"""The fine-tuning process. `events` describes how to start it and what it says."""

import argparse
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.model.parent_pipe import pipe_to_parent
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.snapshot import read_snapshot
from hrgr_core.translation import tr


def run_to_end(
    run: Path, root: Path, cache: Path | None, device: str, send: Callable[[events.Event], None]
) -> int:
    """Gives the exit status."""
    from hrgr_core.model.devices import choose_device, device_reason
    from hrgr_core.training.checkpoint import locked
    from hrgr_core.training.tuning.recipe import fine_tune

    try:
        chosen = choose_device(device)
        send(events.Started(chosen.type, device_reason(chosen)))
        snapshot = read_snapshot(run)
        with _writing_privately(), locked(run):
            outcome = fine_tune(snapshot, run, root, cache=cache, device=chosen, on_advance=send)
    except HrgrError as error:
        send(events.Failed(str(error)))
    except OSError as error:
        message = tr("Fine-tuning could not write to {} ({}).")
        send(events.Failed(message.format(run, system_cause(error))))
    except Exception as error:
        # The error's own text could quote a report.
        send(events.Failed(tr("Fine-tuning failed ({}).").format(type(error).__name__)))
    else:
        send(events.Finished(outcome))
        return 0
    return 1


@contextmanager
def _writing_privately() -> Iterator[None]:
    """Checkpoints and the candidate have learned from patients' reports."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def _exit_when_input_closes() -> None:
    """So that no run outlives a window that crashed."""
    while os.read(0, 4096):
        pass
    os._exit(1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--root", type=Path, required=True)
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    with pipe_to_parent() as write:
        watcher = threading.Thread(target=_exit_when_input_closes, daemon=True)

        def send(event: events.Event) -> None:
            write(events.encode(event))
            # Not sooner: on Windows, a pending read of the input hangs the import of torch.
            if isinstance(event, events.Started):
                watcher.start()

        return run_to_end(arguments.run, arguments.root, arguments.cache, arguments.device, send)


if __name__ == "__main__":
    sys.exit(main())
