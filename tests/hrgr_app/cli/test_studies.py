import json

import pytest
from PIL import Image

from tests.support.exporting import Clinic
from tests.support.images import phantom
from tests.support.pacs import film


def view_counts(hrgr):
    return [len(json.loads(line)["views"]) for line in hrgr("list", "--json")[1].splitlines()]


def test_pictures_are_one_study_only_when_that_is_asked_for(hrgr, tmp_path):
    files = [tmp_path / f"{seed}.png" for seed in range(5)]
    for seed, file in enumerate(files):
        Image.fromarray(phantom(seed=seed)).save(file)
    assert hrgr("import", *files[:3])[0] == hrgr("import", "--one-study", *files[3:])[0] == 0
    assert view_counts(hrgr) == [1, 1, 1, 2]


def test_a_table_whose_ids_are_not_its_files_needs_the_users_word(hrgr, tmp_path):
    table = tmp_path / "site.csv"
    table.write_text(f"study,patient,images,findings\nS1,X1,{film(tmp_path).name},Clear.\n")
    status, _, err = hrgr("import", table)
    assert (status, "add --pseudonyms" in err, view_counts(hrgr)) == (1, True, [])
    assert (hrgr("import", table, "--pseudonyms")[0], view_counts(hrgr)) == (0, [1])


NEW = ("--patient-id", "R900", "--name", "Right, Rita", "--born", "1980-05-06", "--sex", "f")


@pytest.fixture
def clinic(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("HRGR_WORKSPACE", str(workspace.folder))
    made = Clinic(workspace, tmp_path)
    made.sign(made.add())
    return made


def lines(hrgr, *arguments):
    return [json.loads(line) for line in hrgr(*arguments, "--json")[1].splitlines()]


def test_a_move_shows_both_patients_and_needs_a_yes(hrgr, clinic):
    move = ("correct", "move", "1.2.3.1", "--reason", "Wrong \x1b[2Jorder")
    status, _, shown = hrgr(*move, *NEW)
    assert (status, "add --yes" in shown) == (1, True)
    assert ["Name", "Doe,", "Jane", "Right,", "Rita"] in map(str.split, shown.splitlines())
    assert lines(hrgr, "list")[0]["patient_id"] == "P001"
    assert hrgr(*move, *NEW, "--yes")[0] == 0
    assert lines(hrgr, "list")[0]["patient_id"] == "R900"

    assert "Nobody here has the ID" in hrgr(*move, "--patient-id", "P001", "--yes")[2]
    clinic.add(StudyInstanceUID="1.2.8")
    clinic.add(StudyInstanceUID="1.2.9", IssuerOfPatientID="Elsewhere")
    assert "Several patients" in hrgr(*move, "--patient-id", "P001", "--yes")[2]
    assert "year first" in hrgr(*move, *NEW, "--born", "06/05/1980", "--yes")[2]
    assert hrgr(*move, "--patient-id", "P001", "--issuer", "", "--yes")[0] == 0
    assert lines(hrgr, "list")[0]["patient_name"] == "Doe, Jane"
    assert "\x1b" not in hrgr("audit")[1]


def test_a_study_is_removed_listed_and_brought_back_on_the_record(hrgr, clinic, tmp_path):
    export = ("export", "1.2.3.1", "--format", "text", "--out", tmp_path / "report.txt")
    assert hrgr("correct", "remove", "1.2.3.1", "--reason", "Phantom", "--yes")[0] == 0
    assert (lines(hrgr, "list"), lines(hrgr, "correct", "removed")[0]["reason"]) == ([], "Phantom")
    assert "was removed" in hrgr(*export)[2]
    assert hrgr("check")[0] == 0
    assert hrgr("correct", "bring-back", "1.2.3.1", "--reason", "Real")[0] == 0
    assert hrgr(*export)[0] == hrgr("templates", "export", tmp_path / "templates.csv")[0] == 0
    assert [
        (entry["act"], entry["reader"], entry["detail"] or entry["reason"])
        for entry in lines(hrgr, "audit", "--study", "1.2.3.1")
    ] == [
        ("imported", "", "images=1"),
        ("signed", "Ann Reader", ""),
        ("removed", "", "Phantom"),
        ("brought_back", "", "Real"),
        ("exported", "", "format=text version=1"),
    ]
    every = lines(hrgr, "audit")
    assert (every[0]["act"], every[-1]["act"]) == ("began", "exported_templates")
