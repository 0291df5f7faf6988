"""Looking into a workspace's database, and damaging it, from outside the app."""

import sqlite3
from contextlib import closing

from hrgr_app.services.integrity import check_workspace

SIGNED = "SELECT findings FROM signed_reports ORDER BY id"


def run_sql(file, *statements):
    """The rows of the last statement."""
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return [connection.execute(each).fetchall() for each in statements][-1]


def signed_texts(file):
    return [text for (text,) in run_sql(file, SIGNED)]


def corrupt_table(file, name):
    """Overwrites its first page. The rest of the database still opens."""
    query = f"SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = '{name}'"
    ((page, size),) = run_sql(file, query)
    with file.open("r+b") as content:
        content.seek((page - 1) * size)
        content.write(b"\xff" * size)


def integrity_problems(folder):
    found = check_workspace(folder).faults
    return [f"{fault.area}: {fault.problem} {fault.advice}" for fault in found]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
