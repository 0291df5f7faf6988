"""Decoding the next studies' images on threads, so that a model need not wait for them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hrgr_core.imaging.radiograph import Radiograph
from hrgr_core.imaging.reading import read_image
from hrgr_core.io.checksums import check_unchanged

ReadImage = Callable[[Path], Radiograph]
_MOST_STUDIES_AHEAD = 6


def read_unchanged(path: Path) -> Radiograph:
    """Decode an image. Raise FileError if it is unreadable, or has changed in its workspace."""
    check_unchanged(path)
    return read_image(path)


def reading_ahead(studies: Iterable[Sequence[Path]]) -> Iterator[ReadImage]:
    """Yield, for each study's files, what stands in for `read_unchanged` on them."""
    ahead = min(max((os.cpu_count() or 1) // 2, 1), _MOST_STUDIES_AHEAD)
    with ThreadPoolExecutor(ahead) as threads:

        def begin(paths: Sequence[Path]) -> ReadImage:
            reads = {path: threads.submit(read_unchanged, path) for path in paths}
            return lambda path: reads[path].result()

        begun: deque[ReadImage] = deque()
        for paths in studies:
            begun.append(begin(paths))
            if len(begun) > ahead:
                yield begun.popleft()
        yield from begun
