"""Triggers that migrations put on their tables. Migrations depend on this staying as it is."""

from alembic import op


def make_append_only(table: str, taken: str = "id = NEW.id") -> None:
    """Add triggers that refuse to update, replace or delete the table's rows.

    `taken` is the condition that a row has one of the new row's unique keys.
    """
    refusal = f"{table} is append-only"
    if op.get_context().dialect.name == "sqlite":
        # REPLACE deletes a row without firing its delete trigger.
        replaces = f"WHEN EXISTS (SELECT 1 FROM {table} WHERE {taken})"
        for change, when in (("update", ""), ("delete", ""), ("insert", replaces)):
            op.execute(
                f"CREATE TRIGGER {table}_guard_{change} BEFORE {change} ON {table} {when} "
                f"BEGIN SELECT RAISE(ABORT, '{refusal}'); END"
            )
    else:
        op.execute(
            f"CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{refusal}'; END $$"
        )
        op.execute(
            f"CREATE TRIGGER {table}_guard BEFORE UPDATE OR DELETE OR TRUNCATE ON {table} "
            f"EXECUTE FUNCTION {table}_refuse()"
        )
