"""A PostgreSQL server of the tests' own, on loopback, with a database for each test."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from hrgr_app.services.shared_folder import Link, write_link
from hrgr_db import migrations, users
from hrgr_db.server_address import parse_url
from tests.support.ports import free_port
from tests.support.programs import program

GUARDED_USER, PASSWORD = "guarded", "p@ss/w:rd#密"
"""The one role that the server asks for a password."""
_WORKSPACE_ID = "test"
_SETTINGS = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
fsync = off
full_page_writes = off
autovacuum = off
shared_buffers = 32MB
timezone = 'Asia/Kathmandu'
"""
_ACCESS = f"""
host all {GUARDED_USER} 127.0.0.1/32 scram-sha-256
host all hrgr 127.0.0.1/32 trust
"""


def connect(url):
    from hrgr_db.server import ServerDatabase

    return ServerDatabase(*parse_url(url))


@contextmanager
def running_cluster():
    # Not under pytest's folder, which the server's own account may not enter.
    with tempfile.TemporaryDirectory(prefix="hrgr-postgresql-") as folder:
        cluster = Cluster(Path(folder))
        cluster.start()
        try:
            cluster.execute(f"CREATE ROLE {GUARDED_USER} LOGIN PASSWORD '{PASSWORD}'")
            yield cluster
        finally:
            cluster.stop("immediate")


class Cluster:
    """A PostgreSQL server. Its time zone and collation are unlike SQLite's, as a site's are."""

    def __init__(self, folder):
        versions = Path("/usr/lib/postgresql").glob("*/bin")
        newest_first = sorted(versions, key=lambda each: -float(each.parent.name))
        self._control = program("pg_ctl", *newest_first)
        self.port = free_port()
        self._folder, self._data = folder, folder / "data"
        self._numbers = itertools.count()
        self._made = []
        self._account = {}
        if os.name == "posix" and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            self._account = {"user": "nobody"}
        options = "-U hrgr -A trust -E UTF8 --no-sync --locale=C"
        self._run("init", "-o", f"{options} --locale-provider=icu --icu-locale=en")
        with (self._data / "postgresql.conf").open("a") as file:
            file.write(f"{_SETTINGS}port = {self.port}\n")
        (self._data / "pg_hba.conf").write_text(_ACCESS)

    def start(self):
        self._run("start", "--log", self._folder / "log")

    def stop(self, mode="fast"):
        self._run("stop", "--mode", mode)

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def empty_database(self, user="hrgr", options=""):
        """Create an empty database, and return its URL."""
        self._made.append(name := f"test{next(self._numbers)}")
        self.execute(f"CREATE DATABASE {name} OWNER {user} {options}")
        return self._url(name, user)

    def drop_databases(self):
        while self._made:
            self.execute(f"DROP DATABASE {self._made.pop()} WITH (FORCE)")

    def migrated_database(self):
        return self.empty_database(options=f"TEMPLATE {self._template}")

    def share(self, folder):
        """Makes the folder a shared workspace, with nothing in it."""
        from hrgr_app.services.database_login import ID_SETTING

        url = self.migrated_database()
        with closing(connect(url)) as database, database.write() as tx:
            users.store_settings(tx, None, {ID_SETTING: _WORKSPACE_ID})
        write_link(folder, Link(_WORKSPACE_ID, url).encode())

    @cached_property
    def _template(self):
        url = self.empty_database()
        with closing(connect(url)) as database, database.set_up() as tx:
            migrations.upgrade_if_known(tx.connection())
        return self._made.pop()

    def _url(self, name, user="hrgr"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{name}"

    def _run(self, verb, *options):
        command = [self._control, verb, "--silent", "--pgdata", self._data, *options]
        subprocess.run(command, check=True, cwd=self._folder, **self._account)
