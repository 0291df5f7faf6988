import pytest

from hrgr_core.errors import HrgrError
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.library import ANATOMY_ORDER
from tests.support.templates import STOCK, after

CLEAR = STOCK.get("lungs-clear").wording
GROWN = after(STOCK, (op.add_wordings, "lungs-clear", ["Clear lungs.", "Lungs are clear."]))


def test_a_rewording_that_says_the_same_keeps_the_old_wording_and_warns_of_nothing():
    edit = op.revise(STOCK, "lungs-clear", TemplateForm("Both lungs are clear."))
    assert edit.warnings == ()
    assert edit.patch.templates["lungs-clear"].wordings == ("Both lungs are clear.", CLEAR)


@pytest.mark.parametrize(
    ("template", "wording", "named"),
    [
        ("no-effusion", "There is a pleural effusion.", "negation"),
        ("edema", "Possible pulmonary edema.", "certainty"),
        ("effusion", "There is a left pleural effusion.", "side"),
        ("cardiomegaly", "The heart is severely enlarged.", "severity"),
        ("no-effusion", "There is no pleural effusion or edema.", "the findings named"),
    ],
)
def test_rewording_across_a_difference_names_it(template, wording, named):
    edit = op.revise(STOCK, template, TemplateForm(wording))
    warning = edit.warnings[0]
    assert f"differ in {named}" in warning
    assert "go on choosing this template for the old meaning" in warning
    assert edit.patch.templates[template].wordings == (wording,)


def test_merging_moving_and_adding_across_a_difference_warn_too():
    edits = (
        op.merge(STOCK, ["edema"], "no-edema"),
        op.add_wordings(STOCK, "no-edema", ["Pulmonary edema."]),
        op.move_wordings(GROWN, "lungs-clear", ["Clear lungs."], "edema"),
    )
    assert all("differ in" in edit.warnings[0] for edit in edits)
    assert "negation" in edits[0].warnings[0]


@pytest.mark.parametrize(
    ("wording", "warned"),
    [
        ("Discussed with Dr. Lee on 03/04/2021.", "a name, a date or an ID"),
        ("Stable apical capping.", "no draft will hold it"),
        ("Lungs are clear.", "says the same as the template"),
    ],
)
def test_a_new_group_that_would_surprise_is_warned_of(wording, warned):
    assert warned in " ".join(op.create(STOCK, TemplateForm(wording)).warnings)


def test_retiring_the_last_template_for_a_finding_is_warned_of():
    assert "no other template describes" in op.retire(STOCK, ["cardiomegaly"]).warnings[0]
    assert op.retire(STOCK, ["trachea-midline", "no-effusion"]).warnings == ()


@pytest.mark.parametrize(
    "step",
    [
        (op.revise, "cardiomegaly", TemplateForm("The heart is enlarged.", manual=True)),
        (op.revise, "cardiomegaly", TemplateForm("Stable cardiomegaly.")),
        (op.revise, "cardiomegaly", TemplateForm("Cardiomegaly and pulmonary edema.")),
        (op.merge, ["cardiomegaly"], "heart-upper-normal"),
    ],
)
def test_any_other_way_to_lose_a_findings_last_template_is_warned_of_too(step):
    operation, *arguments = step
    assert "no other template describes" in operation(STOCK, *arguments).warnings[-1]


def test_a_new_group_is_filed_by_its_topic_and_cleaned_of_what_cannot_be_seen():
    edit = op.create(STOCK, TemplateForm(" Trace\u200b [left|right]\tpleural effusion. ", "tr"))
    (new,) = edit.patch.templates.values()
    assert (new.wording, new.anatomy) == ("Trace [left|right] pleural effusion.", "pleura")
    assert (new.shortcut, new.manual) == ("tr", False)


def test_the_leading_wording_can_be_chosen():
    library = after(GROWN, (op.set_leading_wording, "lungs-clear", "Clear lungs."))
    assert library.get("lungs-clear").wordings == ("Clear lungs.", CLEAR, "Lungs are clear.")


def test_a_split_leaves_the_id_and_so_the_learning_with_the_old_group():
    library = after(GROWN, (op.split, "lungs-clear", [CLEAR, "Clear lungs."]))
    new = list(library)[-1]
    assert library.get("lungs-clear").wordings == ("Lungs are clear.",)
    assert (new.wordings, new.anatomy) == ((CLEAR, "Clear lungs."), "lungs")
    assert STOCK.get(new.id) is None


def test_moving_every_wording_is_a_merge():
    library = after(STOCK, (op.move_wordings, "lungs-clear", [CLEAR], "lungs-clear-expanded"))
    assert library.resolve("lungs-clear").id == "lungs-clear-expanded"


def test_several_groups_merge_at_once_and_each_can_be_restored():
    ids = ["no-effusion", "pleura-clear", "no-large-effusion"]
    merged = after(STOCK, (op.merge, ids, "no-effusion"))
    assert merged.get("no-effusion").wordings == tuple(STOCK.get(id_).wording for id_ in ids)
    assert list(after(merged, (op.restore, ids[1:]))) == list(STOCK)


def test_merging_into_a_group_for_typing_does_not_hide_what_the_model_chooses():
    assert not after(STOCK, (op.merge, ["opacity"], "pneumonia")).resolve("opacity").manual
    assert "was kept out of them" in op.merge(STOCK, ["opacity"], "pneumonia").warnings[0]


def test_a_group_taken_out_of_drafts_is_not_added_as_a_default_either():
    library = after(STOCK, (op.revise, "lungs-clear", TemplateForm(CLEAR, manual=True)))
    assert "lungs-clear" not in [t.id for t in (*library.defaults, *library.retrievable)]


def test_a_retired_group_frees_its_shortcut_and_comes_back_without_it():
    library = after(
        STOCK,
        (op.revise, "lungs-clear", TemplateForm(CLEAR, "lc")),
        (op.retire, ["lungs-clear"]),
        (op.create, TemplateForm("Lucent chest.", "LC")),
        (op.restore, ["lungs-clear"]),
    )
    assert library.resolve("lungs-clear").shortcut == ""


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ((op.create, TemplateForm(" . ")), "at least one word"),
        ((op.create, TemplateForm("A [left|right effusion.")), "field is not complete"),
        ((op.create, TemplateForm("the lungs are CLEAR")), "already in the template"),
        ((op.create, TemplateForm("Apical cap.", "long " * 30)), "100 characters"),
        ((op.remove_wordings, "lungs-clear", [CLEAR]), "needs one wording"),
        ((op.order_anatomy, ANATOMY_ORDER[1:]), "each of these once"),
        ((op.retire, ["unknown"]), "no longer in the library"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(step, cause):
    with pytest.raises(HrgrError, match=cause):
        after(STOCK, step)


def test_one_shortcut_cannot_stand_for_two_groups():
    library = after(STOCK, (op.revise, "lungs-clear", TemplateForm(CLEAR, "lc")))
    with pytest.raises(HrgrError, match="already stands for"):
        op.create(library, TemplateForm("Lucent chest.", "LC"))


def test_nothing_goes_into_a_retired_group():
    library = after(GROWN, (op.retire, ["edema"]))
    for step in (
        (op.merge, ["congestion"], "edema"),
        (op.move_wordings, "lungs-clear", ["Clear lungs."], "edema"),
    ):
        with pytest.raises(HrgrError, match="in use"):
            after(library, step)
