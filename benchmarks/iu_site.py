"""A workspace of IU reports, driven through the `hrgr` command as a site's script would."""

import csv
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hrgr_core.datasets.collection import CollectionStudy


@dataclass(frozen=True)
class Run:
    version: str
    verdict: str
    reason: str
    seconds: float
    peak_bytes: int


class Site:
    def __init__(self, folder: Path, cache: Path) -> None:
        """All sites share the image features in `cache`."""
        self._folder, self._cache = folder, cache.resolve()
        (self._cache / "features").mkdir(parents=True, exist_ok=True)
        (folder / "workspace" / "cache").mkdir(parents=True)
        (folder / "workspace" / "cache" / "features").symlink_to(self._cache / "features")

    def sign(self, studies: Sequence[CollectionStudy]) -> None:
        self._hrgr("import", self._table(studies))

    def fine_tune(self, device: str = "cpu") -> Run:
        start = time.perf_counter()
        output, peak = self._hrgr("finetune", "--json", "--device", device)
        result, seconds = json.loads(output), time.perf_counter() - start
        return Run(result["version"], result["verdict"], result["reason"], seconds, peak)

    def activate(self, run: Run) -> None:
        """Whatever its verdict."""
        self._hrgr("models", "activate", run.version)

    def draft(self, studies: Sequence[CollectionStudy], name: str = "drafts") -> list[str]:
        """Draft the studies, and keep the drafts as NAME.jsonl for other scorers."""
        output, _ = self._hrgr("draft", self._table(studies), "--json", "--cache", self._cache)
        (self._folder / f"{name}.jsonl").write_text(output, encoding="utf-8")
        return [json.loads(line)["findings"] for line in output.splitlines()]

    def _table(self, studies: Sequence[CollectionStudy]) -> Path:
        path = self._folder / "studies.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["study", "patient", "images", "findings"])
            for study in studies:
                images = ";".join(str(image.path.resolve()) for image in study.images)
                table.writerow([study.id, study.patient, images, study.findings])
        return path

    def _hrgr(self, *arguments: object) -> tuple[str, int]:
        """The output, and the peak memory."""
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
        return output, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
