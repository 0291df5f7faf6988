"""Loading the open study's annotations, and saving each change as it is made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject

from hrgr_app.jobs.task_queue import TaskQueue
from hrgr_app.jobs.workspace_events import WorkspaceEvents
from hrgr_app.services.annotations import annotations_of, save_annotation
from hrgr_app.services.failures import describe_failure
from hrgr_app.services.roles import NotAllowedError, Permission
from hrgr_app.services.workspace import Workspace
from hrgr_app.ui.common.notices import Level, Notice, NoticeList
from hrgr_app.ui.common.reader import Reader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.annotating import AnnotationModel
from hrgr_core.annotations import Annotation, AnnotationChange
from hrgr_core.translation import tr
from hrgr_db.annotations import AnnotationRefusedError, StoredAnnotation
from hrgr_db.records import Status, User

_FAILED, _REFUSED = "annotations", "refused annotations"


@dataclass(eq=False)
class _Save:
    """A change to an annotation that has yet to be stored."""

    study_id: int
    annotation: Annotation
    is_deleted: bool
    user: User | None
    has_failed: bool = False


class AnnotationController(QObject):
    """Loads the open study's annotations, saves each change, and retries a save that failed."""

    def __init__(
        self,
        workspace: Workspace,
        database: TaskQueue,
        events: WorkspaceEvents,
        session: ReadingSession,
        annotations: AnnotationModel,
        notices: NoticeList,
        reader: Reader,
    ) -> None:
        super().__init__(annotations)
        self._workspace = workspace
        self._database = database
        self._session = session
        self._annotations = annotations
        self._notices = notices
        self._reader = reader
        self._study_id = 0
        self._pending: dict[str, _Save] = {}
        """The latest unstored change of each annotation, by uid. They outlast a change of study."""
        session.opened.connect(self._load)
        reader.changed.connect(self._on_reader_changed)
        session.state_changed.connect(self.retry)  # Once signed, a study refuses them.
        events.recovered.connect(self.retry)
        annotations.edited.connect(self._on_edited)

    @property
    def is_idle(self) -> bool:
        """Whether every change is stored."""
        return not self._pending

    def retry(self) -> None:
        """Submit the failed saves again."""
        for save in self._pending.values():
            if save.has_failed:
                self._submit(save)

    def flush(self, then: Callable[[bool], object]) -> None:
        """Finish the pending saves, and call `then` with whether everything is stored."""
        self.retry()
        self._database.submit(lambda: None, lambda _: then(self.is_idle))

    def _load(self) -> None:
        if case := self._session.case:
            self._study_id, user = case.study.id, self._reader.user
            self._annotations.begin(
                is_read_only=case.is_closed or not Permission.REPORT.allows(user),
                is_signed=case.study.status is Status.SIGNED and Permission.TRAIN.allows(user),
            )
            self._notices.put(_REFUSED)
            self.retry()
            read = partial(annotations_of, self._workspace, case.study.id)
            self._database.submit(read, partial(self._show, case.study.id))

    def _on_reader_changed(self) -> None:
        """Load the annotations again, for another role and without the last reader's undo steps."""
        proposals = self._annotations.proposals
        self._load()
        self._annotations.propose(proposals)

    def _show(self, study_id: int, stored: list[StoredAnnotation]) -> None:
        if study_id != self._study_id or not (stored or self._pending):
            return
        pending = {uid: save for uid, save in self._pending.items() if save.study_id == study_id}
        self._annotations.load(save.annotation for save in pending.values() if not save.is_deleted)
        load_annotations(
            self._annotations, (each for each in stored if each.annotation.uid not in pending)
        )

    def _on_edited(self, change: AnnotationChange) -> None:
        if annotation := change.after or change.before:
            save = _Save(self._study_id, annotation, change.after is None, self._reader.user)
            self._pending[annotation.uid] = save
            self._submit(save)
            self.retry()

    def _submit(self, save: _Save) -> None:
        save.has_failed, workspace = False, self._workspace
        self._database.submit(
            lambda: save_annotation(
                workspace, save.study_id, save.annotation, save.user, is_deleted=save.is_deleted
            ),
            partial(self._on_saved, save),
            partial(self._on_failed, save),
        )

    def _on_saved(self, save: _Save, stored: StoredAnnotation) -> None:
        uid = save.annotation.uid
        if self._pending.get(uid) is save:
            self._forget(uid)
        if save.study_id == self._study_id:
            self._annotations.unsaved.discard(uid)
            self._annotations.authorship[uid] = _authorship(stored)
            self._annotations.changed.emit()

    def _on_failed(self, save: _Save, error: Exception) -> None:
        uid = save.annotation.uid
        if self._pending.get(uid) is not save:
            return  # A later change has taken its place, and must not be written over.
        if save.study_id == self._study_id:
            words = tr("An annotation is not saved. {}")
            self._annotations.unsaved.add(uid)
            self._annotations.changed.emit()
        else:
            words = tr("An annotation on a study that you have left is not saved. {}")
        text = words.format(describe_failure(error))
        if isinstance(error, AnnotationRefusedError | NotAllowedError):
            self._forget(uid)
            self._notices.put(_REFUSED, Notice(Level.ERROR, text))
        else:
            save.has_failed = True
            self._notices.put(_FAILED, Notice(Level.ERROR, text, tr("Try again"), self.retry))

    def _forget(self, uid: str) -> None:
        del self._pending[uid]
        if not any(save.has_failed for save in self._pending.values()):
            self._notices.put(_FAILED)


def load_annotations(annotations: AnnotationModel, stored: Iterable[StoredAnnotation]) -> None:
    """Put stored annotations into the viewer's model, with who made each."""
    by_annotation = {each.annotation: each for each in stored}
    annotations.authorship |= {
        each.uid: _authorship(record) for each, record in by_annotation.items()
    }
    annotations.load(by_annotation)


def _authorship(stored: StoredAnnotation) -> str:
    made = f"{stored.author or '?'}, {stored.made_at.astimezone():%Y-%m-%d %H:%M}"
    if stored.editor == stored.author:
        return made
    changed = f"{stored.editor or '?'}, {stored.changed_at.astimezone():%Y-%m-%d %H:%M}"
    return tr("{}; changed by {}").format(made, changed)
