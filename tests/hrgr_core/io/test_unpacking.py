import gzip
import random
import shutil
import struct
import subprocess
import sys
import tarfile
import zipfile
from types import SimpleNamespace

import pytest

from hrgr_core.errors import FileError
from hrgr_core.io import archives
from hrgr_core.io.archives import storable_name
from hrgr_core.io.unpacking import ScratchFolder, unpack
from tests.support.deliveries import write_tar, write_zip

NOISE = random.Random(0).randbytes(3000)
KINDS = {"a.zip": write_zip, "a.tgz": write_tar, "a.tar": write_tar}


def contents(folder):
    files = (f for f in folder.rglob("*") if not f.is_dir() and not f.name.startswith("."))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "deep").mkdir()
    return tmp_path / "deep" / "out"


@pytest.fixture(params=KINDS)
def pack(request, tmp_path):
    return lambda files: KINDS[request.param](tmp_path / request.param, files)


def test_folders_are_kept_and_clutter_is_not(pack, out):
    names = ["a/b/IM1", "a\\c\\IM2", "./IM3", "__MACOSX/a/._IM1", "a/.DS_Store"]
    assert unpack(pack([(name, b"x") for name in names]), out).left_out == []
    assert set(contents(out)) == {"a/b/IM1", "a/c/IM2", "IM3"}


def test_no_name_leads_out_of_the_folder(pack, out, tmp_path):
    names = ["../up", "a/../../up", "..\\up", f"{tmp_path}/absolute", "C:\\drive", "ok"]
    archive = pack([(name, b"x") for name in names])
    unpacked = unpack(archive, out)
    assert [error.cause for error in unpacked.left_out] == [
        "its name leads outside the archive"
    ] * 3
    assert {f for f in tmp_path.rglob("*") if f.is_file() and out not in f.parents} == {archive}
    assert len(contents(out)) == 3


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_and_devices_are_never_made(tmp_path, out, kind):
    link = tarfile.TarInfo("link")
    link.type, link.linkname = kind, str(out.parent)
    unpacked = unpack(write_tar(tmp_path / "a.tgz", [link, ("link/file", b"x")]), out)
    assert [error.path.name for error in unpacked.left_out] == ["link"]
    assert (contents(out), list(out.parent.iterdir())) == ({"link/file": b"x"}, [out])


@pytest.mark.parametrize("name", ["a:b", "NUL", "com1.dcm", "x.", "y ", "q?"])
def test_names_that_mean_something_else_on_windows_are_changed_there(name):
    assert storable_name(name, "win32") != name == storable_name(name, "linux")
    assert storable_name("console.dcm", "win32") == "console.dcm"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("胸片/誠正位.dcm", "gbk"), ("Müller/Größe.dcm", "cp437"), ("胸片/Müller.dcm", "utf-8")],
)
def test_names_without_a_declared_encoding(tmp_path, out, name, encoding):
    unpack(write_zip(tmp_path / "a.zip", [(name.encode(encoding), b"x")]), out)
    assert set(contents(out)) == {name}


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_files_that_claim_one_place_are_kept_or_named(pack, out):
    files = [("IM1", b"one"), ("IM1", b"two"), ("IM1/under", b"x"), ("n" * 300, b"x")]
    unpacked = unpack(pack(files), out)
    assert sorted(contents(out).values()) == [b"one", b"two"]
    assert (unpacked.renamed, len(unpacked.left_out)) == ([out / "IM1"], 2)


def test_a_cut_archive_is_refused_or_gives_every_file(pack, tmp_path):
    files = {"one": NOISE, "two": NOISE[::-1]}
    archive = pack(files.items())
    whole, refusals = archive.read_bytes(), 0
    for size in [*range(0, len(whole), 512), len(whole) - 3]:
        archive.write_bytes(whole[:size])
        try:
            unpacked = unpack(archive, tmp_path / str(size))
        except FileError as error:
            refusals += "damaged or cut short" in error.cause
        else:
            assert contents(unpacked.folder) == files
    assert refusals >= 13


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_a_changed_byte_never_gives_changed_contents(tmp_path, name):
    archive = KINDS[name](tmp_path / name, [("one", NOISE[:40]), ("two", NOISE[40:80])])
    whole = archive.read_bytes()
    for at in range(len(whole)):
        archive.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            found = contents(unpack(archive, tmp_path / str(at)).folder)
        except FileError:
            continue
        assert set(found.values()) <= {NOISE[:40], NOISE[40:80]}


