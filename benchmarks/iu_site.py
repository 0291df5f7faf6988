"""A workspace of signed reports, driven through the `hrgr` command as a site's script would."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from resource import struct_rusage
from typing import Any

import numpy as np
from PIL import Image

from hrgr_core.datasets.collection import CollectionStudy
from hrgr_core.model.manifest import read_manifest


@dataclass(frozen=True)
class Run:
    version: str
    verdict: str
    reason: str
    seconds: float
    peak_bytes: int
    processor_seconds: float


class Site:
    def __init__(self, folder: Path, cache: Path) -> None:
        """All sites share the image features in `cache`."""
        self._folder, self._cache = folder, cache.resolve()
        (self._cache / "features").mkdir(parents=True, exist_ok=True)
        (folder / "workspace" / "cache").mkdir(parents=True)
        (folder / "workspace" / "cache" / "features").symlink_to(self._cache / "features")

    def use_model(self, folder: Path) -> None:
        self.hrgr("models", "import", folder)
        self.hrgr("models", "activate", read_manifest(folder).version)

    def sign(self, studies: Sequence[CollectionStudy], *, boxes: bool = False) -> None:
        """With `boxes`, a box is drawn around each of the images' outlines."""
        if boxes:
            self._write_boxes(studies)
        self.hrgr("import", self._table(studies))
        (self._folder / "annotations.csv").unlink(missing_ok=True)

    def fine_tune(self, device: str = "cpu") -> Run:
        start = time.perf_counter()
        output, usage = self.hrgr("finetune", "--json", "--device", device)
        (self._folder / "run.json").write_text(output, encoding="utf-8")
        result, seconds = json.loads(output), time.perf_counter() - start
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        busy = usage.ru_utime + usage.ru_stime
        return Run(result["version"], result["verdict"], result["reason"], seconds, peak, busy)

    def activate(self, run: Run) -> None:
        """Whatever its verdict."""
        self.hrgr("models", "activate", run.version)

    def draft(self, studies: Sequence[CollectionStudy], name: str = "drafts") -> list[str]:
        return [record["findings"] for record in self.draft_records(studies, name)]

    def draft_records(
        self, studies: Sequence[CollectionStudy], name: str = "drafts"
    ) -> list[dict[str, Any]]:
        """Draft the studies, and keep the drafts as NAME.jsonl for other scorers."""
        output, _ = self.hrgr("draft", self._table(studies), "--json", "--cache", self._cache)
        (self._folder / f"{name}.jsonl").write_text(output, encoding="utf-8")
        return [json.loads(line) for line in output.splitlines()]

    def _write_boxes(self, studies: Sequence[CollectionStudy]) -> None:
        with (self._folder / "annotations.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["study", "image", "kind", "points", "finding"])
            for study, image in ((s, i) for s in studies for i in s.images if i.outlines):
                with Image.open(image.path) as picture:
                    size = picture.size
                for outline in image.outlines:
                    corners = np.multiply(outline.polygon, size).clip(0, size)
                    points = json.dumps([corners.min(0).tolist(), corners.max(0).tolist()])
                    table.writerow([study.id, image.path.resolve(), "box", points, outline.finding])

    def _table(self, studies: Sequence[CollectionStudy]) -> Path:
        path = self._folder / "studies.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["study", "patient", "images", "findings"])
            for study in studies:
                images = ";".join(str(image.path.resolve()) for image in study.images)
                table.writerow([study.id, study.patient, images, study.findings])
        return path

    def hrgr(self, *arguments: object) -> tuple[str, struct_rusage]:
        """Run a command, and return its output and what it used."""
        workspace, log = self._folder / "workspace", self._folder / "log.txt"
        command = [sys.executable, "-m", "hrgr_app.cli", "--workspace", workspace, *arguments]
        with log.open("ab") as errors:
            process = subprocess.Popen(
                list(map(str, command)), stdout=subprocess.PIPE, stderr=errors
            )
        assert process.stdout is not None
        with process.stdout:
            output = process.stdout.read().decode()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise SystemExit(f"hrgr {arguments[0]} failed; see {log}")
        return output, usage
