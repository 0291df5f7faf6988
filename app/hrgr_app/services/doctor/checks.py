"""The checks of this computer: Python and its libraries, Qt, the DICOM decoders, torch and the
model.
"""

import json
import os
import platform
import re
import sqlite3
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from hrgr_app.services.child_processes import child_command, run_child
from hrgr_app.services.doctor.results import REINSTALL, CheckResult, failed, ok, warning
from hrgr_core.errors import HrgrError
from hrgr_core.imaging.sample import sample_study
from hrgr_core.system_libraries import (
    VISUAL_CPP_REMEDY,
    as_shell_line,
    install_commands,
    missing_libraries,
)
from hrgr_core.torch_builds import best_gpu, build_for, why_no_build_suits
from hrgr_resources import STARTER_MODEL

# Each codec by the start of a transfer syntax's keyword. The first match counts.
_CODECS = {"JPEGLS": "jpegls", "JPEG2000": "jpeg2k", "HTJ2K": "jpeg2k", "JPEG": "jpeg8"}
_RLE_CODEC = "dicomrle"
_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_OFFSCREEN = {"QT_QPA_PLATFORM": "offscreen"}
_NO_DISPLAY_REMEDY = "No window can open from here; the command line works."
_TORCH_REMEDY = (
    "Install torch and torchvision together and from one source, so that their builds match."
)
_GPU_REMEDY = (
    "Update its driver, and run `python run.py install` for the build of torch that suits it. "
    "To try it again as it is, choose it on the Training page."
)
_ROLLBACK_REMEDY = "Go back with `hrgr models rollback` or `hrgr models activate starter`."
_TIMEOUT_SECONDS = 180


def run_checks(workspace: Path | None) -> Iterator[CheckResult]:
    """Run every check, and yield each result as soon as it is known."""
    yield from _check_versions()
    yield from check_display()
    yield from check_decoders()
    try:
        from hrgr_app.services.doctor.workspace import check_workspace
    except ImportError as error:
        stored = [failed("workspace", f"None can be opened ({error})", REINSTALL)]
        model = STARTER_MODEL
    else:
        stored, model = check_workspace(workspace)
    yield from stored
    yield from check_drafting(model)


def check_decoders() -> Iterator[CheckResult]:
    """Check which DICOM transfer syntaxes can be decoded."""
    try:
        import imagecodecs

        from hrgr_core.imaging.dicom.decoder_plugin import SYNTAXES
    except ImportError as error:
        yield failed("decoders", f"No DICOM image can be read ({error})", REINSTALL)
        return
    yield ok("decoders", "pydicom: uncompressed and deflated")
    names = defaultdict(list)
    for syntax in SYNTAXES:
        matching = (codec for start, codec in _CODECS.items() if syntax.keyword.startswith(start))
        names[next(matching, _RLE_CODEC)].append(syntax.keyword)
    for codec, syntaxes in names.items():
        if getattr(imagecodecs, codec.upper()).available:
            library = getattr(imagecodecs, f"{codec}_version")()
            yield ok("decoders", f"{library}: {', '.join(syntaxes)}")
        else:
            yield failed("decoders", f"None for {', '.join(syntaxes)}", REINSTALL)


def check_display() -> Iterator[CheckResult]:
    """Check that Qt starts, and that it has a display and fonts."""
    has_display = sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAYS))
    if not has_display:
        yield warning(
            "display", "None: neither DISPLAY nor WAYLAND_DISPLAY is set", _NO_DISPLAY_REMEDY
        )
    try:
        found = _probe("probe-qt", variables={} if has_display else _OFFSCREEN)
    except _ProbeError as error:
        # With no display, Qt is needed only to lay out a PDF.
        level = failed if has_display else warning
        yield level("qt", f"It cannot start ({error})", _qt_remedy(str(error)))
        return
    if has_display:
        yield ok("display", ", ".join(found["screens"]) or "No screen is attached")
    yield ok("qt", f"{found['qt']}, with the platform plugin {found['platform']}")
    if not found["draws_svg"]:
        yield warning("qt", "Its SVG plugin is missing, so some icons are blank", REINSTALL)
    yield from _check_fonts(found, is_needed=has_display)


def check_drafting(model: Path) -> Iterator[CheckResult]:
    """Check torch, the GPU and a model, by drafting the sample study."""
    images = []
    try:
        images.append(str(sample_study()))
    except HrgrError as error:
        yield warning("model", str(error))
    try:
        found = _probe("probe-model", str(model), *images)
    except _ProbeError as error:
        # Error 126 is a library that is missing, and 1114 one that is too old to start.
        needs_runtime = re.search(r"WinError (126|1114)\b|DLL load failed", str(error))
        remedy = VISUAL_CPP_REMEDY if needs_runtime else _TORCH_REMEDY
        yield failed("torch", f"It cannot draft ({error})", remedy)
        return
    yield ok("torch", found["torch"])
    if found["fell_back"]:
        yield warning("gpu", f"Training uses the CPU. {found['why']}", _GPU_REMEDY)
    elif found["device"] == "cpu":
        yield _check_unused_gpu(found["why"])
    else:
        yield ok("gpu", found["why"])
    is_starter = model == STARTER_MODEL
    if "problem" in found:
        yield failed("model", found["problem"], REINSTALL if is_starter else _ROLLBACK_REMEDY)
        return
    name = f"{found['version']}, the starter," if is_starter else found["version"]
    if found["sentences"]:
        yield ok("model", f"{name} drafted the sample in {found['sentences']} sentences")
    else:
        yield warning("model", f"{name} loads, but did not draft the sample")


