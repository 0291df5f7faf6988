"""Fine-tunes the starter on 500 reports, on the GPU and then on the CPU, within eight minutes.

    python -m benchmarks.gpu_speed

It needs no data. Each study is the sample film, framed and toned differently, and every other one
has a planted mass with its box. Both runs are the process that the window starts, timed
from its launch to its end, with no features cached. Both do the work that the GPU is given by
default, which is more than the CPU would choose. The GPU's trial comes first, and is not counted.

A CPU run that is still going when the time is up is stopped. The rest of the stage that it was in
is then estimated from its pace, and the later stages count as nothing.
Without a GPU, `--device cpu --reports 32 --showings 8` shows that the benchmark itself works.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from benchmarks.figures import Figure, amount, at_least, judged, not_measured, observed, report
from hrgr_app.services.child_processes import device_command, tuning_command
from hrgr_core.annotations import AnnotationKind
from hrgr_core.imaging.model_input import model_input
from hrgr_core.imaging.reading import read_image
from hrgr_core.imaging.sample import sample_study
from hrgr_core.model.bundle import load_model
from hrgr_core.model.settings import TuningSettings
from hrgr_core.training.augmentation import reprocessed, with_planted_lesions
from hrgr_core.training.tuning import events
from hrgr_core.training.tuning.image_tuning import effort_for
from hrgr_core.training.tuning.snapshot import Mark, SignedStudy, Snapshot, write_snapshot
from hrgr_resources import STARTER_MODEL

TIMES_THE_CPU, SECONDS = 10, 460
_SIDE, _MOST_CROPPED = 512, 24
_OTHER_WORK = "Starting, calibrating and saving"
_NORMAL_SENTENCES = (
    ("Heart size is normal.", "The cardiac silhouette is within normal limits."),
    ("The mediastinum is unremarkable.", "Mediastinal contours are normal."),
    ("No pleural effusion or pneumothorax.", "The pleural spaces are clear."),
    ("No acute bony abnormality.", "The visible bones are intact."),
)


@dataclass
class Timing:
    """A run's seconds, in all and by stage."""

    seconds: float = 0.0
    stages: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    shares_done: dict[str, float] = field(default_factory=dict)
    has_finished: bool = False

    def whole_stage(self, stage: str) -> float:
        """Return a stage's seconds, at its pace so far if it was stopped."""
        return self.stages[stage] / (self.shares_done[stage] or 1)


def made_up_studies(count: int, folder: Path) -> Iterator[SignedStudy]:
    rng = random.Random(0)
    torch.manual_seed(0)
    picture, _ = model_input(read_image(sample_study()), _SIDE + 2 * _MOST_CROPPED)
    for number in range(count):
        left, top = (rng.randrange(2 * _MOST_CROPPED) for _ in range(2))
        film = torch.tensor(picture[top : top + _SIDE, left : left + _SIDE])[None, None] / 255
        lungs, marks = "The lungs are clear.", []
        if number % 2:
            film, lesion = with_planted_lesions(film, torch.tensor([True]))
            inside = (lesion[0, 0] > 0.5).nonzero().flip(1)
            corners = (tuple(inside.amin(0).tolist()), tuple(inside.amax(0).tolist()))
            marks.append(Mark(0, AnnotationKind.BOX, corners, "mass"))
            side = "right" if corners[0][0] < _SIDE / 2 else "left"
            lungs = f"There is a mass in the {side} lung."
        greys = (film.lerp(reprocessed(film), 0.5)[0, 0] * 255).byte().numpy()
        Image.fromarray(greys).save(folder / f"{number}.png", compress_level=1)
        text = " ".join([lungs, *map(rng.choice, _NORMAL_SENTENCES)])
        yield SignedStudy(f"s{number}", f"p{number}", (f"{number}.png",), text, marks=tuple(marks))


def made_up_snapshot(reports: int, showings: int | None, folder: Path) -> Snapshot:
    """Return a snapshot whose settings fix a GPU's effort, whichever device runs it."""
    starter, settings = load_model(STARTER_MODEL), TuningSettings(image_showings=showings)
    taught = np.array(starter.image.findings) == "mass"
    effort = effort_for(starter.image, reports, taught, "cuda", settings)
    return Snapshot(
        str(STARTER_MODEL),
        tuple(made_up_studies(reports, folder)),
        tuple(starter.action_space.library),
        settings=TuningSettings(
            image_showings=effort.showings,
            image_depth=effort.depth,
            image_batch_size=effort.batch_size,
        ),
    )


