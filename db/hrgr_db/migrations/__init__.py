"""Schema migrations, run by Alembic."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db.errors import MovedToServerError
from hrgr_db.tables.base import Base

if TYPE_CHECKING:
    from alembic.config import Config


HEAD = "0018"
"""Repeats the newest migration's id, so that an ordinary start need not load Alembic."""
MOVED = "moved"
"""The revision of a SQLite file whose workspace is now on a server."""
_TEXT_IN_SERVER_ORDER = text(
    "SELECT table_name, column_name FROM information_schema.columns "
    "WHERE table_schema = current_schema() AND table_name = ANY(:tables) "
    "AND data_type = 'text' AND collation_name IS NULL"
)


def is_current(connection: Connection) -> bool:
    """Return whether the database has the current schema."""
    return revision(connection) == HEAD


def upgrade(connection: Connection, file: Path) -> None:
    """Migrate a SQLite database. Raise if it is newer than HRGR, or has moved to a server."""
    if revision(connection) == MOVED:
        raise MovedToServerError(file)
    if not upgrade_if_known(connection):
        raise FileError(file, tr("this workspace was made by a newer version of HRGR; update HRGR"))


def needs_migration(connection: Connection) -> bool:
    """Return whether the database holds a workspace with an older schema."""
    stored = revision(connection)
    return stored not in (None, HEAD) and stored in known_revisions()


def known_revisions() -> list[str]:
    """Return the id of every migration, the oldest first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(_config(None)).walk_revisions()
    return [script.revision for script in scripts][::-1]


def upgrade_if_known(connection: Connection, to: str = "head") -> bool:
    """Migrate the database and return True, or return False if it is newer than HRGR."""
    from alembic import command

    if (stored := revision(connection)) is not None and stored not in known_revisions():
        return False
    command.upgrade(_config(connection), to)
    if connection.dialect.name == "postgresql":
        _order_text_by_code_point(connection)
    return True


def revision(connection: Connection) -> str | None:
    """Return the schema revision, or None if the database holds no workspace."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    stored: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return stored


def _config(connection: Connection | None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    return config


def _order_text_by_code_point(connection: Connection) -> None:
    """Make every text column sort as in SQLite, whatever the server's locale."""
    columns = connection.execute(_TEXT_IN_SERVER_ORDER, {"tables": list(Base.metadata.tables)})
    for table, column in columns.all():
        connection.execute(text(f'ALTER TABLE "{table}" ALTER "{column}" TYPE text COLLATE "C"'))
