import json
from functools import partial

import pytest

from hrgr_core.imaging.sample import sample_study
from tests.support.templates import sign_reports


@pytest.fixture
def templates(hrgr, workspace):
    return lambda *arguments: hrgr("templates", *arguments, "--workspace", workspace.folder)


def listed(templates):
    return [json.loads(line) for line in templates("list", "--json")[1].splitlines()]


def test_a_dry_run_shows_what_an_import_then_does(templates, tmp_path):
    path = tmp_path / "ours.csv"
    path.write_text("Text;Group\nAn azygos lobe is present.;a\nAzygos lobe.;a\n", encoding="utf-16")
    before = listed(templates)
    status, preview, _ = templates("import", path, "--dry-run")
    assert (status, listed(templates)) == (0, before)
    assert "New: An azygos lobe is present." in preview
    assert templates("import", path)[1] == preview.replace(" Nothing was stored.", "")
    *old, new = listed(templates)
    assert old == before
    assert (new["text"], new["variants"]) == ("An azygos lobe is present.", ["Azygos lobe."])


def test_one_bad_row_imports_nothing(templates, tmp_path):
    too_long = "bleb" * 100
    (path := tmp_path / "ours.csv").write_text(
        f"text,shortcut\nAzygos lobe.,az\nA bleb.,{too_long}\n"
    )
    before = listed(templates)
    status, output, error = templates("import", path)
    assert (status, output, listed(templates)) == (1, "", before)
    assert "ours.csv: row 3" in error
    assert error.count("\n") == 1


@pytest.mark.parametrize("name", ["all.csv", "all.json"])
def test_an_export_gives_another_workspace_the_same_library(templates, hrgr, tmp_path, name):
    (path := tmp_path / "ours.txt").write_text("=An azygos lobe.\n")
    templates("import", path)
    assert templates("export", tmp_path / name)[0] == 0
    other = partial(hrgr, "templates", "--workspace", tmp_path / "other")
    assert other("import", tmp_path / name)[0] == 0
    assert listed(other) == listed(templates)


def test_mining_suggests_and_changes_the_library_only_when_asked(templates, workspace):
    sign_reports(workspace, ["An azygos lobe is present."] * 2)
    before = listed(templates)
    assert templates("mine")[:2] == (0, "")
    found = json.loads(templates("mine", "--threshold", 2, "--json")[1])
    assert (found["kind"], found["reports"], listed(templates)) == ("new", 2, before)
    templates("mine", "--threshold", 2, "--accept")
    assert listed(templates)[-1]["text"] == found["text"] == "An azygos lobe is present."


def test_a_draft_follows_the_workspaces_library(templates, hrgr, workspace, tmp_path):
    def sentences():
        output = hrgr("draft", sample_study(), "--json", "--workspace", workspace.folder)[1]
        return {s["template"]: s["text"] for s in json.loads(output)["sentences"] if s["template"]}

    (reworded, text), (retired, other), *_ = sentences().items()
    changes = [{"id": reworded, "text": text.upper()}, {"id": retired, "text": other, "retired": 1}]
    (path := tmp_path / "changes.json").write_text(json.dumps(changes))
    assert templates("import", path)[0] == 0
    now = sentences()
    assert now[reworded] == text.upper()
    assert retired not in now


@pytest.mark.parametrize(
    "rows",
    [
        "id,text\nheart-mediastinum-normal,The heart is not within normal limits.",
        "id,text\nno-pneumothorax,There is a pneumothorax.",
        "id,text\nheart-mediastinum-normal,The heart and mediastinum are scarcely normal.",
        "text,group\nThere is a cervical rib.,ribs\nThere is no cervical rib.,ribs",
    ],
)
def test_an_import_that_turns_a_meaning_around_waits_for_confirmation(templates, tmp_path, rows):
    (path := tmp_path / "ours.csv").write_text(rows)
    before = listed(templates)
    status, _, error = templates("import", path)
    assert (status, listed(templates)) == (1, before)
    assert "Changes the meaning: " in error
    assert "--confirm" in error
    assert templates("import", path, "--confirm")[0] == 0
    assert listed(templates) != before


def test_a_masked_word_is_listed_and_is_suggested_once_approved(templates, hrgr, workspace):
    def words(*arguments):
        return hrgr("words", *arguments, "--workspace", workspace.folder)

    report = "A galaxy sign is present. Seen by Dr. Patel. quixote agrees."
    sign_reports(workspace, [report] * 4, name="Quixote, Don")
    assert templates("mine")[1] == ""
    (found,) = map(json.loads, words("list", "--json")[1].splitlines())
    assert (found["word"], found["reports"]) == ("galaxy", 4)
    assert "A galaxy sign" in found["example"]
    assert words("approve", "Galaxy", "two words")[0] == 1
    assert words("list", "--approved")[1] == ""
    assert words("approve", "Galaxy")[0] == 0
    assert (words("list")[1], words("list", "--approved")[1]) == ("", "galaxy\n")
    assert json.loads(templates("mine", "--json")[1])["text"] == "A galaxy sign is present."
    assert (words("withdraw", "galaxy")[0], words("withdraw", "galaxy")[0]) == (0, 1)
    assert templates("mine")[1] == ""


def test_a_collections_masked_words_are_listed_without_a_workspace(hrgr, tmp_path):
    (path := tmp_path / "site.csv").write_text(
        "study,patient,images,findings\n1,1,,见鸟嘴征。\n", "utf-8"
    )
    output = hrgr("words", "list", "--collection", path, "--workspace", tmp_path / "none")[1]
    assert output.split()[:2] == ["1", "鸟嘴"]
    assert not (tmp_path / "none").exists()