def _check_unused_gpu(why_torch_has_none: str) -> CheckResult:
    """Check for an NVIDIA card that torch does not see, such as one that was fitted later."""
    if (gpu := best_gpu()) is None:
        return ok("gpu", f"None, so training uses the CPU. {why_torch_has_none}")
    if build := build_for(gpu):
        remedy = f"It needs torch's {build} build, which `python run.py install` installs."
    else:
        remedy = why_no_build_suits(gpu)
    text = f"Training uses the CPU, and not the {gpu.name}. {why_torch_has_none}"
    return warning("gpu", text, remedy)


def _check_versions() -> Iterator[CheckResult]:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    python = f"Python {platform.python_version()} in {sys.prefix}"
    yield ok("hrgr", f"{metadata.version('hrgr')}, {python}, on {system}")
    declared = (each for each in metadata.requires("hrgr") or () if ";" not in each)
    versions = {name: _version(name) for name in (re.split(r"[^\w.-]", d)[0] for d in declared)}
    if missing := [name for name, version in versions.items() if not version]:
        yield failed("libraries", f"Not installed: {', '.join(missing)}", REINSTALL)
    else:
        yield ok("libraries", ", ".join(f"{name} {version}" for name, version in versions.items()))
    yield _check_sqlite()


def _check_sqlite() -> CheckResult:
    """Check for SQLite's full-text search, which some builds of Python leave out."""
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("CREATE VIRTUAL TABLE trial USING fts5(text)")
        except sqlite3.Error:
            lack = f"{sqlite3.sqlite_version} has no full-text search (FTS5)"
            return failed("sqlite", lack, "Install HRGR with another build of Python.")
    return ok("sqlite", f"{sqlite3.sqlite_version}, with full-text search")


def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return ""


def _qt_remedy(cause: str) -> str:
    uses_x11 = bool(os.environ.get("DISPLAY"))
    if missing := missing_libraries(x11=uses_x11) if sys.platform == "linux" else []:
        line = as_shell_line(install_commands(missing))
        return f"Install {', '.join(missing)}" + (f" with: {line}" if line else ".")
    if "Error:" in cause:
        return REINSTALL
    return f"Check that {', '.join(_DISPLAYS)} name a display and a plugin that you may use."


def _check_fonts(found: dict[str, Any], *, is_needed: bool) -> Iterator[CheckResult]:
    if found["latin_font"]:
        yield ok("fonts", f"Latin: {found['latin_font']}")
    else:
        remedy = "Install one (fonts-dejavu-core on Debian and Ubuntu)."
        yield (failed if is_needed else warning)("fonts", "Latin: none", remedy)
    if found["draws_chinese"]:
        yield ok("fonts", f"Chinese: {found['chinese_font'] or 'the font that the system picks'}")
    else:
        remedy = "For Chinese, install Noto Sans CJK (fonts-noto-cjk on Debian and Ubuntu)."
        yield warning("fonts", "Chinese: none, so it would show as boxes", remedy)


def _probe(task: str, *arguments: str, variables: Mapping[str, str] = {}) -> dict[str, Any]:
    """Return the JSON object that a child prints. A child may crash; the doctor must not."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # fontconfig and the graphics drivers would leave their caches in the user's folders.
        own = {"XDG_CACHE_HOME": scratch, "CUDA_CACHE_PATH": scratch, "PYTHONUTF8": "1"}
        command = child_command(task, *arguments)
        child = run_child(command, _TIMEOUT_SECONDS, variables={**own, **variables})
    if child is None:
        raise _ProbeError(f"no answer came in {_TIMEOUT_SECONDS} s")
    with suppress(IndexError, ValueError):
        if isinstance(answer := json.loads(child.stdout.splitlines()[-1]), dict):
            return answer
    cause = _cause_in(child.stderr.decode(errors="replace"))
    raise _ProbeError(cause or f"it ended with status {child.returncode}")


def _cause_in(output: str) -> str:
    """Return the line of error output that names the cause: a traceback's last, or Qt's first."""
    lines = [line.strip().rstrip(".") for line in output.splitlines() if line.strip()]
    return lines[-1 if "Traceback" in output else 0] if lines else ""


class _ProbeError(Exception):
    """A child process gave no answer. The text says why."""
