import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from hrgr_app.services.reading import open_case, sign_report
from hrgr_app.services.workspace import Workspace
from hrgr_db import migrations
from tests.support.accounts import reader_named
from tests.support.released import check_whole, unpack_released

SCHEMA = "SELECT name, sql FROM sqlite_master ORDER BY name"


def test_a_workspace_of_the_first_release_opens_whole_and_can_be_worked_in(tmp_path):
    with Workspace(unpack_released(tmp_path)) as workspace:
        check_whole(workspace)
        parked = open_case(workspace, 3)
        sign_report(workspace, parked.study, parked.report, reader_named(workspace, "Next"))
        assert open_case(workspace, 3).signature.signer == "Next"


def test_the_released_migrations_still_do_to_sqlite_what_they_did(tmp_path):
    with closing(sqlite3.connect(unpack_released(tmp_path) / "hrgr.sqlite")) as released:
        expected = released.execute(SCHEMA).fetchall()
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        command.upgrade(config, "0006")
        assert connection.exec_driver_sql(SCHEMA).all() == expected
    engine.dispose()
