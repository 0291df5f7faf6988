"""Brings a database to the current schema, with Alembic."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect, text

from hrgr_core.errors import FileError
from hrgr_core.translation import tr
from hrgr_db.errors import MovedToServerError
from hrgr_db.tables import Base

if TYPE_CHECKING:
    from alembic.config import Config

HEAD = "0012"
"""Repeats the newest migration's id, so that an ordinary start need not load Alembic."""
MOVED = "moved"
"""The revision of a SQLite file whose workspace is now on a server."""

_TEXT_IN_SERVER_ORDER = text(
    "SELECT table_name, column_name FROM information_schema.columns "
    "WHERE table_schema = current_schema() AND table_name = ANY(:tables) "
    "AND data_type = 'text' AND collation_name IS NULL"
)


def is_current(connection: Connection) -> bool:
    return revision(connection) == HEAD


def upgrade(connection: Connection, file: Path) -> None:
    if revision(connection) == MOVED:
        raise MovedToServerError(file)
    if not upgrade_if_known(connection):
        raise FileError(file, tr("this workspace was made by a newer version of HRGR; update HRGR"))


def needs_migration(connection: Connection) -> bool:
    """It holds a workspace, which a migration would change."""
    stored = revision(connection)
    return stored not in (None, HEAD) and stored in known_revisions()


def known_revisions() -> list[str]:
    """The oldest first."""
    from alembic.script import ScriptDirectory

    scripts = ScriptDirectory.from_config(_config(None)).walk_revisions()
    return [script.revision for script in scripts][::-1]


def upgrade_if_known(connection: Connection, to: str = "head") -> bool:
    """Leaves a database from a newer version as it is, and then returns False."""
    from alembic import command

    if (stored := revision(connection)) is not None and stored not in known_revisions():
        return False
    command.upgrade(_config(connection), to)
    if connection.dialect.name == "postgresql":
        _order_text_by_code_point(connection)
    return True


def revision(connection: Connection) -> str | None:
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
    """As SQLite does, whatever the server's locale. No migration needs to think of it."""
    columns = connection.execute(_TEXT_IN_SERVER_ORDER, {"tables": list(Base.metadata.tables)})
    for table, column in columns.all():
        connection.execute(text(f'ALTER TABLE "{table}" ALTER "{column}" TYPE text COLLATE "C"'))
