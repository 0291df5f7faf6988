"""Reading, checking and copying files on a few threads, while the last ones are filed."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path

from hrgr_app.services.importing.arrivals import Arrival, examine_content, unreadable
from hrgr_app.services.importing.batches import AnyArrival, Staged
from hrgr_app.services.importing.other_objects import examine_object
from hrgr_app.services.importing.outside_reports import examine_report
from hrgr_app.services.importing.store import stage_copy
from hrgr_app.services.workspace import Workspace
from hrgr_core.errors import FileError
from hrgr_core.imaging.errors import NonImageDicomError
from hrgr_core.imaging.reading import read_content

_THREADS = 4
"""Hashing and waiting for the disk run side by side. Each thread holds one file in memory."""
_LARGEST_BATCH = 64
_LONGEST_WAIT_SECONDS = 0.5
"""For a study to reach the worklist, where files are slow to read."""


def identify(source: Path, content: bytes, encoding: str | None) -> AnyArrival:
    arrival = examine_content(source, content, encoding=encoding)
    if not isinstance(arrival.error, NonImageDicomError):
        return arrival
    try:
        if report := examine_report(source, content, encoding):
            return report
        return note if (note := examine_object(source, content)).rejected else arrival
    except FileError as error:
        return unreadable(source, error)


def is_stored_as_dicom(arrival: AnyArrival) -> bool:
    return Staged(arrival).is_dicom and not (isinstance(arrival, Arrival) and arrival.error)


def staged_batches(
    workspace: Workspace,
    paths: Iterable[Path],
    encoding: str | None,
    should_stop: Callable[[], bool],
) -> Generator[list[Staged], None, None]:
    """In the order of `paths`. They begin with one file, so that the first study shows at once.

    The copies of a batch are the caller's to place or discard. Close this to discard the rest.
    """
    ahead: deque[Future[Staged]] = deque()
    waiting, size = iter(paths), 1
    pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="import")
    try:
        while not should_stop():
            for path in islice(waiting, 2 * size + _THREADS - len(ahead)):
                ahead.append(pool.submit(_stage, workspace, path, encoding))
            if not ahead:
                return
            # The threads work in order, so this wakes once and not for every file.
            wait([ahead[min(size, len(ahead)) - 1]], _LONGEST_WAIT_SECONDS)
            ahead[0].result()  # An error, such as a full disk, ends the import in its turn.
            batch: list[Staged] = []
            while ahead and len(batch) < size and ahead[0].done() and not ahead[0].exception():
                batch.append(ahead.popleft().result())
            yield batch
            size = min(2 * size, _LARGEST_BATCH)
    finally:
        pool.shutdown(cancel_futures=True)
        for future in ahead:
            if not future.cancelled() and not future.exception() and (copy := future.result().copy):
                copy.discard()


def _stage(workspace: Workspace, path: Path, encoding: str | None) -> Staged:
    """The bytes that were checked are those that are stored, even if the file is being written."""
    try:
        content = read_content(path)
    except FileError as error:
        return Staged(unreadable(path, error))
    arrival = identify(path, content, encoding)
    is_stored = is_stored_as_dicom(arrival)
    return Staged(arrival, stage_copy(workspace, content, ".dcm") if is_stored else None)
