"""From the paths that a user names to the files, pictures and collections that they mean."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from hrgr_app.workflows.folders import MOST_PICTURES_IN_A_STUDY, files_in, named_folder
from hrgr_app.workflows.importing.arrivals import PICTURE_SUFFIXES, Arrival, examine
from hrgr_app.workflows.importing.collections import import_collection_study
from hrgr_app.workflows.importing.files import import_dicom, import_pictures
from hrgr_app.workflows.importing.result import ImportResult
from hrgr_app.workflows.settings import fallback_encoding
from hrgr_app.workflows.worklist import update_search_index
from hrgr_app.workflows.workspace import Workspace
from hrgr_core.datasets.reading import is_collection, read_collection
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NotAnImageError
from hrgr_core.progress import OnProgress, Progress, ignore_progress

_Step = Callable[[], None]


def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    pictures_together: bool = True,
    on_progress: OnProgress = ignore_progress,
    should_stop: Callable[[], bool] = lambda: False,
) -> ImportResult:
    """A file that cannot be used is named in the result, and the rest are imported.

    Pictures named in `paths` are one study, unless `pictures_together` is false. A picture found
    in a folder is always a study of its own: nothing says that its neighbours are one patient's.
    """
    run = _Import(workspace)
    steps = run.plan(list(dict.fromkeys(paths)), pictures_together)
    for done, step in enumerate(steps):
        if should_stop():
            run.result.stopped = True
            break
        on_progress(Progress("Importing", done, len(steps)))
        step()
    else:
        on_progress(Progress("Importing", len(steps), len(steps)))
    update_search_index(workspace)
    return run.result


def picture_paths(paths: Sequence[Path]) -> list[Path]:
    """By their names alone, without touching the disk."""
    return [path for path in paths if path.suffix.lower() in PICTURE_SUFFIXES]


class _Import:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.result = ImportResult()
        self._encoding = fallback_encoding(workspace)
        self._named_pictures: list[Arrival] = []

    def plan(self, paths: list[Path], pictures_together: bool) -> list[_Step]:
        steps: list[_Step] = []
        for path in paths:
            try:
                steps += self._steps_for(path)
            except FileError as error:
                self.result.left_out.append(error)
            except OSError as error:
                self._leave_out(error)
        return [*steps, partial(self._import_named_pictures, pictures_together)]

    def _steps_for(self, path: Path) -> list[_Step]:
        if not path.exists():
            raise FileError(path, "there is no such file or folder")
        if is_collection(path):
            return self._collection_steps(path)
        folder = named_folder(path)
        if folder is None:
            return [partial(self._import_file, path, was_named=True)]
        files = list(files_in(folder, self._leave_out, excluding=self.workspace.folder))
        if not files:
            raise FileError(folder, "there are no files to import in this folder")
        return [partial(self._import_file, file, was_named=False) for file in files]

    def _collection_steps(self, path: Path) -> list[_Step]:
        collection = read_collection(path)
        # Missing images are named once, as left out.
        missing = tuple(str(file) for study in collection.studies for file in study.missing_images)
        self.result.warnings += [
            text for text in collection.warnings if not text.startswith(missing)
        ]
        return [
            partial(import_collection_study, self.workspace, collection, study, self.result)
            for study in collection.studies
        ]

    def _import_file(self, path: Path, *, was_named: bool) -> None:
        arrival = examine(path, encoding=self._encoding)
        if isinstance(arrival.error, NotAnImageError) and not was_named:
            self.result.passed_over.append(arrival.error)
            return
        if arrival.error:
            self.result.left_out.append(arrival.error)
        if arrival.header and arrival.header.is_dicom:
            import_dicom(self.workspace, arrival, arrival.header, self.result)
        elif not was_named:
            import_pictures(self.workspace, [arrival], self.result)
        elif arrival.header or picture_paths([path]):
            self._named_pictures.append(arrival)

    def _import_named_pictures(self, together: bool) -> None:
        pictures = self._named_pictures
        if together and len(pictures) > MOST_PICTURES_IN_A_STUDY:
            together = False
            self.result.warnings.append(
                f"{len(pictures)} pictures are too many for one study, so each became its own."
            )
        for group in [pictures] if together else ([picture] for picture in pictures):
            import_pictures(self.workspace, group, self.result)

    def _leave_out(self, error: OSError) -> None:
        self.result.left_out.append(FileError(Path(error.filename), error.strerror or str(error)))
