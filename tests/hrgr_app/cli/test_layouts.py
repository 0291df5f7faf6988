import json

import pytest

from hrgr_core.imaging.sample import sample_study

HOUSE = "Lungs: Both lungs are clear.\nPleura: No pneumothorax.\nSkeleton: No fracture.\n"


@pytest.fixture
def layouts(hrgr, workspace, tmp_path):
    (tmp_path / "house.txt").write_text(HOUSE, encoding="utf-16")
    return lambda *arguments: hrgr("layouts", *arguments, "--workspace", workspace.folder)


def test_a_layout_is_imported_chosen_and_exported(layouts, tmp_path):
    assert layouts("import", tmp_path / "house.txt", "--name", "Ours")[0] == 0
    assert layouts("use", "ours")[0] == 0
    listed = [json.loads(line) for line in layouts("list", "--json")[1].splitlines()]
    assert {each["name"]: each["in_use"] for each in listed} == {
        "Prose": False,
        "Headed": False,
        "Ours": True,
    }
    assert layouts("export", "Ours", tmp_path / "out.txt")[0] == 0
    assert (tmp_path / "out.txt").read_text() == HOUSE
    status, _, error = layouts("use", "Theirs")
    assert (status, error) == (
        1,
        "There is no layout “Theirs”; choose from: Prose, Headed, Ours.\n",
    )


def test_a_draft_follows_the_layout_in_use(layouts, hrgr, workspace):
    layouts("use", "Headed")
    arguments = sample_study(), "--json", "--finding", "pneumothorax"
    draft = json.loads(hrgr("draft", *arguments, "--workspace", workspace.folder)[1])
    lines = dict(line.split(": ", 1) for line in draft["findings"].splitlines())
    assert list(lines) == ["LINES AND TUBES", "LUNGS", "PLEURA", "HEART AND MEDIASTINUM", "BONES"]
    assert "pneumothorax" in lines["PLEURA"]
    assert "no pneumothorax" not in draft["findings"]
    assert all(each["text"] in draft["findings"] for each in draft["sentences"])
