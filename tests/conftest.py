"""What every test can rely on: no screen, no trace in the user's folders, repeatable inputs."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent
DATABASES = ("sqlite", "postgresql")

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
for _variable in ("HRGR_STATION", "HRGR_DATABASE_PASSWORD"):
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
    """Covers fixtures that outlive one test, which are set up before `_test_home`."""
    with pytest.MonkeyPatch.context() as patch:
        _move_user_folders(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _test_home(tmp_path_factory, monkeypatch):
    _move_user_folders(monkeypatch, tmp_path_factory.mktemp("home"))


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

    return write_toy_collection(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_model(toy_collection, tmp_path_factory):
    """The folder of a model that the whole recipe trained on `toy_collection`."""
    from hrgr_core.datasets.reading import read_collection
    from hrgr_core.ml.training.recipe import train_model
    from tests.support.toy_collection import quick_settings

    folder = tmp_path_factory.mktemp("trained") / "model"
    train_model(read_collection(toy_collection), folder, quick_settings())
    return folder
