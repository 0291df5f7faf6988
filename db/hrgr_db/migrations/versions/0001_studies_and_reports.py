"""Users, patients, studies, images, drafts and reports."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_people()
    _create_studies()
    _create_reports()
    _make_append_only("drafts", taken="id = NEW.id")
    _make_append_only("signed_reports", taken="id = NEW.id OR study_id = NEW.study_id")


def _create_people() -> None:
    _create_table(
        "users",
        _required("account", sa.Text()),
        _required("name", sa.Text()),
        _required("chosen_at", sa.DateTime()),
        _unique("users", "account", "name"),
    )
    _create_table(
        "patients",
        _required("external_id", sa.Text()),
        _required("issuer", sa.Text()),
        _required("name", sa.Text()),
        sa.Column("birth_date", sa.Date()),
        _required("sex", sa.Text()),
        _index("patients", "external_id"),
    )


def _create_studies() -> None:
    _create_table(
        "studies",
        _reference("studies", "patient_id", "patients"),
        _required("uid", sa.Text()),
        _required("kind", sa.String(32)),
        _required("accession", sa.Text()),
        sa.Column("performed_on", sa.Date()),
        sa.Column("performed_at", sa.Time()),
        sa.Column("age_years", sa.Double()),
        _required("description", sa.Text()),
        _required("indication", sa.Text()),
        _required("search_text", sa.Text()),
        _required("received_at", sa.DateTime()),
        _required("status", sa.String(32)),
        _required("image_revision", sa.Integer()),
        sa.Column("reported_image_revision", sa.Integer()),
        _required("report_revision", sa.Integer()),
        _index("studies", "patient_id"),
        _index("studies", "uid"),
        _index("studies", "status", "id"),
    )
    _create_table(
        "images",
        _reference("images", "study_id", "studies"),
        _required("file_name", sa.Text()),
        _required("sop_uid", sa.Text()),
        sa.Column("path", sa.Text()),
        sa.Column("pixel_hash", sa.Text()),
        sa.Column("problem", sa.Text()),
        _required("view", sa.String(32)),
        _required("view_basis", sa.String(32)),
        sa.CheckConstraint("(path IS NULL) <> (problem IS NULL)", "ck_images_file_or_problem"),
        _index("images", "study_id"),
        _index("images", "sop_uid"),
        _index("images", "pixel_hash"),
    )


def _create_reports() -> None:
    _create_table(
        "drafts",
        _reference("drafts", "study_id", "studies"),
        _required("model", sa.Text()),
        _required("image_revision", sa.Integer()),
        _required("content", sa.JSON()),
        _required("offered_at", sa.DateTime()),
        _unique("drafts", "study_id", "id"),
    )
    _create_table(
        "working_reports",
        *_report_columns("working_reports"),
        _reference("working_reports", "author_id", "users", nullable=True),
        _required("saved_at", sa.DateTime()),
    )
    _create_table(
        "signed_reports",
        *_report_columns("signed_reports"),
        _required("imported", sa.Boolean()),
        _reference("signed_reports", "signer_id", "users", nullable=True),
        sa.Column("signer_name", sa.Text()),
        _required("confirmed", sa.JSON()),
        _required("signed_at", sa.DateTime()),
        sa.CheckConstraint(
            "imported = (signer_id IS NULL)", "ck_signed_reports_signer_unless_imported"
        ),
    )


def _report_columns(table: str) -> list[sa.schema.SchemaItem]:
    return [
        _reference(table, "study_id", "studies"),
        sa.Column("draft_id", sa.Integer()),
        _required("indication", sa.Text()),
        _required("findings", sa.Text()),
        _required("spans", sa.JSON()),
        _required("impression", sa.Text()),
        _unique(table, "study_id"),
        sa.ForeignKeyConstraint(
            ["study_id", "draft_id"],
            ["drafts.study_id", "drafts.id"],
            f"fk_{table}_study_id_draft_id",
        ),
    ]


def _make_append_only(table: str, taken: str) -> None:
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


def _create_table(table: str, *items: sa.schema.SchemaItem) -> None:
    key = sa.PrimaryKeyConstraint("id", name=f"pk_{table}")
    op.create_table(table, _required("id", sa.Integer()), *items, key)


def _required(name: str, kind: sa.types.TypeEngine[Any]) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _reference(table: str, name: str, target: str, *, nullable: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer(), key, nullable=nullable)


def _unique(table: str, *columns: str) -> sa.UniqueConstraint:
    return sa.UniqueConstraint(*columns, name="_".join(("uq", table, *columns)))


def _index(table: str, *columns: str) -> sa.Index:
    return sa.Index("_".join(("ix", table, *columns)), *columns)
