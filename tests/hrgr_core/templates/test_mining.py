import pytest

from hrgr_core.interop.deidentification.allowlist import Allowlist
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import Template
from hrgr_core.templates.mining import build_library, mine_groups, without_names

ENGLISH = language("en")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No pneumothorax or pleural effusion.", "There is no pleural effusion or pneumothorax."),
        ("The lungs are clear.", "Lungs appear clear bilaterally"),
        ("Mild cardiomegaly.", "The heart is mildly enlarged."),
        ("Normal cardiomediastinal silhouette.", "The heart and mediastinum are unremarkable."),
        ("No large effusion or pneumothorax.", "No pneumothorax or large pleural effusions."),
    ],
)
def test_one_meaning_is_one_group(one, other):
    (group,) = mine_groups([one, other], ENGLISH, 1)
    assert group.frequency == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("There is a pleural effusion.", "There is no pleural effusion."),
        ("Left pleural effusion.", "Right pleural effusion."),
        ("Possible pneumonia.", "Pneumonia."),
        ("Mild cardiomegaly.", "Severe cardiomegaly."),
        ("No pleural effusion.", "No large pleural effusion."),
        ("No effusion or pneumothorax.", "No effusion or edema."),
        ("Effusions, left greater than right.", "Effusions, right greater than left."),
        ("Left effusion and right opacity.", "Right effusion and left opacity."),
        ("Dextroscoliosis.", "Levoscoliosis."),
        ("A 5 mm nodule.", "A 5 cm nodule."),
    ],
)
def test_near_misses_stay_apart(one, other):
    assert len(mine_groups([one, other], ENGLISH, 1)) == 2


def test_the_threshold_counts_reports_over_all_wordings():
    reports = ["Lungs are clear. Clear lungs.", "Lungs are clear. Cardiomegaly.", "Clear lungs.."]
    (group,) = mine_groups([*reports, "lungs  are clear"], ENGLISH, 4)
    assert group.frequency == 4
    assert group.wordings == (("Lungs are clear.", 3), ("Clear lungs.", 2))


def test_redactions_and_comparisons_are_never_templates():
    assert mine_groups(["The XXXX are intact. Stable cardiomegaly."] * 3, ENGLISH, 1) == []


REPORTS = ["Clear lungs. The costophrenic angles are sharp."] * 3


def test_a_stock_library_holds_no_sentence_of_the_reports():
    library = build_library(REPORTS, ENGLISH, "stock", 2)
    assert not any(text in REPORTS[0] for t in library for text in (t.wording, *t.variants))
    assert library.match("Clear lungs.").frequency == 3


def test_mined_groups_join_the_stock_under_ids_that_mining_repeats():
    first, second = (build_library(REPORTS * n, ENGLISH, "both", 2) for n in (1, 2))
    added = first.match("Sharp costophrenic angles.")
    assert added.wording == "The costophrenic angles are sharp."
    assert second.resolve(added.id).frequency == 6
    assert first.match("Clear lungs.").wording == "The lungs are clear."


def test_the_papers_library_retrieves_only_mined_wordings():
    library = build_library(REPORTS, ENGLISH, "mined", 2)
    assert {t.wording for t in library.retrievable} == set(ENGLISH.sentences(REPORTS[0]))
    assert build_library(REPORTS, ENGLISH, "none", 2).retrievable == []


@pytest.mark.parametrize(
    ("id_", "wordings", "expected"),
    [
        ("own", ["A cyst.", "A cyst, says Kowalski."], (("A cyst.",), False)),
        ("own", ["A Kowalski cyst.", "A cyst."], (("A cyst.",), False)),
        ("own", ["A Kowalski cyst."], (("A XXXX cyst.",), True)),
        ("no-pneumothorax", ["None, says Kowalski."], (("There is no pneumothorax.",), False)),
    ],
)
def test_a_template_that_leaves_keeps_only_report_language(id_, wordings, expected):
    kept = without_names(Template(id_, wordings[0], variants=tuple(wordings[1:])), Allowlist())
    assert (kept.wordings, kept.retired) == expected


def test_a_shortcut_that_may_be_a_name_does_not_leave():
    templates = (Template("own", "A cyst.", shortcut=each) for each in ("cyst", "patel"))
    assert [without_names(each, Allowlist()).shortcut for each in templates] == ["cyst", ""]
