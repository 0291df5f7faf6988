"""The tables. Every change here needs a migration; docs/stored-formats.md describes them."""

# A foreign key resolves only once the module of its table has been imported.
from hrgr_db.tables import (  # noqa: F401
    annotations,
    audit,
    leases,
    models,
    outbox,
    outside_reports,
    reports,
    studies,
    templates,
)
from hrgr_db.tables.base import Base  # noqa: F401