def patched_zip(tmp_path, offset, layout, value):
    """With one field changed in the central record of its only file."""
    archive = write_zip(tmp_path / "a.zip", [("IM1", NOISE)])
    data = bytearray(archive.read_bytes())
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    archive.write_bytes(data)
    return archive


def test_a_password_is_named(tmp_path, out):
    with pytest.raises(FileError, match="has a password"):
        unpack(patched_zip(tmp_path, 8, "<H", 1), out)


def test_other_compressions_are_named(tmp_path, out):
    (error,) = unpack(write_zip(tmp_path / "a.zip", [("a", b"x")], zipfile.ZIP_BZIP2), out).left_out
    assert "compression is not supported" in error.cause


def test_a_zip_past_the_ratio_is_refused_before_anything_is_written(tmp_path, out):
    with pytest.raises(FileError, match="100 times its size"):
        unpack(patched_zip(tmp_path, 24, "<I", 2**31), out)
    assert contents(out) == {}


def test_a_zip_that_understates_a_size_gets_no_more_room(tmp_path, out):
    unpacked = unpack(patched_zip(tmp_path, 24, "<I", 10), out)
    assert "damaged" in unpacked.left_out[0].cause
    assert sum(file.stat().st_size for file in out.iterdir()) <= 10


@pytest.mark.parametrize(
    ("kind", "size", "cause"),
    [
        (tarfile.REGTYPE, 2**30, "100 times its size"),
        (tarfile.REGTYPE, 2**37, "limit of 100 GB"),
        (tarfile.GNUTYPE_LONGNAME, 2**22, "damaged"),
    ],
)
def test_a_tar_file_is_refused_by_what_a_header_announces(tmp_path, out, kind, size, cause):
    header, archive = tarfile.TarInfo("huge"), tmp_path / "a.tgz"
    header.type, header.size = kind, size
    after = tarfile.TarInfo("next").tobuf() + bytes(1024)
    archive.write_bytes(gzip.compress(header.tobuf(tarfile.GNU_FORMAT) + bytes(2**22) + after))
    with pytest.raises(FileError, match=cause):
        unpack(archive, out)
    assert contents(out) == {}


def test_too_many_files(pack, out, monkeypatch):
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    with pytest.raises(FileError, match="limit of 2 files"):
        unpack(pack([(name, b"") for name in "abc"]), out)


@pytest.mark.parametrize("zip64_from", [0, 65535])
def test_a_zips_entries_are_counted_before_they_are_listed(tmp_path, out, monkeypatch, zip64_from):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", zip64_from)
    archive = write_zip(tmp_path / "a.zip", [(name, b"x") for name in "abc"])
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    monkeypatch.delattr(zipfile, "ZipFile")
    with pytest.raises(FileError, match="limit of 2 files"):
        unpack(archive, out)


def test_the_disk_is_not_filled(pack, out, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with pytest.raises(FileError, match="to spare"):
        unpack(pack([("a", NOISE)]), out)


def test_scratch_is_private_and_outlives_neither_its_use_nor_a_killed_owner(tmp_path, out):
    archive, parent = write_zip(tmp_path / "a.zip", [("IM1", b"x")]), out.parent
    dying = (
        "import os, sys; from pathlib import Path;"
        "from hrgr_core.io.unpacking import ScratchFolder;"
        "s = ScratchFolder(Path(sys.argv[1])); s.unpack(Path(sys.argv[2])); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", dying, parent, archive], check=True)
    (abandoned,) = parent.rglob("IM1")
    with ScratchFolder(parent) as scratch:
        file = scratch.unpack(archive).folder / "IM1"
        ScratchFolder(parent).close()
        assert (abandoned.exists(), file.exists()) == (False, True)
        assert scratch.origin(file) == archive / "IM1"
        assert sys.platform == "win32" or next(parent.iterdir()).stat().st_mode & 0o077 == 0
    assert list(parent.iterdir()) == []
