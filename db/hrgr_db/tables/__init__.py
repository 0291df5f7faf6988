"""The database schema. Any change needs a migration; see docs/developer/stored-formats.md."""

# Foreign keys name tables in other modules, so the metadata must hold every table from the start.
from hrgr_db.tables import (  # noqa: F401
    audit,
    critical_results,
    indexes,
    labels,
    models,
    outbox,
    reports,
    studies,
    templates,
    users,
)
