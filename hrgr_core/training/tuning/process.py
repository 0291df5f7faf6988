"""One fine-tuning run from its snapshot to its outcome, reported as `events`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from hrgr_core.errors import HrgrError, system_cause
from hrgr_core.model.devices import choose_device, device_reason
from hrgr_core.training.checkpoint import locked
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.recipe import fine_tune
from hrgr_core.training.tuning.snapshot import read_snapshot
from hrgr_core.translation import tr


def run_to_end(
    run: Path, root: Path, cache: Path | None, device: str, send: Callable[[events.Event], None]
) -> int:
    """Fine-tune in a run's folder, send each event, and return the exit status."""
    try:
        chosen = choose_device(device)
        send(started_on(chosen))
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


def started_on(device: torch.device) -> events.Started:
    """Return the event with which a run on this device begins."""
    return events.Started(device.type, device_reason(device))


@contextmanager
def _writing_privately() -> Iterator[None]:
    """Create files for their owner alone, since the weights learn from patients' reports."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)
