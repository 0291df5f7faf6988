"""The little that `hrgr doctor` reads of a SQLite file, which it never creates or migrates."""

from dataclasses import dataclass
from pathlib import Path

from hrgr_db.sqlite_files import has_table, reading, revision

_ACTIVE_MODEL = (
    "SELECT path FROM activations JOIN models ON version = model "
    "ORDER BY activations.id DESC LIMIT 1"
)


@dataclass(frozen=True)
class Glance:
    revision: str | None
    model_path: str | None
    """Of the active model, within the workspace; None for the starter."""


def glance_at(file: Path) -> Glance:
    with reading(file) as connection:
        has_models = has_table(connection, "activations")
        active = connection.execute(_ACTIVE_MODEL).fetchone() if has_models else None
        return Glance(revision(connection), active[0] if active else None)
