"""Brings a database to the current schema, with Alembic."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from hrgr_core.errors import FileError

HEAD = "0008"
"""Repeats the newest migration's id, so that an ordinary start need not load Alembic."""


def is_current(connection: Connection) -> bool:
    return _revision(connection) == HEAD


def upgrade(connection: Connection, file: Path) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if _revision(connection) not in (None, *known):
        raise FileError(file, "this workspace was made by a newer version of HRGR; update HRGR")
    command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
