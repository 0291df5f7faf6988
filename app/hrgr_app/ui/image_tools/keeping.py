"""Loading the open study's annotations, and saving each change as it is made."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject

from hrgr_app.jobs.background import Background
from hrgr_app.ui.notices import Level, Notice, NoticeList
from hrgr_app.ui.reader import Reader
from hrgr_app.ui.reading.session import ReadingSession
from hrgr_app.ui.viewer.sheet import Sheet
from hrgr_app.workflows.annotations import annotations_of, save_annotation
from hrgr_app.workflows.failures import describe_failure
from hrgr_core.annotations.history import Change
from hrgr_db.annotations import AnnotationRefusedError, StoredAnnotation

_TOPIC = "annotations"


class Keeping(QObject):
    def __init__(
        self,
        background: Background,
        session: ReadingSession,
        sheet: Sheet,
        notices: NoticeList,
        reader: Reader,
    ) -> None:
        super().__init__(sheet)
        self._background = background
        self._session = session
        self._sheet = sheet
        self._notices = notices
        self._reader = reader
        self._study_id = 0
        self._failed: dict[str, tuple[int, Change]] = {}
        """By uid, with their studies: they outlast a change of study."""
        session.opened.connect(self._load)
        sheet.edited.connect(self._on_edited)

    def retry(self) -> None:
        failed, self._failed = self._failed, {}
        for study_id, change in failed.values():
            self._save(study_id, change)

    def _load(self) -> None:
        case = self._session.case
        if case is None:
            return
        study_id = self._study_id = case.study.id
        self._sheet.begin(is_fixed=case.signature is not None)
        if not self._failed:
            self._notices.put(_TOPIC)
        self.retry()

        def show(stored: list[StoredAnnotation]) -> None:
            if self._session.case and self._session.case.study.id == study_id:
                load_sheet(self._sheet, stored)

        read = partial(annotations_of, self._background.workspace, study_id)
        self._background.database.submit(read, show)

    def _on_edited(self, change: Change) -> None:
        if annotation := change.after or change.before:
            self._failed.pop(annotation.uid, None)  # This change takes its place.
        self.retry()
        self._save(self._study_id, change)

    def _save(self, study_id: int, change: Change) -> None:
        if annotation := change.after or change.before:
            workspace, user = self._background.workspace, self._reader.user
            is_deleted = change.after is None
            self._background.database.submit(
                lambda: save_annotation(
                    workspace, study_id, annotation, user, is_deleted=is_deleted
                ),
                partial(self._on_saved, study_id),
                partial(self._on_failed, annotation.uid, study_id, change),
            )

    def _on_saved(self, study_id: int, stored: StoredAnnotation) -> None:
        uid = stored.annotation.uid
        self._failed.pop(uid, None)
        if not self._failed:
            self._notices.put(_TOPIC)
        if study_id == self._study_id:
            self._sheet.unsaved.discard(uid)
            self._sheet.credits[uid] = _credit(stored)
            self._sheet.changed.emit()

    def _on_failed(self, uid: str, study_id: int, change: Change, error: Exception) -> None:
        if study_id == self._study_id:
            words = self.tr("An annotation is not saved. {}")
            self._sheet.unsaved.add(uid)
            self._sheet.changed.emit()
        else:
            words = self.tr("An annotation on a study that you have left is not saved. {}")
        text = words.format(describe_failure(error))
        if isinstance(error, AnnotationRefusedError):
            self._notices.put(_TOPIC, Notice(Level.ERROR, text))
        else:
            self._failed[uid] = study_id, change
            self._notices.put(_TOPIC, Notice(Level.ERROR, text, self.tr("Try again"), self.retry))


def load_sheet(sheet: Sheet, stored: Iterable[StoredAnnotation]) -> None:
    by_annotation = {each.annotation: each for each in stored}
    sheet.credits |= {each.uid: _credit(record) for each, record in by_annotation.items()}
    sheet.load(by_annotation)


def _credit(stored: StoredAnnotation) -> str:
    made = f"{stored.author or '?'}, {stored.made_at.astimezone():%Y-%m-%d %H:%M}"
    if stored.editor == stored.author:
        return made
    changed = f"{stored.editor or '?'}, {stored.changed_at.astimezone():%Y-%m-%d %H:%M}"
    return QCoreApplication.translate("Keeping", "{}; changed by {}").format(made, changed)
