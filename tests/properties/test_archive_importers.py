import hashlib
import zipfile

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrgr_core.io.unpacking import unpack
from hrgr_core.model import model_files
from hrgr_core.model.manifest import CARD, MANIFEST, read_manifest
from hrgr_resources import STARTER_MODEL
from tests.support.damage import damaged, damages, read_damaged, with_files
from tests.support.deliveries import write_tar, write_zip

WRITERS = {".zip": write_zip, ".tar": write_tar, ".tgz": write_tar}
SUFFIXES = st.sampled_from(list(WRITERS))
FOLDERS = st.lists(st.text("abé肺", min_size=1, max_size=3), max_size=2)
NAMES = st.builds(lambda folders, n: "/".join([*folders, f"{n}.dcm"]), FOLDERS, st.integers(0, 9))
FILES = {"a/1": b"first" * 300, "a/2": b"second" * 300, "3": b""}


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name[0] != ".")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def unpacked(archive):
    return unpack(archive, archive.with_name("out"))


@with_files
@given(suffix=SUFFIXES, files=st.dictionaries(NAMES, st.binary(max_size=600), max_size=4))
def test_an_archive_unpacks_to_what_was_packed(new_folder, suffix, files):
    result = unpacked(WRITERS[suffix](new_folder() / f"a{suffix}", files.items()))
    assert (contents(result.folder), result.left_out) == (files, [])


@with_files
@given(suffix=SUFFIXES, names=st.lists(st.text("a./\\:C ", min_size=1, max_size=8), max_size=4))
def test_no_name_leads_out_of_the_folder(new_folder, suffix, names):
    (inner := (top := new_folder()) / "1" / "2").mkdir(parents=True)
    archive = WRITERS[suffix](inner / f"a{suffix}", [(name, b"x") for name in set(names)])
    result = unpacked(archive)
    outside = {file for file in top.rglob("*") if not file.is_relative_to(result.folder)}
    assert outside == {top / "1", inner, archive}


@with_files
@given(suffix=st.sampled_from([".zip", ".tgz"]), damage=damages)
def test_a_damaged_archive_loses_no_file_in_silence(new_folder, suffix, damage):
    """A plain tar file has no checksum of its contents."""
    archive = WRITERS[suffix](new_folder() / f"a{suffix}", FILES.items())
    if result := read_damaged(archive, damage, unpacked):
        found = contents(result.folder)
        assert found.items() <= FILES.items()
        assert found == FILES or result.left_out


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The starter's manifest over small files, since unpacking loads none of them."""
    folder = tmp_path_factory.mktemp("model")
    files = {name: name.encode() * 20 for name in model_files.SIZE_LIMITS if name != MANIFEST}
    manifest = msgspec.to_builtins(read_manifest(STARTER_MODEL))
    manifest["checksums"] = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    manifest |= {"template_ids": ["one"], "findings": manifest["findings"][:2]}
    for name, data in (files | {MANIFEST: msgspec.json.encode(manifest)}).items():
        (folder / name).write_bytes(data)
    return folder


def unpacked_model(archive):
    model_files.unpack(archive, folder := archive.with_name("out"))
    return {name: data for name, data in contents(folder).items() if name != CARD}


@with_files
@given(damage=st.one_of(damages, st.just([])))
def test_a_models_zip_unpacks_whole_or_leaves_nothing(new_folder, model, damage):
    model_files.pack(model, archive := new_folder() / "model.zip")
    found = read_damaged(archive, damage, unpacked_model)
    assert found == contents(model) or (damage and found is None)
    assert archive.with_name("out").exists() == bool(found)


@with_files
@given(name=st.sampled_from([MANIFEST] * 4 + list(model_files.SIZE_LIMITS)), damage=damages)
def test_a_model_that_was_damaged_before_it_was_zipped(new_folder, model, name, damage):
    files = contents(model)
    files[name] = damaged(files[name], damage)
    archive = write_zip(new_folder() / "model.zip", files.items(), zipfile.ZIP_STORED)
    found = read_damaged(archive, [], unpacked_model)
    assert found is None or found | {MANIFEST: b""} == contents(model) | {MANIFEST: b""}