def timed_run(snapshot: Snapshot, root: Path, device: str, deadline: float) -> Timing:
    """Fine-tune until the deadline. The time between two events of a stage is that stage's."""
    run, timing = Path(tempfile.mkdtemp(dir=root)), Timing()
    write_snapshot(snapshot, run)
    command = tuning_command(run, root, run / "cache", device)
    began = last = time.monotonic()
    stage = _OTHER_WORK
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        timer = threading.Timer(deadline - began, process.kill)
        timer.daemon = True
        timer.start()
        for event in map(events.decode, process.stdout):
            if isinstance(event, events.Failed):
                raise SystemExit(f"Fine-tuning on {device} failed: {event.message}")
            if isinstance(event, events.Started) and not device.startswith(event.device):
                raise SystemExit(f"Fine-tuning did not start on {device}. {event.reason}")
            before, stage = stage, getattr(event, "stage", _OTHER_WORK)
            now = time.monotonic()
            timing.stages[stage if stage == before else _OTHER_WORK] += now - last
            last = now
            if isinstance(event, events.Advanced):
                timing.shares_done[stage] = event.done / event.total
            timing.has_finished = isinstance(event, events.Finished)
        timer.cancel()
    if not timing.has_finished and time.monotonic() < deadline:
        raise SystemExit(f"Fine-tuning on {device} ended with status {process.returncode}.")
    timing.seconds = (last if timing.has_finished else deadline) - began
    return timing


def compared(gpu: Timing, cpu: Timing) -> Iterator[Figure]:
    """Compare the whole runs, and the pace of each stage as far as the CPU came."""
    for stage, share in cpu.shares_done.items():
        if share and gpu.stages[stage]:
            seconds = cpu.whole_stage(stage)
            note = f"{amount(gpu.stages[stage], 's')} against {amount(seconds, 's')}"
            note += "" if share == 1 else f", estimated from {share:.0%} of it"
            yield observed(f"  {stage}", seconds / gpu.stages[stage], "times", note)
    yield observed(f"  {_OTHER_WORK}, on the GPU", gpu.stages[_OTHER_WORK], "s")
    unfinished = sum(cpu.whole_stage(stage) - cpu.stages[stage] for stage in cpu.shares_done)
    name, ratio = "Speed against the CPU", (cpu.seconds + unfinished) / gpu.seconds
    if cpu.has_finished:
        yield at_least(name, ratio, TIMES_THE_CPU, "times")
    elif ratio >= TIMES_THE_CPU:
        yield at_least(name, ratio, TIMES_THE_CPU, "times", "estimated: the CPU was stopped")
    else:
        reason = f"{amount(ratio, 'times')} without the CPU's later stages; give more --seconds"
        yield not_measured(name, f">= {TIMES_THE_CPU} times", reason)


def figures(device: str, reports: int, showings: int | None, seconds: float) -> Iterator[Figure]:
    deadline = time.monotonic() + seconds
    found = events.decode(subprocess.check_output(device_command(device)).splitlines()[-1])
    if found.device == "cpu" and device != "cpu":
        yield not_measured("Speed against the CPU", f">= {TIMES_THE_CPU} times", found.reason)
        return
    device = found.device if device == "auto" else device
    yield observed("Device", device, note=found.reason)
    yield observed("The CPU's threads", torch.get_num_threads())
    with tempfile.TemporaryDirectory() as name:
        snapshot = made_up_snapshot(reports, showings, Path(name))
        gpu = timed_run(snapshot, Path(name), device, deadline)
        what, limit = f"Fine-tuning on {reports} reports", f"<= {amount(seconds, 's')}"
        yield judged(f"{what}, on {device}", amount(gpu.seconds, "s"), limit, gpu.has_finished)
        if gpu.has_finished:
            cpu = timed_run(snapshot, Path(name), "cpu", deadline)
            note = "" if cpu.has_finished else "stopped"
            yield observed(f"{what}, on the CPU", cpu.seconds, "s", note)
            yield from compared(gpu, cpu)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto", help="auto, cuda:N, mps or cpu")
    parser.add_argument("--reports", type=int, default=500)
    parser.add_argument("--showings", type=int, help="films that each fold's image model is shown")
    parser.add_argument("--seconds", type=float, default=SECONDS, help="the limit for both runs")
    return report(figures(**vars(parser.parse_args())))


if __name__ == "__main__":
    sys.exit(main())
