"""Importing the files, pictures, discs, archives and collections that a user names."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from hrgr_app.services.folders import MOST_PICTURES_IN_A_STUDY, picture_paths
from hrgr_app.services.image_store import remove_abandoned_copies
from hrgr_app.services.importing.batches import StagedFile, file_batch, inspect_file, stage_file
from hrgr_app.services.importing.collections import import_collection_study
from hrgr_app.services.importing.filing import (
    IncomingImage,
    IncomingStudy,
    add_image,
    file_study,
    unreadable_image,
)
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.roles import NotAllowedError
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.sources import ExpectedImage, SourceFile, find_sources
from hrgr_app.services.worklist import update_search_index
from hrgr_app.services.workspace import Workspace
from hrgr_core.datasets.assembly import missing_image_warnings
from hrgr_core.datasets.collection import Collection
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NotAnImageError
from hrgr_core.imaging.reading import read_content
from hrgr_core.io.tables import NoHeaderError
from hrgr_core.io.unpacking import ScratchFolder, UnpackingStoppedError
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.ris.sheet import read_sheet
from hrgr_core.translation import tr
from hrgr_db import studies
from hrgr_db.database import Transaction
from hrgr_db.records import Exam, Identity, Status, Study, StudyKind

_THREADS = 4
"""How many files are read, checked and copied at once. Each thread holds one in memory."""
_MAX_BATCH = 64
_MAX_WAIT_SECONDS = 0.5
"""How long a batch waits to fill, so that slow files still reach the worklist soon."""


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    pictures_together: bool = False,
    has_pseudonyms: bool = False,
    as_priors: bool = False,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ImportResult:
    """Import the paths. A file that cannot be used is named in the result, and the rest go in.

    Each picture is a study of its own, since nothing says that two are one patient's. With
    `pictures_together`, those that are named in `paths` are one study. `has_pseudonyms` says that a
    collection's ids are not meant to be those of its DICOM files. `as_priors` is for an archive:
    only DICOM files are imported, and their new studies wait for no report.
    """
    run = _Import(workspace, has_pseudonyms, as_priors, on_progress, should_stop)
    result = run.result
    remove_abandoned_copies(workspace)
    with ScratchFolder(
        workspace.cache, on_progress=on_progress, should_stop=should_stop
    ) as scratch:
        try:
            run.import_all(paths, scratch, pictures_together)
        except UnpackingStoppedError:
            result.stopped = True
    result.left_out = list(map(scratch.with_origin, result.left_out))
    result.passed_over = list(map(scratch.with_origin, result.passed_over))
    result.warnings = list(map(scratch.with_origins, result.warnings))
    update_search_index(workspace)
    return result


class _Import:
    """One run of `import_paths`, with its progress and result."""

    def __init__(
        self,
        workspace: Workspace,
        has_pseudonyms: bool,
        as_priors: bool,
        on_progress: OnProgress,
        should_stop: Callable[[], bool],
    ) -> None:
        self.workspace = workspace
        self.result = ImportResult()
        self._has_pseudonyms = has_pseudonyms
        self._as_priors = as_priors
        self._on_progress = on_progress
        self._should_stop = should_stop
        self._encoding = fallback_encoding(workspace)
        self._named_pictures: list[IncomingImage] = []
        self._done = self._total = 0

    def import_all(
        self, paths: Sequence[Path], scratch: ScratchFolder, pictures_together: bool
    ) -> None:
        result, excluding = self.result, self.workspace.folder
        sources = find_sources(paths, scratch, encoding=self._encoding, excluding=excluding)
        if self._as_priors:
            result.passed_over += [
                _not_dicom(e.path) for e in sources.found if isinstance(e, Collection)
            ]
            sources.found = [each for each in sources.found if isinstance(each, SourceFile)]
        result.left_out += map(_with_advice, sources.left_out)
        result.passed_over += sources.passed_over
        result.warnings += sources.warnings
        self._total = sum(len(s.studies) if isinstance(s, Collection) else 1 for s in sources.found)
        self._advance(0)
        for _, group in groupby(sources.found, key=type):
            alike = list(group)
            self._import_files([each for each in alike if isinstance(each, SourceFile)])
            for collection in (each for each in alike if isinstance(each, Collection)):
                self._import_collection(collection, scratch)
        result.stopped = self._done < self._total
        _add_missing_views(self.workspace, sources.expected, result)
        if not result.stopped:
            self._import_named_pictures(pictures_together)
        waiting = tr("{}: this report is kept, and will be shown once its study's images arrive")
        result.warnings += map(waiting.format, result.waiting_reports.values())

    def _advance(self, steps: int) -> None:
        self._done += steps
        self._on_progress(Progress(tr("Importing"), self._done, self._total))

    def _import_collection(self, collection: Collection, scratch: ScratchFolder) -> None:
        # Missing images are named once, as left out.
        missing = [file for study in collection.studies for file in study.missing_images]
        about_them = missing_image_warnings([scratch.origin(file) for file in missing])
        self.result.warnings += [text for text in collection.warnings if text not in about_them]
        workspace, result = self.workspace, self.result
        for done, study in enumerate(collection.studies):
            if self._should_stop():
                return
            try:
                import_collection_study(
                    workspace, collection, study, result, has_pseudonyms=self._has_pseudonyms
                )
            except NotAllowedError as refusal:
                result.left_out.append(FileError(collection.path, str(refusal)))
                self._advance(len(collection.studies) - done)
                return
            self._advance(1)

    def _import_files(self, files: Sequence[SourceFile]) -> None:
        paths, sources = (file.path for file in files), iter(files)
        batches = _staged_batches(self.workspace, paths, self._encoding, self._should_stop)
        with closing(batches):
            for batch in batches:
                if dicom := [each for each in batch if each.is_dicom]:
                    file_batch(self.workspace, dicom, self.result, as_priors=self._as_priors)
                for staged, source in zip(batch, sources, strict=False):
                    if isinstance(staged.incoming, IncomingImage):
                        self._finish_image(staged.incoming, source)
                self._advance(len(batch))

    def _finish_image(self, incoming: IncomingImage, source: SourceFile) -> None:
        """Report a file that failed, and import or queue a picture."""
        if isinstance(incoming.error, NotAnImageError) and not (
            source.was_named or source.is_listed
        ):
            self.result.passed_over.append(incoming.error)
            return
        if incoming.error:
            self.result.left_out.append(incoming.error)
        if incoming.header and incoming.header.is_dicom:
            return
        if self._as_priors:
            self.result.passed_over += [_not_dicom(source.path)] if incoming.header else []
        elif not source.was_named:
            _import_pictures(self.workspace, [incoming], self.result)
        elif incoming.header or picture_paths([source.path]):
            self._named_pictures.append(incoming)

    def _import_named_pictures(self, together: bool) -> None:
        pictures = self._named_pictures
        if together and len(pictures) > MOST_PICTURES_IN_A_STUDY:
            together = False
            warning = tr("{} pictures are too many for one study, so each became its own.")
            self.result.warnings.append(warning.format(len(pictures)))
        for group in [pictures] if together else ([picture] for picture in pictures):
            _import_pictures(self.workspace, group, self.result)


def _not_dicom(path: Path) -> FileError:
    return FileError(path, tr("it is not DICOM, so no accession number links it to a report"))


def _with_advice(error: FileError) -> FileError:
    """Say how to import a table that is no collection, if it is a RIS export."""
    if not isinstance(error, NoHeaderError):
        return error
    try:
        read_sheet(error.path).check_is_complete()
    except FileError:
        return error
    advice = tr(
        "{}; if it is a RIS export, choose File > Import an archive, "
        "or run `hrgr import FOLDER --reports SHEET`"
    )
    return FileError(error.path, advice.format(error.cause))


def _staged_batches(
    workspace: Workspace,
    paths: Iterable[Path],
    encoding: str | None,
    should_stop: Callable[[], bool],
) -> Generator[list[StagedFile], None, None]:
    """Yield the files in order and in batches, while threads stage the next ones.

    The first batch has one file, so that the first study shows at once. The caller places or
    discards a batch's copies, and closes this generator to discard the rest.
    """
    ahead: deque[Future[StagedFile]] = deque()
    waiting, size = iter(paths), 1
    pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="import")
    try:
        while not should_stop():
            for path in islice(waiting, 2 * size + _THREADS - len(ahead)):
                ahead.append(pool.submit(_stage, workspace, path, encoding))
            if not ahead:
                return
            # The threads work in order, so this wakes once and not for every file.
            wait([ahead[min(size, len(ahead)) - 1]], _MAX_WAIT_SECONDS)
            ahead[0].result()  # An error, such as a full disk, ends the import in its turn.
            batch: list[StagedFile] = []
            while ahead and len(batch) < size and ahead[0].done() and not ahead[0].exception():
                batch.append(ahead.popleft().result())
            yield batch
            size = min(2 * size, _MAX_BATCH)
    finally:
        pool.shutdown(cancel_futures=True)
        for future in ahead:
            if not future.cancelled() and not future.exception() and (copy := future.result().copy):
                copy.discard()


def _stage(workspace: Workspace, path: Path, encoding: str | None) -> StagedFile:
    """Read a file once, so that the checked bytes are staged even if it is being written."""
    try:
        content = read_content(path)
    except FileError as error:
        return StagedFile(unreadable_image(path, error))
    return stage_file(workspace, inspect_file(path, content, encoding), content)


def _add_missing_views(
    workspace: Workspace, expected: Sequence[ExpectedImage], result: ImportResult
) -> None:
    """Add a missing view for each expected image that was left out.

    No study is added for one, since a disc's index says too little of the patient.
    """
    errors = {error.path: error for error in result.left_out}
    for image in expected:
        if error := errors.get(image.path):
            incoming = unreadable_image(image.path, error)
            instance = replace(incoming.instance, sop_uid=image.instance_uid)
            with workspace.db.write() as tx:
                for study in studies.with_uid(tx, image.study_uid, StudyKind.DICOM):
                    # A removed study comes back only when the file itself arrives.
                    is_listed = study.status is not Status.REMOVED
                    if is_listed and study.patient.identity.patient_id == image.patient_id:
                        add_image(tx, study, replace(incoming, instance=instance), result)


def _import_pictures(
    workspace: Workspace, files: Sequence[IncomingImage], result: ImportResult
) -> None:
    """Import pictures as one study of an unnamed patient."""
    readable = [incoming for incoming in files if not incoming.error]
    if not readable:
        return
    hashes = [incoming.instance.pixel_hash or "" for incoming in readable]
    with workspace.db.read() as tx:
        holders = {study.id for study in _picture_studies(tx, hashes)}
    if len(holders) > 1:
        warning = tr(
            "{}: the pictures named with it are already in different studies, which were not merged"
        )
        result.warnings.append(warning.format(readable[0].source))
        for incoming in readable:
            _import_pictures(workspace, [incoming], result)
        return
    exam = Exam(uid=readable[0].instance.file_name, kind=StudyKind.PICTURES)
    study = IncomingStudy(
        Identity(), exam, files, lambda tx: next(iter(_picture_studies(tx, hashes)), None)
    )
    with file_study(workspace, study, result):
        pass


def _picture_studies(tx: Transaction, hashes: Sequence[str]) -> list[Study]:
    """Return the picture studies that hold any of these pixel hashes.

    A removed one counts only if it alone has them all, so that it never hides a new picture.
    """
    holders = (study for each in set(hashes) for study in studies.with_pixels(tx, each))
    held = Counter(study for study in holders if study.exam.kind is StudyKind.PICTURES)
    listed = [study for study in held if study.status is not Status.REMOVED]
    return listed or [study for study, count in held.items() if count == len(set(hashes))][:1]
