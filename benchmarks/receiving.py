"""Times `hrgr pacs receive` against DCMTK's storescp, and watches its memory. Linux only.

    python -m benchmarks.receiving

DCMTK's storescu sends both the same uncompressed films over loopback, in one association, two to
a study: the sample film, 7 MB, with other identifiers and a few other pixels each time. All three
programs have Nagle's algorithm off and use DCMTK's largest PDU. The receivers take turns, and a
figure is the median of the rounds. storescp only writes files; HRGR also flushes each, hashes it
and commits it to the database before it answers. What the flushing alone costs is printed too.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydicom import dcmread

from benchmarks.figures import at_most, observed, report
from hrgr_app.services.worklist import all_studies
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.sample import sample_study
from hrgr_core.io.atomic import atomic_write
from tests.support.loopback import await_port, loopback_environment
from tests.support.pacs import switch_receiver_on
from tests.support.ports import free_port

MOST_RATIO = 2.0
MOST_GROWTH_MB = 20
ROUNDS, FILMS = 5, 30
PDU = "131072"


def write_films(folder: Path, round_: int, count: int) -> list[Path]:
    dataset, files = dcmread(sample_study()), []
    for n in range(count):
        study = f"1.2.{round_ + 1}.{n // 2 + 1}"
        dataset.PatientID, dataset.StudyInstanceUID = f"P{study}", study
        dataset.SeriesInstanceUID = f"{study}.{n + 1}"
        dataset.SOPInstanceUID = dataset.file_meta.MediaStorageSOPInstanceUID = f"{study}.{n + 1}.1"
        dataset.PixelData = bytes([round_, 0, n, 0]) + dataset.PixelData[4:]
        files.append(folder / f"{n}.dcm")
        dataset.save_as(files[-1])
    return files


@contextmanager
def serving(command: list[str], port: int, environment: dict[str, str]) -> Iterator[int]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as process:
        try:
            await_port(process, port)
            yield process.pid
        finally:
            process.terminate()


def ms_to_send(files: list[Path], port: int, environment: dict[str, str]) -> float:
    command = ["storescu", "-R", "-aet", "MODALITY", "-aec", "HRGR", "127.0.0.1", str(port)]
    os.sync()  # Else one receiver would pay for what the other has left unwritten.
    start = time.perf_counter()
    subprocess.run([*command, *map(str, files)], env=environment, check=True)
    return 1000 * (time.perf_counter() - start) / len(files)


def ms_to_flush(files: list[Path], folder: Path) -> float:
    os.sync()
    spent = 0.0
    for file in files:
        content, start = file.read_bytes(), time.perf_counter()
        atomic_write(folder / file.name, content)
        spent += time.perf_counter() - start
    return 1000 * spent / len(files)


def peak_mb(process_id: int) -> float:
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024


def measure(folder: Path) -> tuple[list[tuple[float, float, float]], list[float]]:
    """Return each round's ms a film for storescp, HRGR and flushing, and HRGR's peak memory."""
    environment, their_port = loopback_environment(folder), free_port()
    sent, dump, workspace = folder / "sent", folder / "dump", folder / "workspace"
    for each in (sent, dump):
        each.mkdir()
    with Workspace(workspace) as opened:
        our_port = switch_receiver_on(opened).port
    theirs = ["storescp", "--bit-preserving", "-pdu", PDU, "-od", str(dump), str(their_port)]
    ours = [sys.executable, "-m", "hrgr_app.cli", "pacs", "receive", "--workspace", str(workspace)]
    times, memory = [], []
    with serving(theirs, their_port, environment), serving(ours, our_port, environment) as own_id:
        for round_ in range(ROUNDS + 1):  # The first warms both up.
            files = write_films(sent, round_, FILMS if round_ else 2)
            sending = [ms_to_send(files, port, environment) for port in (their_port, our_port)]
            times.append((sending[0], sending[1], ms_to_flush(files, dump)))
            memory.append(peak_mb(own_id))
            for file in dump.iterdir():
                file.unlink()
    with Workspace(workspace) as opened:
        stored = sum(len(entry.views) for entry in all_studies(opened))
    if stored != ROUNDS * FILMS + 2:
        raise SystemExit(f"Only {stored} films were stored.")
    return times[1:], memory[1:]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        times, memory = measure(Path(folder))
    theirs, ours, flushing = map(statistics.median, zip(*times, strict=True))
    ratio, growth = ours / theirs, memory[-1] - memory[0]
    each, peak = f"{ours:.1f} ms, {theirs:.1f} ms", f"from {memory[0]:.0f} MB"
    rise = f"Rise of peak memory from {FILMS} films to {ROUNDS * FILMS}"
    return report(
        [
            at_most("A 7 MB film, against DCMTK's storescp", ratio, MOST_RATIO, "times", each),
            observed("Writing and flushing it, with no network", flushing, "ms"),
            at_most(rise, growth, MOST_GROWTH_MB, "MB", peak),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
