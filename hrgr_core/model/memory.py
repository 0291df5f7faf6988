"""Running out of memory: recognising it on each device, and going on with less at a time."""

import gc
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import torch

from hrgr_core.errors import HrgrError
from hrgr_core.translation import tr

# Only CUDA's allocator has an error type of its own. The driver, cuBLAS, cuDNN, MPS and the CPU's
# allocator each have their own words.
_ON_A_GPU = re.compile(
    r"(CUDA|HIP|MPS).* out of memory|_STATUS_\w*ALLOC\w*_FAILED|Invalid buffer size"
)
_ON_THE_CPU = re.compile("can't allocate memory|not enough memory|bad_alloc|bad allocation")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def is_out_of_memory(error: BaseException) -> bool:
    """Return whether an error says that the computer's memory or a GPU's is full."""
    is_torchs = isinstance(error, RuntimeError) and bool(_ON_THE_CPU.search(str(error)))
    return is_torchs or isinstance(error, MemoryError) or _is_a_gpus(error)


def _is_a_gpus(error: BaseException) -> bool:
    has_its_words = isinstance(error, RuntimeError) and bool(_ON_A_GPU.search(str(error)))
    return has_its_words or isinstance(error, torch.OutOfMemoryError)


def release_memory() -> None:
    """Free what a failed computation held. Call it after the `except` block, which holds it too."""
    gc.collect()
    torch.cuda.empty_cache()
    if torch.backends.mps.is_available():
        torch.mps.empty_cache()


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    """Turn running out of memory into an error that says what to do. It is also a decorator."""
    try:
        yield
    except Exception as error:
        if _is_a_gpus(error):
            message = tr(
                "The GPU has too little free memory; close other programs that use it, or choose "
                "the CPU."
            )
        elif is_out_of_memory(error):
            message = tr("There is not enough memory; close other programs and try again.")
        else:
            raise
        raise HrgrError(message) from error


def in_batches(
    items: Sequence[_Item], compute: Callable[[Sequence[_Item]], _Result], at_once: int
) -> Iterator[_Result]:
    """Yield the result of `compute` for each batch of the items, in order.

    A batch that runs out of memory is computed again in halves, so `compute` must change nothing.
    """
    start = 0
    while start < len(items):
        batch = items[start : start + at_once]
        try:
            result = compute(batch)
        except Exception as error:
            if len(batch) == 1 or not is_out_of_memory(error):
                raise
        else:
            start += len(batch)
            yield result
            continue
        at_once = (len(batch) + 1) // 2
        release_memory()
