"""Times the worklist's queries on made-up workspaces of 10,000 and 100,000 studies.

    python -m benchmarks.worklist_speed [URL]

Nineteen studies in twenty have a signed report, of which a tenth are Chinese. A figure is the
median of five runs of what the window does for one page of 50 rows, counts included. With the URL
of an empty PostgreSQL database, the larger workspace is moved there first, and stays there.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import insert

from hrgr_app.workflows.sharing.moving import move_to_server
from hrgr_app.workflows.sharing.passwords import ask_in_terminal
from hrgr_app.workflows.users import choose_user
from hrgr_app.workflows.worklist import upcoming_study, update_search_index, worklist_page
from hrgr_app.workflows.workspace import Workspace
from hrgr_db.tables.reports import SignedReportRow
from hrgr_db.tables.studies import ImageRow, PatientRow, StudyRow
from hrgr_db.worklist_query import Order, Show, WorklistQuery

TARGET_MS = 200
SIZES = (10_000, 100_000)
FIRST_DAY = date(2020, 1, 1)
ENGLISH = (
    "The heart is normal in size.",
    "The lungs are clear.",
    "There is no pleural effusion or pneumothorax.",
    "The mediastinal contours are within normal limits.",
    "There is a 5 mm nodule in the right upper lobe.",
    "There are degenerative changes of the thoracic spine.",
    "There is a small left pleural effusion.",
    "The aorta is tortuous.",
)
CHINESE = ("两肺纹理清晰。", "心影不大。", "右肺上叶见结节。", "双侧肋膈角锐利。", "纵隔居中。")
QUERIES = {
    "open": WorklistQuery(),
    "sort by likelihood": WorklistQuery(order=Order.ABNORMALITY),
    "status and signer": WorklistQuery(show=Show.SIGNED, signer_id=1),
    "one month": WorklistQuery(first_day=FIRST_DAY, last_day=FIRST_DAY + timedelta(30)),
    "one patient ID": WorklistQuery("p0004711"),
    "a common word": WorklistQuery("effusion"),
    "three common words": WorklistQuery("left pleural effusion"),
    "a phrase": WorklistQuery('"left pleural effusion"'),
    "a Chinese word": WorklistQuery("结节"),
}


def fill(workspace: Workspace, count: int) -> None:
    chance, signer = random.Random(0), choose_user(workspace, "Benchmark")
    patients, studies, images, reports = [], [], [], []
    for n in range(1, count + 1):
        name, is_signed = f"Family{n % 5000}, Given{n % 300}", n % 20 > 0
        patients.append({"external_id": f"P{n:07}", "issuer": "", "name": name, "sex": "F"})
        studies.append(
            {"patient_id": n, "uid": f"1.2.{n}", "kind": "dicom", "accession": f"A{n}"}
            | {"performed_on": FIRST_DAY + timedelta(n // 100), "description": "", "indication": ""}
            | {"search_text": f"{name} {name.replace(', ', '')} p{n:07} a{n}".lower()}
            | {"status": "signed" if is_signed else "unread", "abnormality": chance.random()}
        )
        images.append(
            {"study_id": n, "file_name": "", "sop_uid": f"1.3.{n}", "path": ""}
            | {"view": "frontal", "view_basis": "file"}
        )
        if is_signed:
            findings = " ".join(chance.sample(CHINESE if n % 10 == 1 else ENGLISH, 4))
            reports.append(
                {"study_id": n, "indication": "", "findings": findings, "impression": ""}
                | {"spans": [], "confirmed": [], "imported": False, "signer_id": signer.id}
            )
    tables = {PatientRow: patients, StudyRow: studies, ImageRow: images, SignedReportRow: reports}
    with workspace.db.write() as tx:
        for table, rows in tables.items():
            tx.connection().execute(insert(table), rows)
    update_search_index(workspace)


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


def measure(count: int, url: str | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        with Workspace(Path(folder)) as workspace:
            fill(workspace, count)
            if url:
                move_to_server(workspace, url, None, ask_in_terminal)
        return time_queries(Path(folder), count)


def time_queries(folder: Path, count: int) -> dict[str, float]:
    with Workspace(folder) as workspace:
        page = partial(worklist_page, workspace, limit=50)
        works = {name: partial(page, query, 0) for name, query in QUERIES.items()}
        works["scroll to the end"] = partial(page, WorklistQuery(), count - 50)
        works["next unread"] = partial(upcoming_study, workspace, 0)
        return {name: milliseconds(work) for name, work in works.items()}


def main() -> int:
    small, large = measure(SIZES[0]), measure(SIZES[1], *sys.argv[1:2])
    print(f"{'Studies':<22}{SIZES[0]:>10,}{SIZES[1]:>10,}")
    for name, figure in large.items():
        verdict = "met" if figure <= TARGET_MS else "MISSED"
        print(
            f"{name:<22}{small[name]:7.0f} ms{figure:7.0f} ms   target {TARGET_MS} ms   {verdict}"
        )
    return int(max(large.values()) > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
