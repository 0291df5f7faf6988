import json

from PIL import Image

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
