"""The DICOM studies in an archive's folder, found from their headers without importing anything."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from hrgr_app.services.importing.batches import fill_exam, header_exam
from hrgr_app.services.importing.filing import fill_identity, header_identity, may_be_same_person
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.sources import SourceFile, find_sources
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError, NotAnImageError
from hrgr_core.imaging.reading import read_header
from hrgr_core.io.unpacking import ScratchFolder, UnpackingStoppedError, process_scratch
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr
from hrgr_db.records import Exam, Identity

_FILES_BETWEEN_REPORTS = 50


@dataclass(frozen=True)
class FolderStudy:
    """A study as its files describe it."""

    identity: Identity
    exam: Exam
    first_file: Path


@dataclass
class ArchiveFolder:
    """The studies under some paths, and the files that could not be read."""

    paths: Sequence[Path]
    studies: list[FolderStudy] = field(default_factory=list)
    unreadable: list[FileError] = field(default_factory=list)


def scan_folder(
    workspace: Workspace | None,
    paths: Sequence[Path],
    *,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ArchiveFolder:
    """Group the DICOM files into studies as an import would, or raise UnpackingStoppedError."""
    if workspace is None:
        return _scan(paths, process_scratch(), None, None, on_progress, should_stop)
    encoding = fallback_encoding(workspace)
    with ScratchFolder(
        workspace.cache, on_progress=on_progress, should_stop=should_stop
    ) as scratch:
        return _scan(paths, scratch, encoding, workspace.folder, on_progress, should_stop)


def _scan(
    paths: Sequence[Path],
    scratch: ScratchFolder,
    encoding: str | None,
    excluding: Path | None,
    on_progress: OnProgress,
    should_stop: Callable[[], bool],
) -> ArchiveFolder:
    sources = find_sources(paths, scratch, encoding=encoding, excluding=excluding)
    files = [each.path for each in sources.found if isinstance(each, SourceFile)]
    by_uid: defaultdict[str, list[FolderStudy]] = defaultdict(list)
    for done, path in enumerate(files):
        if should_stop():
            raise UnpackingStoppedError
        if done % _FILES_BETWEEN_REPORTS == 0:
            on_progress(Progress(tr("Reading the headers"), done, len(files)))
        try:
            header = read_header(path, fallback_encoding=encoding)
        except (NotAnImageError, NonImageDicomError):
            continue
        except FileError as error:
            sources.left_out.append(error)
            continue
        if (exam := header_exam(header)).uid and header.is_dicom:
            _add(by_uid[exam.uid], FolderStudy(header_identity(header), exam, scratch.origin(path)))
    studies = [study for same in by_uid.values() for study in same]
    return ArchiveFolder(paths, studies, list(map(scratch.with_origin, sources.left_out)))


def _add(same_uid: list[FolderStudy], new: FolderStudy) -> None:
    for index, known in enumerate(same_uid):
        if may_be_same_person(known.identity, new.identity):
            identity = fill_identity(known.identity, new.identity)
            same_uid[index] = replace(
                known, identity=identity, exam=fill_exam(known.exam, new.exam)
            )
            return
    same_uid.append(new)
