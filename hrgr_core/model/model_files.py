"""Checking, copying, packing and unpacking a model's folder, without torch."""

import hashlib
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import IO

from hrgr_core.errors import FileError, unreadable, unwritable
from hrgr_core.io.archives import open_zip
from hrgr_core.io.atomic import atomic_write, atomic_writer
from hrgr_core.model.manifest import (
    AGENT,
    CARD,
    FREQUENCIES,
    IMAGE,
    MANIFEST,
    TEMPLATES,
    VOCABULARY,
    Manifest,
    model_card,
    read_manifest,
)
from hrgr_core.translation import tr
from hrgr_resources import STARTER_MODEL

_MAX_JSON, _MAX_WEIGHTS = 64 * 2**20, 1024 * 2**20
SIZE_LIMITS = {
    MANIFEST: _MAX_JSON,
    VOCABULARY: _MAX_JSON,
    TEMPLATES: _MAX_JSON,
    FREQUENCIES: _MAX_WEIGHTS,
    IMAGE: _MAX_WEIGHTS,
    AGENT: _MAX_WEIGHTS,
}
"""Only these names are ever written, whatever an archive or a manifest holds."""
_CHUNK = 2**20
# The other methods cannot be unpacked a chunk at a time.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def verify(folder: Path) -> Manifest:
    """Check every file of a model against its checksum, and return the manifest."""
    manifest = read_manifest(folder)
    # A version names a folder.
    if not re.fullmatch("[0-9a-f]{12}", manifest.version):
        raise FileError(folder / MANIFEST, tr("the file is damaged (its version is not valid)"))
    for name in SIZE_LIMITS:
        if name != MANIFEST:
            with _opened(folder / name) as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            _check_digest(folder / name, digest, manifest)
    return manifest


def checked_content(path: Path, manifest: Manifest) -> bytes:
    """Read one of a model's files, and check it against its checksum."""
    with _opened(path) as file:
        content = file.read()
    _check_digest(path, hashlib.sha256(content).hexdigest(), manifest)
    return content


def pack(folder: Path, archive: Path) -> None:
    """Write a model as a zip file."""
    manifest = verify(folder)
    try:
        with (
            atomic_writer(archive) as file,
            zipfile.ZipFile(file, "w", strict_timestamps=False) as packed,
        ):
            for name in SIZE_LIMITS:
                packed.write(folder / name, name)
            packed.writestr(CARD, model_card(manifest))
    except OSError as error:
        raise unwritable(archive, error) from error


def unpack(source: Path, folder: Path) -> Manifest:
    """Copy a model, from its zip file or its folder, into a new folder, and verify it."""
    if not source.exists():
        raise FileError(source, tr("there is no such file or folder"))
    folder.mkdir(mode=0o700)
    try:
        if source.is_dir():
            _copy(lambda name: (source / name).open("rb"), source, folder)
        else:
            _unzip(source, folder)
        manifest = verify(folder)
    except BaseException as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, FileError) and error.path.is_relative_to(folder):
            raise FileError(source / error.path.relative_to(folder), error.cause) from error
        raise
    atomic_write(folder / CARD, model_card(manifest).encode())
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise unreadable(path, error) from error


def _check_digest(path: Path, digest: str, manifest: Manifest) -> None:
    if digest == manifest.checksums.get(path.name):
        return
    if path.parent == STARTER_MODEL:  # There is no earlier model to go back to.
        raise FileError(path, tr("the file is damaged; install HRGR again"))
    raise FileError(path, tr("the file is damaged; get another copy of the model"))


def _unzip(archive: Path, folder: Path) -> None:
    try:
        with archive.open("rb") as file, open_zip(archive, file) as packed:
            if any(m.flag_bits & 1 or m.compress_type not in _METHODS for m in packed.infolist()):
                raise FileError(
                    archive, tr("the archive is encrypted, or packed in an unusual way")
                )
            if any(member.header_offset < 0 for member in packed.infolist()):
                raise zipfile.BadZipFile  # Bytes are missing, which zipfile would fail to seek to.
            # Someone who zips a model's folder gets that folder inside the archive.
            manifests = [p for p in map(PurePosixPath, packed.namelist()) if p.name == MANIFEST]
            if len(manifests) != 1:
                raise FileError(archive, tr("the archive does not hold exactly one model"))
            _copy(lambda name: packed.open(str(manifests[0].with_name(name))), archive, folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise FileError(archive, tr("this is not a model's zip file, or it is damaged")) from error


def _copy(open_file: Callable[[str], IO[bytes]], source: Path, folder: Path) -> None:
    for name, most in SIZE_LIMITS.items():
        try:
            reader = open_file(name)
        except (KeyError, FileNotFoundError):
            raise FileError(
                source, tr("this is not a whole model, as it has no {}").format(name)
            ) from None
        with reader, atomic_writer(folder / name) as writer:
            while chunk := reader.read(_CHUNK):
                if writer.tell() + len(chunk) > most:
                    raise FileError(
                        source, tr("its {} is over the limit of {} MB").format(name, most // 2**20)
                    )
                writer.write(chunk)
