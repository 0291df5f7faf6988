import shutil

import msgspec
import pytest

from hrgr_app.services.training.runs import locked_run
from hrgr_app.services.workspace import DATABASE_NAME, Workspace
from hrgr_core.evaluation.promotion import Outcome
from hrgr_core.translation import LANGUAGE_VARIABLE
from tests.support.once import made_once


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    """A database that is migrated once, since that takes longer than most tests do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(LANGUAGE_VARIABLE, "en")  # The first test to ask may be in Chinese.
        with Workspace(tmp_path_factory.mktemp("migrated")) as opened:
            return opened.folder / DATABASE_NAME


@pytest.fixture
def workspace(backend, tmp_path, request):
    (tmp_path / "workspace").mkdir(mode=0o700)
    if backend == "sqlite":
        shutil.copy(request.getfixturevalue("migrated_database"), tmp_path / "workspace")
    else:
        request.getfixturevalue("cluster").share(tmp_path / "workspace")
    with Workspace(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture
def clinic(workspace, tmp_path):
    from tests.support.exporting import Clinic

    return Clinic(workspace, tmp_path)


@pytest.fixture(scope="session")
def trained_site(toy_model, toy_collection, tmp_path_factory):
    """The toy site's workspace, and the outcome of its run, which is yet to be kept."""
    from tests.support import tuned_site

    def train(folder):
        with pytest.MonkeyPatch.context() as patch, Workspace(folder / "workspace") as opened:
            tuned_site.use_toy_starter(patch, toy_model)
            tuned_site.import_site(opened, toy_collection, folder / "site.csv")
            outcome = tuned_site.train_without_keeping(opened)
        (folder / "outcome.json").write_bytes(msgspec.json.encode(outcome))

    folder = made_once(tmp_path_factory, "site", train)
    outcome = msgspec.json.decode((folder / "outcome.json").read_bytes(), type=Outcome)
    return folder / "workspace", outcome


@pytest.fixture
def site(trained_site, toy_model, tmp_path, monkeypatch):
    """A copy in another place, so each test also shows that a workspace can be moved."""
    from tests.support.tuned_site import copy_of, use_toy_starter

    use_toy_starter(monkeypatch, toy_model)
    with Workspace(copy_of(trained_site[0], tmp_path / "site")) as opened:
        yield opened
    shutil.rmtree(opened.folder, ignore_errors=True)  # Models are large.


@pytest.fixture
def outcome(trained_site):
    return trained_site[1]


@pytest.fixture
def candidate(site, outcome):
    """A fine-tuned model that is kept in `site`, and recommended."""
    with locked_run(site) as run:
        return run.finish(outcome)
