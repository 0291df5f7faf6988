"""The database schema. Any change needs a migration; see docs/developer/stored-formats.md."""

from datetime import date, datetime, time
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    CheckConstraint,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    MetaData,
    UniqueConstraint,
    false,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, registry, relationship

from hrgr_core.annotations import AnnotationKind
from hrgr_core.evaluation.promotion import Verdict
from hrgr_core.imaging.views import View
from hrgr_db.columns import NUMBER, TEXT, UtcDateTime, enum_column, now
from hrgr_db.records import (
    DeliveryState,
    ModelOrigin,
    Preference,
    Rejection,
    Status,
    StudyKind,
    ViewBasis,
)

_ENUMS: tuple[type[StrEnum], ...] = (Rejection, Status, StudyKind, View, ViewBasis)
_IS_FIRST = text("reopening_id IS NULL")


class Base(DeclarativeBase):
    """The base of every table, with an integer primary key and the naming of constraints."""

    registry = registry(
        metadata=MetaData(
            naming_convention={
                "pk": "pk_%(table_name)s",
                "fk": "fk_%(table_name)s_%(column_0_N_name)s",
                "uq": "uq_%(table_name)s_%(column_0_N_name)s",
                "ix": "ix_%(table_name)s_%(column_0_N_name)s",
                "ck": "ck_%(table_name)s_%(constraint_name)s",
            }
        ),
        type_annotation_map={
            str: TEXT,
            float: NUMBER,
            datetime: UtcDateTime,
            **{members: enum_column(members) for members in _ENUMS},
        },
    )

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


class UserRow(Base):
    """A named reader, under an operating-system account."""

    __tablename__ = "users"
    __table_args__ = (UniqueConstraint("account", "name"),)

    account: Mapped[str]
    name: Mapped[str]
    chosen_at: Mapped[datetime]


class SettingRow(Base):
    """A user's setting or, without a user, the site's."""

    __tablename__ = "settings"
    __table_args__ = (UniqueConstraint("user_id", "name"),)

    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    value: Mapped[Any] = mapped_column(JSON, nullable=False)


class PatientRow(Base):
    """A patient. `external_id` is the patient ID that the hospital issued."""

    __tablename__ = "patients"

    external_id: Mapped[str] = mapped_column(index=True)
    issuer: Mapped[str]
    name: Mapped[str]
    birth_date: Mapped[date | None]
    sex: Mapped[str]


class StudyRow(Base):
    """A study, with its status, its revisions and its place in the worklist."""

    __tablename__ = "studies"
    __table_args__ = (
        Index(None, "status", "id"),
        # All that the worklist filters and sorts by, so that a search reads no table row.
        # PostgreSQL needs no such copy, and would refuse a long name in it.
        Index(
            "ix_studies_worklist",
            *("status", "id", "urgent", "abnormality", "performed_on", "received_at"),
            "search_text",
        ).ddl_if(dialect="sqlite"),
    )

    patient_id: Mapped[int] = mapped_column(ForeignKey("patients.id"), index=True)
    uid: Mapped[str] = mapped_column(index=True)
    kind: Mapped[StudyKind]
    accession: Mapped[str] = mapped_column(index=True)
    performed_on: Mapped[date | None]
    performed_at: Mapped[time | None]
    age_years: Mapped[float | None]
    description: Mapped[str]
    indication: Mapped[str]
    search_text: Mapped[str]
    received_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[Status] = mapped_column(default=Status.UNREAD)
    image_revision: Mapped[int] = mapped_column(default=0)
    reported_image_revision: Mapped[int | None]
    report_revision: Mapped[int] = mapped_column(default=0)
    urgent: Mapped[bool] = mapped_column(server_default=false())
    is_rated: Mapped[bool] = mapped_column(server_default=false())
    abnormality: Mapped[float | None]
    triaged_at: Mapped[datetime | None] = mapped_column(index=True)
    is_moved: Mapped[bool] = mapped_column(server_default=false())
    is_sent_again: Mapped[bool] = mapped_column(server_default=false())
    rejection: Mapped[Rejection | None]
    is_signed_on_rejected: Mapped[bool] = mapped_column(server_default=false())
    rated_findings: Mapped[dict[str, list[str]] | None] = mapped_column(JSON(none_as_null=True))

    patient: Mapped[PatientRow] = relationship(lazy="joined", innerjoin=True)


