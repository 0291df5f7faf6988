"""A made-up hospital's workspace, written straight into the tables so that it is soon built.

Sixty studies arrive a day, up to today, and a patient has 2.5 on average. Each has two image rows,
a stored draft and its audit entries. The latest 2% wait; the rest are signed by one of twelve
readers, a tenth of them in Chinese. Only those that wait have files, and they all share one pair.
"""

import hashlib
import json
import random
import shutil
from collections import defaultdict
from dataclasses import asdict
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import column, insert, table

from benchmarks import hospital_reports
from benchmarks.hospital_reports import made_up_report
from benchmarks.window_studies import SIDE, write_studies
from hrgr_app.services.importing.paths import import_paths
from hrgr_app.services.indexing import catch_up
from hrgr_app.services.reading import open_case
from hrgr_app.services.users import choose_user
from hrgr_app.services.worklist import worklist_page
from hrgr_app.services.workspace import Workspace
from hrgr_db import audit, studies, users
from hrgr_db.audit import AuditAction, AuditEvent
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Instance, Patient, Status, StudyKind, User
from hrgr_db.tables.base import Base
from hrgr_db.worklist import StatusFilter, WorklistQuery

FAMILY_NAME, CHINESE_NAME, PATIENT_ID = "Halvorsen", "王", "P0001234"
"""Some that every such workspace has."""
_STUDIES_A_DAY, _READERS, _BATCH = 60, 12, 2000
_WAITING_SHARE, _NEW_PATIENT_SHARE, _CHINESE_SHARE = 0.02, 0.4, 0.1
_FEWEST_UNREAD = 50
_STEMS = ("Hal", "Mar", "Kow", "Ber", "Oko", "San", "Nak", "Pet", "Dal", "Fer", "Lin", "Gar")
_ENDINGS = ("vorsen", "tinez", "alski", "gström", "nkwo", "tos", "amura", "rov", "ton", "dez")
_GIVEN = ("Anna", "Jürgen", "Maria", "Chidi", "Wei", "Olga", "John", "Amina", "Luis", "Yuki")


def hospital(work: Path, count: int) -> Path:
    """The workspace's folder. One that an earlier run has left is used while it is still fit."""
    folder, stamp = work / f"hospital-{count}", work / f"hospital-{count}.built"
    recipe = _recipe()
    if not (stamp.exists() and stamp.read_text("utf-8") == recipe and _has_unread(folder)):
        work.mkdir(parents=True, exist_ok=True)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        build(folder, count)
        stamp.write_text(recipe, "utf-8")
    with Workspace(folder) as workspace:
        catch_up(workspace)  # The labeller may have changed since.
    return folder


def build(folder: Path, count: int, side: int = SIDE) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with Workspace(folder) as workspace:
        choose_user(workspace, "Benchmark")
        write_studies(folder / "films", 1, side, first=0)
        import_paths(workspace, [folder / "films"])
        shutil.rmtree(folder / "films")
        with workspace.db.write() as tx:
            readers = [users.choose(tx, f"reader{n}", f"Reader {n}") for n in range(_READERS)]
        films = [image.instance for image in open_case(workspace, 1).images]
        years = _Years(count, readers, films)
        for first in range(2, count + 1, _BATCH):
            with workspace.db.write() as tx:
                years.write(tx, range(first, min(first + _BATCH, count + 1)))
        catch_up(workspace)


def _recipe() -> str:
    sources = (Path(__file__), Path(hospital_reports.__file__))
    return hashlib.sha256(b"".join(each.read_bytes() for each in sources)).hexdigest()


def _has_unread(folder: Path) -> bool:
    """Return whether unread studies are left, since each run signs a few."""
    with Workspace(folder) as workspace:
        unread = worklist_page(workspace, WorklistQuery(show=StatusFilter.UNREAD), 0, 1).waiting
    return unread >= _FEWEST_UNREAD


