import shutil

import pytest

from hrgr_app.workflows.workspace import DATABASE_NAME, Workspace


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    """Migrating takes longer than most tests do."""
    with Workspace(tmp_path_factory.mktemp("migrated")) as opened:
        return opened.folder / DATABASE_NAME


@pytest.fixture
def workspace(tmp_path, migrated_database):
    (tmp_path / "workspace").mkdir(mode=0o700)
    shutil.copy(migrated_database, tmp_path / "workspace")
    with Workspace(tmp_path / "workspace") as opened:
        yield opened
