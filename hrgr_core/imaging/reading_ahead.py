"""Reading the next studies' images on threads, so that a model need not wait for them."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

_Image = TypeVar("_Image")
_MOST_THREADS = 8
"""Each holds one decoded film at a time, which can take 200 MB."""
_STUDIES_AHEAD = 64
"""Enough to go on reading while a GPU works through a batch."""


def reading_ahead(
    studies: Iterable[Sequence[Path]], read: Callable[[Path], _Image]
) -> Iterator[list[_Image]]:
    """Yield what `read` returns for each study's files, in order. Its results must be small."""
    threads = ThreadPoolExecutor(min(max((os.cpu_count() or 1) - 1, 1), _MOST_THREADS))
    begun: deque[list[Future[_Image]]] = deque()
    try:
        for paths in studies:
            begun.append([threads.submit(read, path) for path in paths])
            if len(begun) > _STUDIES_AHEAD:
                yield [each.result() for each in begun.popleft()]
        while begun:
            yield [each.result() for each in begun.popleft()]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
