"""Writing and verifying a long audit trail on SQLite."""

import argparse
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, judged, observed, report
from hrgr_app.services.audit import filtered_trail, record_viewing
from hrgr_app.services.users import choose_user
from hrgr_app.services.workspace import Workspace
from hrgr_db import audit
from hrgr_db.audit import AuditAction, AuditEvent, AuditFilter

_BATCH = 10_000
_ENTRIES_A_STUDY = 10


def measure(workspace: Workspace, entries: int) -> Iterator[Figure]:
    reader = choose_user(workspace, "Reader")
    for start in range(0, entries, _BATCH):
        numbers = range(start, min(start + _BATCH, entries))
        with workspace.db.write() as tx:
            audit.record_all(
                tx, [AuditEvent(AuditAction.VIEWED, n // _ENTRIES_A_STUDY) for n in numbers], reader
            )
    study_trail = partial(filtered_trail, only=AuditFilter())
    for name, act in (("one entry, on disk", record_viewing), ("a study's trail", study_trail)):
        times = []
        for study_id in range(21):
            began = time.perf_counter()
            act(workspace, study_id)
            times.append(1000 * (time.perf_counter() - began))
        yield observed(name, statistics.median(times), "ms", "median of 21")
    began, began_cpu = time.perf_counter(), time.process_time()
    with workspace.db.read() as tx:
        verdict = audit.verify(tx)
    note = f"{time.process_time() - began_cpu:.1f} s of processor time"
    yield observed(f"verifying {verdict.entries:,} entries", time.perf_counter() - began, "s", note)
    yield judged("problems found", str(len(verdict.problems)), "0", not verdict.problems)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=1_000_000)
    entries = parser.parse_args().entries
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder)) as workspace:
        return report(measure(workspace, entries))


if __name__ == "__main__":
    sys.exit(main())
