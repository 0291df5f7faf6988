import csv
from collections import Counter

import pytest

from hrgr_core.datasets.assembly import patient_split
from hrgr_core.datasets.loading import is_collection, read_collection
from hrgr_core.errors import FileError


@pytest.fixture
def read(tmp_path):
    def read(*rows, header="study,patient,images,findings,split"):
        path = tmp_path / "site.csv"
        path.write_text("\n".join([header, *rows]), encoding="utf-8")
        assert is_collection(path)
        return read_collection(path)

    return read


def test_studies_keep_their_text_order_and_images(read, tmp_path):
    (tmp_path / "films").mkdir()
    films = [tmp_path / "films" / f"{n}.png" for n in range(3)]
    for film in films:
        film.touch()
    collection = read(
        f"09,P1,films/0.png; films\\1.png;{films[2]};,=心影不大,Normal.,Cough",
        "01,P2,,,,",
        header="study,patient,images,findings,impression,indication",
    )
    first, unread = collection.studies
    assert (first.id, first.patient, first.findings) == ("09", "P1", "=心影不大")
    assert (first.impression, first.indication, first.coded_findings) == ("Normal.", "Cough", None)
    assert [image.path for image in first.images] == films
    assert (unread.id, unread.images, unread.findings) == ("01", (), "")
    assert collection.warnings == ()


def test_missing_images_are_set_aside_and_the_first_twenty_named(read, tmp_path):
    collection = read(*(f"{n},P{n},{n}.png,Clear.," for n in range(25)))
    assert collection.studies[24].images == ()
    assert collection.studies[24].missing_images == (tmp_path / "24.png",)
    assert "0.png" in collection.warnings[0]
    assert collection.warnings[20:] == ("Other images that are missing: 5.",)


def test_without_splits_patients_are_divided_7_1_2_by_a_rule_that_never_changes(read):
    studies = read(*(f"{n},P{n // 2},,," for n in range(4000))).studies
    assert all(study.split == patient_split(study.patient) for study in studies)
    shares = {name: n / 4000 for name, n in Counter(s.split for s in studies).items()}
    assert shares == pytest.approx({"train": 0.7, "val": 0.1, "test": 0.2}, abs=0.03)
    assert [patient_split(p) for p in ("1", "1.0", "1E+00")] == ["train", "test", "val"]


def test_a_study_without_a_split_follows_its_patient(read):
    collection = read("a,1,,,", "b,1,,,Validation")
    assert [study.split for study in collection.studies] == ["val", "val"]
    assert "without a split" in collection.warnings[0]


def test_a_patient_in_two_splits_is_a_warning(read):
    assert "more than one split" in read("a,P,,,train", "b,P,,,test").warnings[0]


def test_a_row_repeated_exactly_is_one_study(read):
    assert len(read("a,P,,Clear.,", "a,P,,Clear.,").studies) == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,P1,,Clear.,", "a,P2,,Mass.,"], "row 3 has the same study as row 2"),
        (["a,,,Clear.,"], "row 2 has no patient"),
        ([",P,,Clear.,"], "row 2 has no study"),
        (["a,P,,Clear.,holdout"], "row 2 has the split 'holdout'"),
        ([], "no studies"),
    ],
)
def test_rows_that_could_put_a_report_in_the_wrong_place_are_refused(read, rows, cause):
    with pytest.raises(FileError, match=cause):
        read(*rows)


def test_other_paths_are_not_collections(tmp_path):
    assert not is_collection(tmp_path)
    assert not is_collection(tmp_path / "film.png")
    with pytest.raises(FileError, match="name its CSV file"):
        read_collection(tmp_path)
    with pytest.raises(FileError, match="cannot be read"):
        read_collection(tmp_path / "absent.csv")


def test_the_real_chinese_collection(shared_data):
    path = shared_data / "chinese" / "cov-ctr" / "reports.csv"
    rows = csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    assert [(s.id, s.findings, len(s.images)) for s in read_collection(path).studies] == [
        (row["study"], row["findings"].strip(), 1) for row in rows
    ]
