"""Importing the files, pictures, discs, archives and collections that a user names."""

from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

from hrgr_app.services.folders import MOST_PICTURES_IN_A_STUDY, picture_paths
from hrgr_app.services.importing.arrivals import Arrival
from hrgr_app.services.importing.batches import file_batch
from hrgr_app.services.importing.collections import import_collection_study
from hrgr_app.services.importing.files import import_pictures, note_missing_views
from hrgr_app.services.importing.reading_ahead import staged_batches
from hrgr_app.services.importing.result import ImportResult
from hrgr_app.services.importing.store import remove_abandoned_copies
from hrgr_app.services.settings import fallback_encoding
from hrgr_app.services.sources import SourceFile, find_sources
from hrgr_app.services.worklist import update_search_index
from hrgr_app.services.workspace import Workspace
from hrgr_core.archives.errors import UnpackingStoppedError
from hrgr_core.archives.scratch import Scratch
from hrgr_core.datasets.assembly import missing_image_warnings
from hrgr_core.datasets.collection import Collection
from hrgr_core.imaging.errors import NotAnImageError
from hrgr_core.progress import OnProgress, Progress, ignore_progress
from hrgr_core.translation import tr


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    pictures_together: bool = False,
    has_pseudonyms: bool = False,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ImportResult:
    """A file that cannot be used is named in the result, and the rest are imported.

    Each picture is a study of its own, since nothing says that two are one patient's. With
    `pictures_together`, those that are named in `paths` are one study. `has_pseudonyms` says that a
    collection's ids are not meant to be those of its DICOM files.
    """
    run = _Import(workspace, has_pseudonyms, on_progress, should_stop)
    result = run.result
    remove_abandoned_copies(workspace)
    with Scratch(workspace.cache, on_progress=on_progress, should_stop=should_stop) as scratch:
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
    def __init__(
        self,
        workspace: Workspace,
        has_pseudonyms: bool,
        on_progress: OnProgress,
        should_stop: Callable[[], bool],
    ) -> None:
        self.workspace = workspace
        self.result = ImportResult()
        self._has_pseudonyms = has_pseudonyms
        self._on_progress = on_progress
        self._should_stop = should_stop
        self._encoding = fallback_encoding(workspace)
        self._named_pictures: list[Arrival] = []
        self._done = self._total = 0

    def import_all(self, paths: Sequence[Path], scratch: Scratch, pictures_together: bool) -> None:
        result, excluding = self.result, self.workspace.folder
        sources = find_sources(paths, scratch, encoding=self._encoding, excluding=excluding)
        result.left_out += sources.left_out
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
        note_missing_views(self.workspace, sources.promised, result)
        if not result.stopped:
            self._import_named_pictures(pictures_together)
        waiting = tr("{}: this report is kept, and will be shown once its study's images arrive")
        result.warnings += map(waiting.format, result.waiting_reports.values())

    def _advance(self, steps: int) -> None:
        self._done += steps
        self._on_progress(Progress(tr("Importing"), self._done, self._total))

    def _import_collection(self, collection: Collection, scratch: Scratch) -> None:
        # Missing images are named once, as left out.
        missing = [file for study in collection.studies for file in study.missing_images]
        about_them = missing_image_warnings([scratch.origin(file) for file in missing])
        self.result.warnings += [text for text in collection.warnings if text not in about_them]
        for study in collection.studies:
            if self._should_stop():
                return
            import_collection_study(
                self.workspace, collection, study, self.result, has_pseudonyms=self._has_pseudonyms
            )
            self._advance(1)

    def _import_files(self, files: Sequence[SourceFile]) -> None:
        paths, sources = (file.path for file in files), iter(files)
        batches = staged_batches(self.workspace, paths, self._encoding, self._should_stop)
        with closing(batches):
            for batch in batches:
                if dicom := [each for each in batch if each.is_dicom]:
                    file_batch(self.workspace, dicom, self.result)
                for staged, source in zip(batch, sources, strict=False):
                    if isinstance(staged.arrival, Arrival):
                        self._settle(staged.arrival, source)
                self._advance(len(batch))

    def _settle(self, arrival: Arrival, source: SourceFile) -> None:
        """Names a file that failed, and sees to a picture."""
        if isinstance(arrival.error, NotAnImageError) and not (
            source.was_named or source.is_listed
        ):
            self.result.passed_over.append(arrival.error)
            return
        if arrival.error:
            self.result.left_out.append(arrival.error)
        if arrival.header and arrival.header.is_dicom:
            return
        if not source.was_named:
            import_pictures(self.workspace, [arrival], self.result)
        elif arrival.header or picture_paths([source.path]):
            self._named_pictures.append(arrival)

    def _import_named_pictures(self, together: bool) -> None:
        pictures = self._named_pictures
        if together and len(pictures) > MOST_PICTURES_IN_A_STUDY:
            together = False
            warning = tr("{} pictures are too many for one study, so each became its own.")
            self.result.warnings.append(warning.format(len(pictures)))
        for group in [pictures] if together else ([picture] for picture in pictures):
            import_pictures(self.workspace, group, self.result)
