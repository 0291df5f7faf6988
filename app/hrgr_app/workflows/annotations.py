"""Reading and saving the annotations of a study."""

from hrgr_app.workflows.workspace import Workspace
from hrgr_core.annotations.annotation import Annotation
from hrgr_db import annotations
from hrgr_db.annotations import StoredAnnotation
from hrgr_db.records import User


def annotations_of(workspace: Workspace, study_id: int) -> list[StoredAnnotation]:
    with workspace.db.read() as tx:
        return annotations.of_study(tx, study_id)


def save_annotation(
    workspace: Workspace,
    study_id: int,
    annotation: Annotation,
    user: User | None,
    *,
    is_deleted: bool = False,
) -> StoredAnnotation:
    """Refused once the study is signed, and on an image of any other study."""
    with workspace.db.write() as tx:
        return annotations.put(tx, study_id, annotation, user, is_deleted=is_deleted)
