"""What every test can rely on: no screen, no trace in the user's folders, repeatable inputs."""

import ctypes
import gc
import os
import platform
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import settings

from hrgr_core.nlp.findings import forget_site_findings
from tests.support.once import made_once

ROOT = Path(__file__).resolve().parent.parent
DATABASES = ("sqlite", "postgresql")

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # There the offscreen platform finds no fonts by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
for _variable in ("HRGR_STATION", "HRGR_DATABASE_PASSWORD", "HRGR_USER", "HRGR_PASSWORD"):
    os.environ.pop(_variable, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_USER_FOLDERS = {
    "HOME": ".",
    "USERPROFILE": ".",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    # On Windows platformdirs asks the shell, and these are the only overrides that it honours.
    "WIN_PD_OVERRIDE_APPDATA": "AppData/Roaming",
    "WIN_PD_OVERRIDE_LOCAL_APPDATA": "AppData/Local",
    "HRGR_WORKSPACE": "workspace",
}


def pytest_addoption(parser):
    parser.addoption("--database", choices=DATABASES, help="run every test on this one alone")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: run on SQLite and on PostgreSQL")
    config.addinivalue_line("markers", "only_on(database): run on that database alone")
    _keep_freed_memory()


def _keep_freed_memory():
    """Stop glibc from handing large tensors back to the system, since asking again is slow."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for option in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(option, 2**30)


def pytest_collection_modifyitems(items):
    """Order the files: training, windows, then quick ones, so that workers end together."""
    used = defaultdict(set)
    for test in items:
        used[test.path].update(test.fixturenames)
    items.sort(key=lambda test: [name not in used[test.path] for name in ("toy_model", "qtbot")])


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk all of torch, Qt and the tests.


def pytest_generate_tests(metafunc):
    """The fixtures `workspace` and `db` are on whichever database `backend` names."""
    if "backend" not in metafunc.fixturenames:
        return
    test, chosen = metafunc.definition, metafunc.config.getoption("--database")
    if only := test.get_closest_marker("only_on"):
        metafunc.parametrize("backend", only.args)
    elif chosen:
        metafunc.parametrize("backend", [chosen])
    elif test.get_closest_marker("both_databases") or "hrgr_db" in test.path.parts:
        metafunc.parametrize("backend", DATABASES)


@pytest.fixture
def backend():
    return "sqlite"


@pytest.fixture(scope="session")
def _server():
    from tests.support.postgresql import running_cluster

    with running_cluster() as running:
        yield running


@pytest.fixture
def cluster(_server):
    """This test process's own PostgreSQL server. A test's databases end with the test."""
    yield _server
    _server.drop_databases()


def _move_user_folders(patch, home):
    patch.setenv("HRGR_INTERFACE_LANGUAGE", "en")  # A window that starts sets it for good.
    for variable, folder in _USER_FOLDERS.items():
        patch.setenv(variable, str(home / folder))


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Give a home folder to the fixtures that are set up before `_test_home`."""
    with pytest.MonkeyPatch.context() as patch:
        _move_user_folders(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _test_home(tmp_path_factory, monkeypatch):
    # Not `mktemp`, which lists all the earlier tests' folders to number the next.
    home = tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp())
    _move_user_folders(monkeypatch, Path(home))


@pytest.fixture(autouse=True)
def _only_built_in_findings():
    yield
    forget_site_findings()


@pytest.fixture(scope="session", autouse=True)
def _children_barely_yield():
    """Keep children off the lowest priority, at which another worker would starve them."""
    with pytest.MonkeyPatch.context() as patch:
        if hasattr(os, "nice"):
            patch.setattr("hrgr_core.this_computer._NICEST", os.nice(0) + 1)
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real images and reports, which the repository may not hold."""
    folder = Path(os.environ.get("HRGR_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"there is no test data at {folder}; set HRGR_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def toy_collection(tmp_path_factory):
    from tests.support.toy_collection import write_toy_collection

    return made_once(tmp_path_factory, "toy", write_toy_collection) / "reports.csv"


@pytest.fixture(scope="session")
def toy_model(toy_collection, tmp_path_factory):
    """The folder of a model that the whole recipe trained on `toy_collection`."""
    from hrgr_core.datasets.loading import read_collection
    from hrgr_core.training.recipe import train_model
    from tests.support.toy_collection import quick_settings

    def train(folder):
        train_model(read_collection(toy_collection), folder / "model", quick_settings())

    return made_once(tmp_path_factory, "trained", train) / "model"
