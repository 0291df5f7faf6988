"""Python, the declared libraries, and the decoders of compressed DICOM."""

import platform
import re
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from importlib import metadata

from hrgr_app.services.doctor.observations import REINSTALL, Observation, failed, ok

# By a transfer syntax's keyword. The first that matches counts.
_CODECS = {"JPEGLS": "jpegls", "JPEG2000": "jpeg2k", "HTJ2K": "jpeg2k", "JPEG": "jpeg8"}
_RLE_CODEC = "dicomrle"


def observe_versions() -> Iterator[Observation]:
    system = f"{platform.system()} {platform.release()} {platform.machine()}"
    python = f"Python {platform.python_version()} in {sys.prefix}"
    yield ok("hrgr", f"{metadata.version('hrgr')}, {python}, on {system}")
    declared = (each for each in metadata.requires("hrgr") or () if ";" not in each)
    versions = {name: _version(name) for name in (re.split(r"[^\w.-]", d)[0] for d in declared)}
    if missing := [name for name, version in versions.items() if not version]:
        yield failed("libraries", f"Not installed: {', '.join(missing)}", REINSTALL)
    else:
        yield ok("libraries", ", ".join(f"{name} {version}" for name, version in versions.items()))
    yield _observe_sqlite()


def observe_decoders() -> Iterator[Observation]:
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


def _observe_sqlite() -> Observation:
    """Python brings it, and some builds leave out the full-text search."""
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
