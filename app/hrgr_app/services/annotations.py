"""Loading and saving a study's annotations, and loading how the model oriented its images."""

from hrgr_app.services.roles import Permission, require
from hrgr_app.services.workspace import Workspace
from hrgr_core.annotations import Annotation, model_orientations
from hrgr_core.imaging.header import Orientation
from hrgr_db import annotations
from hrgr_db.annotations import StoredAnnotation
from hrgr_db.drafts import drafts_of
from hrgr_db.records import User


def annotations_of(workspace: Workspace, study_id: int) -> list[StoredAnnotation]:
    """Return a study's annotations, with who made each and when."""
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
    """Store an annotation or its deletion, unless the study is signed or the image is another's.

    One that is only for training teaches the model without anybody signing it, so it needs the
    role for that.
    """
    with workspace.db.write() as tx:
        require(tx, user, Permission.TRAIN if annotation.for_training else Permission.REPORT)
        return annotations.put(tx, study_id, annotation, user, is_deleted=is_deleted)


def stored_orientations(workspace: Workspace, study_id: int) -> dict[int, Orientation]:
    """Return how the model last oriented each of a study's images, by image id."""
    with workspace.db.read() as tx:
        offered = drafts_of(tx, study_id)
    return {
        image: turn for each in offered for image, turn in model_orientations(each.draft).items()
    }
