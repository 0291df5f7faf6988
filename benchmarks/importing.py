"""Importing 1,000 DICOM files, beside a loop that only reads their headers, hashes and copies them.

Each run is a process of its own on files in the page cache, and is timed after its libraries have
loaded. The loop never waits for the disk; the import also checks and hashes the pixels, flushes
every file, and files it in the database.
"""

import argparse
import hashlib
import os
import resource
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import imagecodecs
import numpy as np
import pydicom
from PIL import Image
from pydicom.encaps import encapsulate
from pydicom.uid import JPEGLSLossless, generate_uid

from benchmarks.figures import at_most, report
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.workspace import Workspace
from hrgr_core.imaging.reading import verify_image
from hrgr_core.imaging.sample import sample_study

TARGET_RATIO = 1.5
TARGET_GROWTH = 1.15
"""Of peak memory, from a fifth of the files to all of them."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def write_films(folder: Path, count: int, side: int, compressed: bool) -> None:
    """The sample film with its real header: two views a study, and no two with the same pixels."""
    folder.mkdir()
    file = pydicom.dcmread(sample_study())
    pixels = np.array(
        Image.fromarray(file.pixel_array).resize((side, side), Image.Resampling.NEAREST)
    )
    file.Rows = file.Columns = side
    if compressed:
        file.file_meta.TransferSyntaxUID = JPEGLSLossless
    for number in range(count):
        if number % 2 == 0:
            file.PatientID, file.PatientName = f"B{number}", f"Benchmark^Study{number}"
            file.StudyInstanceUID = generate_uid()
        pixels[0, :2] = divmod(number, 1000)
        file.SOPInstanceUID = generate_uid()
        file.PixelData = (
            encapsulate([imagecodecs.jpegls_encode(pixels)]) if compressed else pixels.tobytes()
        )
        file.save_as(folder / f"{number:06}.dcm")


def plain_loop(files: list[Path], folder: Path) -> None:
    for file in files:
        pydicom.dcmread(file, stop_before_pixels=True)
        content = file.read_bytes()
        (folder / hashlib.sha256(content).hexdigest()).write_bytes(content)


def run(files: list[Path], folder: Path, is_plain: bool) -> Cost:
    with Workspace(folder) as workspace:
        verify_image(files[0], files[0].read_bytes())  # Loads the decoders.
        os.sync()
        started, cpu = time.perf_counter(), time.process_time()
        if is_plain:
            plain_loop(files, workspace.images)
        elif import_paths(workspace, files).new_images != len(files):
            raise RuntimeError("not every file was imported")
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    shutil.rmtree(folder)
    return Cost(seconds, cpu, peak_mb())


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(work, *arguments):
    """Run in a fresh process, whose peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=1000)
    parser.add_argument("--side", type=int, default=1400, help="of each film, in 16-bit pixels")
    parser.add_argument("--compressed", action="store_true", help="as JPEG-LS, which is decoded")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(write_films, folder / "films", options.files, options.side, options.compressed)
        files = sorted((folder / "films").iterdir())
        print(f"{len(files):,} files of {files[0].stat().st_size / 1e6:.1f} MB")
        plain = apart(run, files, folder / "plain", True)
        whole = apart(run, files, folder / "whole", False)
        fifth = apart(run, files[: len(files) // 5], folder / "fifth", False)
    for title, cost in (("plain loop", plain), ("import", whole), ("import of a fifth", fifth)):
        print(
            f"{title:<20}{cost.seconds:7.2f} s{cost.cpu_seconds:7.2f} s of CPU"
            f"{cost.peak_mb:6.0f} MB at the peak"
        )
    slower, seconds = whole.seconds / plain.seconds, f"{whole.seconds:.1f} s, {plain.seconds:.1f} s"
    larger, peaks = whole.peak_mb / fifth.peak_mb, f"{whole.peak_mb:.0f} MB, {fifth.peak_mb:.0f} MB"
    return report(
        [
            at_most(
                f"{len(files):,} files, against a plain loop",
                slower,
                TARGET_RATIO,
                "times",
                seconds,
            ),
            at_most(
                "Peak memory, against a fifth of the files", larger, TARGET_GROWTH, "times", peaks
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
