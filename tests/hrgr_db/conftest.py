import pytest

from hrgr_db import patients, studies, users
from hrgr_db.database import Database
from hrgr_db.records import Exam, Identity, StudyKind


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a ?#% 测试.sqlite"


@pytest.fixture
def db(file):
    database = Database(file)
    yield database
    database.close()


@pytest.fixture
def add_study(db):
    def add(name="Doe, Jane", patient_id="", accession=""):
        with db.write() as tx:
            patient = patients.add(tx, Identity(patient_id=patient_id, name=name))
            return studies.add(tx, patient, Exam(f"1.2.{patient.id}", StudyKind.DICOM, accession))

    return add


@pytest.fixture
def user(db):
    with db.write() as tx:
        return users.choose(tx, "reading-room", "Reader One")
