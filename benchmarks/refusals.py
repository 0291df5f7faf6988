"""How long it takes to refuse what is past a limit, and how much memory; and long text's cost.

One process reads every file of `benchmarks.oversized`, under a cap on its address space. Times are
of the CPU. Linux only, since the peak of memory must be reset between files.
"""

import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.figures import Figure, at_most, judged, not_measured, report
from benchmarks.oversized import cases
from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import language_of
from hrgr_core.nlp.sections import MAX_SECTION_CHARACTERS, split_report
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.impression import suggest_impression

CAP_MB = 256
"""Beyond what the process holds once its libraries are loaded."""
TARGET_SECONDS = 2
TARGET_GROWTH = 6
"""Of the time, for four times the text. It would be 16 if the work went with the square."""
LONG_TEXTS = {
    "English sentences": "No {0} mm nodule. Left {0} mm nodule. Bones intact. Rib fracture. ",
    "English without stops": "no effusion or {0} mm nodule but heart and left lung and ",
    "Chinese sentences": "未见积液。右侧积液{0}，心影不大。",
    "Chinese without stops": "左肺及右肺见无蒂结节{0}及未见积液",
}


@dataclass(frozen=True)
class Refusal:
    name: str
    message: str
    """Empty if the file was taken."""
    is_as_expected: bool
    seconds: float
    peak_mb: float


def refusals(folder: Path) -> list[Refusal]:
    for case in cases():
        case.write(folder)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_read_under_cap, folder).result()


def _read_under_cap(folder: Path) -> list[Refusal]:
    import resource

    waiting, found = cases(), []
    cap = int((_megabytes("VmSize") + CAP_MB) * 2**20)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    for case in waiting:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        held, started, message = _megabytes("VmRSS"), time.process_time(), ""
        try:
            case.read(folder / case.name)
        except HrgrError as error:
            message = str(error)
        seconds, peak = time.process_time() - started, _megabytes("VmHWM") - held
        is_as_expected = message.startswith(str(folder / case.name)) and case.cause in message
        found.append(Refusal(case.name, message, is_as_expected, seconds, peak))
    return found


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 2**10


def long_text(pattern: str, length: int, first_number: int = 0) -> str:
    """Return a long text. Each repeat has its own number, so that no cache has seen it."""
    text, numbers = "", count(first_number)
    while len(text) < length:
        text += pattern.format(next(numbers))
    return text[:length]


def read_and_check(text: str) -> None:
    language = language_of(text)
    split_report(text, language)
    check_report({"findings": text, "impression": suggest_impression(text, language)}, language)


def _seconds(text: str) -> float:
    started = time.process_time()
    read_and_check(text)
    return time.process_time() - started


def _figures() -> Iterator[Figure]:
    if sys.platform == "linux":
        with tempfile.TemporaryDirectory() as folder:
            for each in refusals(Path(folder)):
                is_met = each.is_as_expected and each.seconds <= TARGET_SECONDS
                measured = f"{each.seconds:.2f} s, {each.peak_mb:.0f} MB"
                note = "" if each.is_as_expected else each.message or "it was not refused"
                target = f"{TARGET_SECONDS} s, {CAP_MB} MB"
                yield judged(f"Refusing {each.name}", measured, target, is_met, note)
    else:
        yield not_measured("Refusals", f"{TARGET_SECONDS} s, {CAP_MB} MB", "Linux only")
    for name, pattern in LONG_TEXTS.items():
        read_and_check(pattern)  # Loads the lexicon.
        quarter = _seconds(long_text(pattern, MAX_SECTION_CHARACTERS // 4, 10_000))
        whole = _seconds(long_text(pattern, MAX_SECTION_CHARACTERS, 20_000))
        title = f"Checking {name}, over a quarter of them"
        yield at_most(title, whole / quarter, TARGET_GROWTH, "times", f"{whole:.2f} s at the limit")


if __name__ == "__main__":
    sys.exit(report(_figures()))