class _Years:
    def __init__(self, count: int, readers: list[User], films: list[Instance]) -> None:
        self._count, self._readers, self._films = count, readers, films
        self._rng = random.Random(0)
        self._now = datetime.now(UTC)
        self._patients: list[Patient] = []
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._drafts_as_json: dict[int, str] = {}
        self._deeds: dict[User | None, list[AuditEvent]] = defaultdict(list)

    def write(self, tx: Transaction, ids: range) -> None:
        for study_id in ids:
            self._add_study(study_id)
        for each in Base.metadata.sorted_tables:
            if rows := self._rows.pop(each.name, None):
                # A draft's JSON is made once for all the studies that it is offered for.
                kinds = {c.name: None if c.name == "content" else c.type for c in each.c}
                given = table(each.name, *(column(name, kinds[name]) for name in rows[0]))
                tx.connection().execute(insert(given), rows)
        while self._deeds:
            reader, deeds = self._deeds.popitem()
            audit.record_all(tx, deeds, reader)

    def _add_study(self, study_id: int) -> None:
        rng, patient = self._rng, self._patient()
        moment = self._now - timedelta((self._count - study_id) / _STUDIES_A_DAY)
        waits = study_id > self._count * (1 - _WAITING_SHARE)
        # The workspace drafts in English, and would draft a waiting study again otherwise.
        code = "zh" if not waits and rng.random() < _CHINESE_SHARE else "en"
        report, uid = made_up_report(rng, code, may_ask=not waits), f"2.25.{rng.getrandbits(120)}"
        when = (moment.date(), moment.time().replace(microsecond=0))
        exam = Exam(uid, StudyKind.DICOM, f"A{study_id:08}", *when, 60, "CHEST", report.indication)
        self._rows["studies"].append(
            studies.study_columns(patient, exam)
            | {"id": study_id, "received_at": moment, "triaged_at": moment, "is_rated": True}
            | {"status": Status.UNREAD if waits else Status.SIGNED, "abnormality": rng.random()}
            | {"urgent": rng.random() < 0.02, "image_revision": 2}
            | {
                "report_revision": 0 if waits else 3,
                "reported_image_revision": None if waits else 2,
            }
        )
        for number, (film, view) in enumerate(zip(self._films, report.draft.views, strict=True)):
            digest = f"{rng.getrandbits(256):064x}"
            absent = {"path": f"images/{digest[:2]}/{digest}.dcm", "pixel_hash": digest}
            own = {"study_id": study_id, "sop_uid": f"{uid}.{number}", "view": view}
            self._rows["images"].append(asdict(film) | own | ({} if waits else absent))
        if id(report.draft) not in self._drafts_as_json:
            content = json.dumps(msgspec.to_builtins(report.draft), ensure_ascii=False)
            self._drafts_as_json[id(report.draft)] = content
        self._rows["drafts"].append(
            {
                "id": study_id,
                "study_id": study_id,
                "model": report.draft.model,
                "offered_at": moment,
            }
            | {"image_revision": 2, "content": self._drafts_as_json[id(report.draft)]}
        )
        self._deeds[None].append(AuditEvent(AuditAction.IMPORTED, study_id))
        if not waits:
            signer = rng.choice(self._readers)
            signing = AuditEvent(AuditAction.SIGNED, study_id, sealed_id=study_id)
            self._deeds[signer] += AuditEvent(AuditAction.VIEWED, study_id), signing
            self._rows["signed_reports"].append(
                {"study_id": study_id, "draft_id": study_id, "indication": report.indication}
                | {"findings": report.findings.text, "impression": report.impression}
                | {"spans": msgspec.to_builtins(report.findings.spans), "confirmed": []}
                | {"imported": False, "signer_id": signer.id, "signer_name": signer.name}
                | {"id": study_id, "signed_at": moment}
            )

    def _patient(self) -> Patient:
        rng = self._rng
        if self._patients and rng.random() > _NEW_PATIENT_SHARE:
            return rng.choice(self._patients)
        name = f"{rng.choice(_STEMS)}{rng.choice(_ENDINGS)}, {rng.choice(_GIVEN)}"
        if rng.random() < _CHINESE_SHARE:
            name = rng.choice("王李张刘陈") + "".join(rng.sample("伟芳敏静强磊军洋勇艳", 2))
        row = len(self._patients) + 2
        born = date(1930, 1, 1) + timedelta(rng.randrange(25_000))
        who = Identity(f"P{row:07}", "", name, born, rng.choice("FM"))
        self._rows["patients"].append(
            {"id": row, "external_id": who.patient_id, "issuer": "", "name": name}
            | {"birth_date": born, "sex": who.sex}
        )
        self._patients.append(Patient(row, who))
        return self._patients[-1]
