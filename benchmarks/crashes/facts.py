"""What a workspace holds, read with none of the app's code, and what it should hold."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Facts = dict[str, object]
MARKER = "Marker"
"""Begins the wordings that are merged. Their second word names their set."""
_STUDIES = """
SELECT s.uid, p.external_id, s.status, signed.findings, working.findings,
    EXISTS (SELECT 1 FROM images WHERE study_id = s.id)
FROM studies s JOIN patients p ON p.id = s.patient_id
LEFT JOIN signed_reports signed ON signed.study_id = s.id
LEFT JOIN working_reports working ON working.study_id = s.id"""
_IMAGES = "SELECT s.uid, i.file_name, i.path FROM images i JOIN studies s ON s.id = i.study_id"


def study_fact(uid: str, patient: str, text: str | None = None, *, signed: bool = False) -> Facts:
    status = "signed" if signed else "unread" if text is None else "in_progress"
    texts = [text, None] if signed else [None, text]
    return {f"study {uid}": [patient, status, *texts, True]}


def image_fact(uid: str, source: Path) -> Facts:
    return {f"image {uid}/{source.name}": _digest(source)}


def groups_fact(name: str, groups: Iterable[Iterable[str]], changes: int) -> Facts:
    return {f"groups {name}": [sorted(map(sorted, groups)), changes]}


def read_facts(workspace: Path) -> Facts:
    """Return the workspace's patients, studies, images, template groups and models."""
    found = defaultdict(list)
    with _copy_of_database(workspace) as database:
        for key, value in (*_records(database, workspace), *_groups(database)):
            found[key].append(value)
    return {key: each[0] if len(each) == 1 else {"twice": each} for key, each in found.items()}


def read_facts_and_schema(workspace: Path) -> Facts:
    """Return the facts and the schema, whose revision, tables and sizes must change together."""
    with _copy_of_database(workspace) as database:
        parts = database.execute("SELECT type, name, sql FROM sqlite_master ORDER BY 2").fetchall()
        tables = [name for kind, name, _ in parts if kind == "table"]
        sizes = [database.execute(f'SELECT count(*) FROM "{t}"').fetchone()[0] for t in tables]
        (revision,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
    digest = hashlib.sha256(repr([part[:2] for part in parts]).encode()).hexdigest()
    return read_facts(workspace) | {"schema": [revision, digest, sizes]}


def torn_files(workspace: Path) -> list[str]:
    """Return the stored images that do not match their names, whether or not a row has them."""
    return [file.name for file in workspace.glob("images/??/*") if _digest(file) != file.stem]


def leftovers(workspace: Path) -> list[str]:
    """Return the half-written files that hold data.

    Cached features and a partial backup do not count. The next backup replaces that one.
    """
    files = (file for file in workspace.rglob("*") if file.is_file() and file.stat().st_size)
    return [
        path.as_posix()
        for path in (file.relative_to(workspace) for file in files)
        if path.parts[0] == "run" or any(p.startswith((".", "hrgr-unpacked")) for p in path.parts)
        if not path.as_posix().startswith(("cache/features/", "backups/.partial.sqlite"))
    ]


@dataclass
class Reconciliation:
    """How what is on disk compares with what the user asked for and was told."""

    faults: list[str] = field(default_factory=list)
    acknowledged: int = 0
    was_busy: bool = False
    """Something had been asked for, and was not yet acknowledged."""
    lost_since: dict[str, float] = field(default_factory=dict)
    """By the fact, when the oldest change that is not on disk was asked for."""


def reconcile(before: Facts, messages: Iterable[Mapping[str, Any]], after: Facts) -> Reconciliation:
    """Check that each fact is as last acknowledged, or wholly as asked for since."""
    result = Reconciliation()
    promised = dict(before)
    asked: dict[str, list[tuple[object, float]]] = {}
    for message in messages:
        for key, value in message.get("requested", {}).items():
            asked.setdefault(key, []).append((value, message["at"]))
        for key, value in message.get("acknowledged", {}).items():
            # "Saved" may come after "Signed" was asked for, and takes nothing back.
            if (place := _last_place(value, [each for each, _ in asked.get(key, [])])) is not None:
                promised[key], asked[key] = value, asked[key][place + 1 :]
        result.acknowledged += "acknowledged" in message
    result.was_busy = any(asked.values())
    for key in sorted({*promised, *asked, *after}):
        since, stored = asked.get(key, []), after.get(key)
        allowed = [promised.get(key), *(value for value, _ in since)]
        if (place := _last_place(stored, allowed)) is None:
            result.faults.append(f"{key} is {stored!r}, and should be {allowed[0]!r} or later")
        elif place < len(since):
            result.lost_since[key] = since[place][1]
    return result


@contextmanager
def _copy_of_database(workspace: Path) -> Iterator[sqlite3.Connection]:
    """Open a copy, since opening the database itself would recover it, which is the app's job."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("hrgr.sqlite", "hrgr.sqlite-wal", "hrgr.sqlite-journal"):
            if (workspace / name).exists():
                shutil.copyfile(workspace / name, Path(folder, name))
        with closing(sqlite3.connect(Path(folder, "hrgr.sqlite"))) as database:
            yield database


def _records(database: sqlite3.Connection, workspace: Path) -> Iterator[tuple[str, object]]:
    for (patient,) in database.execute("SELECT external_id FROM patients"):
        yield f"patient {patient}", True
    for uid, *columns in database.execute(_STUDIES):
        yield f"study {uid}", columns
    for uid, name, path in database.execute(_IMAGES):
        yield f"image {uid}/{name}", _digest(workspace / path) if path else "missing"
    for version, path in database.execute("SELECT version, path FROM models WHERE origin='tuned'"):
        yield f"model {version}", (workspace / path / "model.json").is_file()
    if models := database.execute("SELECT model FROM activations ORDER BY id").fetchall():
        yield "active", [models[-1][0], len(models)]


def _groups(database: sqlite3.Connection) -> Iterator[tuple[str, object]]:
    sets = defaultdict(list)
    query = "SELECT wording, variants FROM templates WHERE merged_into IS NULL AND wording LIKE ?"
    for wording, variants in database.execute(query, [f"{MARKER} %"]):
        sets[wording.split()[1]].append([wording, *json.loads(variants)])
    for name, groups in sets.items():
        query = 'SELECT count(*) FROM template_changes WHERE "after" LIKE ?'
        (changes,) = database.execute(query, [f"%{MARKER} {name} %"]).fetchone()
        yield from groups_fact(name, groups, changes).items()


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else "gone"


def _last_place(value: object, values: list[object]) -> int | None:
    return max((place for place, each in enumerate(values) if each == value), default=None)
