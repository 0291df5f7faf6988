import shutil

import pytest

from hrgr_app.services.worklist import update_search_index
from hrgr_app.services.workspace import Workspace
from tests.support.pacs import signed_study
from tests.support.platforms import AWKWARD_NAME


@pytest.fixture(scope="session")
def _two_reports(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("two-reports")
    with Workspace(scratch / "workspace") as made:
        for study in (1, 2):
            signed_study(made, scratch, study)
        update_search_index(made)
    return made.folder


@pytest.fixture
def folder(_two_reports, tmp_path):
    """A closed workspace with the signed studies 1.2.1 and 1.2.2."""
    return shutil.copytree(_two_reports, tmp_path / AWKWARD_NAME)


@pytest.fixture
def file(folder):
    return folder / "hrgr.sqlite"


@pytest.fixture
def opened(folder):
    with Workspace(folder) as workspace:
        yield workspace
