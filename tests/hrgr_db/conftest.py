import shutil

import pytest

from hrgr_db import studies, users
from hrgr_db.database import Database
from hrgr_db.records import Exam, Identity, StudyKind
from tests.support.platforms import AWKWARD_NAME
from tests.support.postgresql import connect


@pytest.fixture
def file(tmp_path):
    return tmp_path / f"{AWKWARD_NAME}.sqlite"


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    """A database that is migrated once, since that takes longer than most tests do."""
    file = tmp_path_factory.mktemp("migrated") / "empty.sqlite"
    Database(file).close()
    return file


@pytest.fixture
def db(backend, file, request):
    if backend == "sqlite":
        shutil.copy(request.getfixturevalue("migrated_file"), file)
        database = Database(file)
    else:
        database = connect(request.getfixturevalue("cluster").migrated_database())
    yield database
    database.close()


@pytest.fixture
def add_study(db):
    def add(name="Doe, Jane", patient_id="", **exam):
        with db.write() as tx:
            patient = studies.add_patient(tx, Identity(patient_id=patient_id, name=name))
            return studies.add_study(
                tx, patient, Exam(f"1.2.{patient.id}", StudyKind.DICOM, **exam)
            )

    return add


@pytest.fixture
def user(db):
    with db.write() as tx:
        return users.choose(tx, "reading-room", "Reader One")