class ImageRow(Base):
    """An image of a study. One that could not be read has a problem instead of a path."""

    __tablename__ = "images"
    __table_args__ = (CheckConstraint("(path IS NULL) <> (problem IS NULL)", "file_or_problem"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    file_name: Mapped[str]
    sop_uid: Mapped[str] = mapped_column(index=True)
    path: Mapped[str | None]
    pixel_hash: Mapped[str | None] = mapped_column(index=True)
    problem: Mapped[str | None]
    view: Mapped[View]
    view_basis: Mapped[ViewBasis]
    rejection: Mapped[Rejection | None]


class RejectionRow(Base):
    """An instance that a rejection note names, and that may not have arrived yet."""

    __tablename__ = "rejections"

    study_uid: Mapped[str] = mapped_column(index=True)
    sop_uid: Mapped[str]
    reason: Mapped[Rejection]


class OtherObjectRow(Base):
    """A DICOM file that is kept but never shown, such as a dose report or a rejection note."""

    __tablename__ = "other_objects"

    study_uid: Mapped[str]
    path: Mapped[str] = mapped_column(index=True)


class SearchProgressRow(Base):
    """How far the full-text index, `report_search`, has followed another table."""

    __tablename__ = "search_progress"

    source: Mapped[str] = mapped_column(unique=True)
    last_id: Mapped[int]


class AnnotationRow(Base):
    """A shape or a measurement on an image."""

    __tablename__ = "annotations"

    uid: Mapped[str] = mapped_column(unique=True)
    image_id: Mapped[int] = mapped_column(ForeignKey("images.id"), index=True)
    kind: Mapped[AnnotationKind] = mapped_column(enum_column(AnnotationKind))
    points: Mapped[list[list[float]]] = mapped_column(JSON)
    label: Mapped[str]
    sentence: Mapped[str]
    reported: Mapped[str]
    is_deleted: Mapped[bool]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    made_at: Mapped[datetime]
    editor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    changed_at: Mapped[datetime]


class LeaseRow(Base):
    """A window's lease on the study that it has open."""

    __tablename__ = "leases"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    holder: Mapped[str] = mapped_column(unique=True)
    """The window's token."""
    station: Mapped[str]
    process: Mapped[int] = mapped_column(BigInteger)
    reader: Mapped[str]
    opened_at: Mapped[datetime]
    expires_at: Mapped[datetime]


class DraftRow(Base):
    """A draft, exactly as the model wrote it. Append-only."""

    __tablename__ = "drafts"
    __table_args__ = (UniqueConstraint("study_id", "id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    model: Mapped[str]
    image_revision: Mapped[int]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    ticked: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    """The findings that a redraft was asked to describe; None for the model's own offer."""
    offered_at: Mapped[datetime] = mapped_column(default=now)


class ReportColumns:
    """The columns that working and signed reports share."""

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    draft_id: Mapped[int | None]
    indication: Mapped[str]
    findings: Mapped[str]
    spans: Mapped[list[Any]] = mapped_column(JSON)
    impression: Mapped[str]
    technique: Mapped[str] = mapped_column(server_default="")
    comparison: Mapped[str] = mapped_column(server_default="")
    told_to: Mapped[str | None]
    told_at: Mapped[datetime | None]
    ticks: Mapped[dict[str, bool]] = mapped_column(JSON, server_default="{}")


def _draft_of_same_study() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["study_id", "draft_id"], ["drafts.study_id", "drafts.id"])


class WorkingReportRow(ReportColumns, Base):
    """A study's unsigned report. Each save replaces the row."""

    __tablename__ = "working_reports"
    __table_args__ = (_draft_of_same_study(), UniqueConstraint("study_id"))

    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    saved_at: Mapped[datetime]
    parked: Mapped[bool] = mapped_column(server_default=false())
    suggestion: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class SignedReportRow(ReportColumns, Base):
    """A signed report. A study has at most one, and one more for each reopening. Append-only."""

    __tablename__ = "signed_reports"
    __table_args__ = (
        _draft_of_same_study(),
        CheckConstraint("imported = (signer_id IS NULL)", "signer_unless_imported"),
        Index(None, "signer_id", "study_id"),
        ForeignKeyConstraint(
            ["study_id", "reopening_id"], ["reopenings.study_id", "reopenings.id"]
        ),
        UniqueConstraint("study_id", "reopening_id"),
        Index(
            "ix_signed_reports_first",
            "study_id",
            unique=True,
            sqlite_where=_IS_FIRST,
            postgresql_where=_IS_FIRST,
        ),
    )

    imported: Mapped[bool]
    signer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    signer_name: Mapped[str | None]
    confirmed: Mapped[list[str]] = mapped_column(JSON)
    signed_at: Mapped[datetime] = mapped_column(default=now)
    reopenable_until: Mapped[datetime | None]
    reopening_id: Mapped[int | None]


class AuthorColumns:
    """The columns that say who wrote a row, and when."""

    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    author_name: Mapped[str]
    written_at: Mapped[datetime] = mapped_column(default=now)


class ReopeningRow(AuthorColumns, Base):
    """The reopening of a signed report, after which that report no longer counts. Append-only."""

    __tablename__ = "reopenings"
    __table_args__ = (UniqueConstraint("study_id", "id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    report_id: Mapped[int] = mapped_column(unique=True)
    """No foreign key: tables that refer to each other could not be copied one after the other."""


class ReportVersionRow(AuthorColumns, Base):
    """A report as it was when parked, marked preliminary or displaced. Append-only."""

    __tablename__ = "report_versions"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    status: Mapped[Status]
    content: Mapped[dict[str, Any]] = mapped_column(JSON)
    displaced: Mapped[bool] = mapped_column(server_default=false())


class AddendumRow(AuthorColumns, Base):
    """A signed addendum. Append-only."""

    __tablename__ = "addenda"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    text: Mapped[str]


class WorkingAddendumRow(Base):
    """The text of an addendum that its author has not signed yet."""

    __tablename__ = "working_addenda"
    __table_args__ = (UniqueConstraint("study_id", "author_id"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    text: Mapped[str]


class OutsideReportRow(Base):
    """A report that was written elsewhere and arrived as a DICOM structured report.

    It names its study and patient as its file does, since the images may not be here yet.
    """

    __tablename__ = "outside_reports"

    study_uid: Mapped[str] = mapped_column(index=True)
    sop_uid: Mapped[str]
    path: Mapped[str]
    patient_id: Mapped[str]
    issuer: Mapped[str]
    name: Mapped[str]
    birth_date: Mapped[date | None]
    title: Mapped[str]
    text: Mapped[str]
    is_verified: Mapped[bool]
    is_complete: Mapped[bool]
    authors: Mapped[list[str]] = mapped_column(JSON)
    written_at: Mapped[datetime | None]
    predecessors: Mapped[list[str]] = mapped_column(JSON)
    received_at: Mapped[datetime] = mapped_column(default=now)


class RemoteNodeRow(Base):
    """A PACS or RIS that the site connects to."""

    __tablename__ = "peers"

    details: Mapped[dict[str, Any]] = mapped_column(JSON)
    is_removed: Mapped[bool] = mapped_column(default=False)
    """A removed node keeps its row, since the outbox says where each report went."""


class OutboxRow(Base):
    """One version of a signed report, on its way to one remote node."""

    __tablename__ = "outbox"
    __table_args__ = (UniqueConstraint("study_id", "peer_id", "version"),)

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    peer_id: Mapped[int] = mapped_column(ForeignKey("peers.id"))
    version: Mapped[int]
    state: Mapped[DeliveryState] = mapped_column(
        enum_column(DeliveryState), default=DeliveryState.WAITING, index=True
    )
    is_vouched_for: Mapped[bool] = mapped_column(default=False)
    """It was held, and a person has released it."""
    delivered: Mapped[list[str]] = mapped_column(JSON, default=list)
    attempts: Mapped[int] = mapped_column(default=0)
    failure: Mapped[str] = mapped_column(default="")
    queued_at: Mapped[datetime] = mapped_column(default=now)
    due_at: Mapped[datetime] = mapped_column(default=now)
    not_before: Mapped[datetime | None]
    """It waits until then, so that its signer can reopen the report."""
    claimed_until: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]
    checked_doubts: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    """The doubts about the patient that releasing the entry waives. Any other holds it again."""
    needs_patient_id: Mapped[bool] = mapped_column(server_default=false())
    """Its study was moved while it was held, so its number alone may mean another patient."""


class AuditRow(Base):
    """An entry of the audit trail. Append-only.

    It holds only text and integers, which every database returns exactly as stored. It has no
    foreign key, so that it outlasts the rows that it refers to.
    """

    __tablename__ = "audit_trail"

    at: Mapped[str]
    act: Mapped[str]
    account: Mapped[str]
    station: Mapped[str]
    user_id: Mapped[int | None]
    study_id: Mapped[int | None] = mapped_column(index=True)
    detail: Mapped[str]
    sealed_id: Mapped[int | None]
    digest: Mapped[str]
    hash: Mapped[str]


class AuditHeadRow(Base):
    """The single row that notes the newest audit entry, so that a truncated trail shows."""

    __tablename__ = "audit_head"

    last_id: Mapped[int]
    hash: Mapped[str]


class CorrectionRow(Base):
    """A study as it was just before a move, removal or reinstatement. Append-only."""

    __tablename__ = "corrections"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), index=True)
    act: Mapped[str]
    reason: Mapped[str]
    author: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    status: Mapped[Status]
    identity: Mapped[dict[str, Any]] = mapped_column(JSON)
    exam: Mapped[dict[str, Any]] = mapped_column(JSON)
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))


class TemplateRow(Base):
    """A template of the workspace's library."""

    __tablename__ = "templates"

    template_id: Mapped[str] = mapped_column(unique=True)
    wording: Mapped[str]
    variants: Mapped[list[str]] = mapped_column(JSON)
    anatomy: Mapped[str]
    shortcut: Mapped[str]
    language: Mapped[str]
    frequency: Mapped[int]
    manual: Mapped[bool]
    default_rank: Mapped[int | None]
    retired: Mapped[bool]
    merged_into: Mapped[str | None]
    curated: Mapped[bool]
    """Someone has changed it, so it no longer follows the model's own copy."""
    withdrawn: Mapped[bool]
    """Its creation was undone. The row stays, so that no model brings the template back."""


class AnatomyOrderRow(Base):
    """An anatomical region, in report order by `id`. Empty until someone sets an order."""

    __tablename__ = "anatomy_order"

    anatomy: Mapped[str] = mapped_column(unique=True)


class RejectedSuggestionRow(Base):
    """A suggested change to the library that a user has rejected."""

    __tablename__ = "rejected_suggestions"

    key: Mapped[str] = mapped_column(unique=True)


class TemplateChangeRow(Base):
    """A change to the template library, with what it touched before and after."""

    __tablename__ = "template_changes"

    summary: Mapped[str]
    author: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    reverses_id: Mapped[int | None] = mapped_column(ForeignKey("template_changes.id"), unique=True)
    is_undo: Mapped[bool]
    changes_library: Mapped[bool]
    before: Mapped[dict[str, Any]] = mapped_column(JSON)
    after: Mapped[dict[str, Any]] = mapped_column(JSON)


class ModelRow(Base):
    """A model in the workspace's registry."""

    __tablename__ = "models"

    version: Mapped[str] = mapped_column(unique=True)
    origin: Mapped[ModelOrigin] = mapped_column(enum_column(ModelOrigin))
    parent: Mapped[str | None]
    """No foreign key: an imported model's parent may be elsewhere."""
    path: Mapped[str]
    author: Mapped[str]
    kept_at: Mapped[datetime] = mapped_column(default=now)
    reports: Mapped[int]
    verdict: Mapped[Verdict | None] = mapped_column(enum_column(Verdict))
    reason: Mapped[str]
    signer: Mapped[str | None]
    last_report: Mapped[int]
    manifest: Mapped[dict[str, Any]] = mapped_column(JSON, deferred=True)
    outcome: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)


class ActivationRow(Base):
    """A change of the active model. The newest row names the model in use."""

    __tablename__ = "activations"

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    replaced: Mapped[str] = mapped_column(ForeignKey("models.version"))
    is_rollback: Mapped[bool]
    author: Mapped[str]
    activated_at: Mapped[datetime] = mapped_column(default=now)


class ExclusionRow(Base):
    """A study that a user has excluded from training."""

    __tablename__ = "excluded_studies"

    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"), unique=True)
    author: Mapped[str]
    excluded_at: Mapped[datetime] = mapped_column(default=now)


class VoteRow(Base):
    """A reader's vote in a blind comparison of a model's draft with its parent's."""

    __tablename__ = "blind_votes"
    __table_args__ = (UniqueConstraint("model", "study_id", "voter_id"),)

    model: Mapped[str] = mapped_column(ForeignKey("models.version"))
    study_id: Mapped[int] = mapped_column(ForeignKey("studies.id"))
    voter_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    preference: Mapped[Preference] = mapped_column(enum_column(Preference))
    voted_at: Mapped[datetime] = mapped_column(default=now)
