import pytest

from hrgr_app.services.templates import (
    ExcerptQuery,
    StaleTemplateError,
    describe_change,
    load_excerpts,
    make_change,
    mine,
    open_library,
    peek_at_library,
    reverse_change,
)
from hrgr_app.services.workspace import Workspace
from hrgr_core.reports.template_suggestions import reject_suggestions
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.library import ANATOMY_ORDER
from hrgr_core.translation import Message
from hrgr_db import templates
from tests.support.templates import ENGLISH, corrected, draft_of, sign_reports


def change(workspace, operation, *arguments, author="Ann"):
    library = open_library(workspace).library
    return make_change(workspace, library, operation(library, *arguments), author)


def undo(workspace, author="Ann"):
    return reverse_change(workspace, open_library(workspace).next_undo(author).id, author)


def redo(workspace, author="Ann"):
    return reverse_change(workspace, open_library(workspace).next_redo(author).id, author)


def state(curation):
    return list(curation.library), curation.library.anatomy_order


def test_every_change_can_be_undone_and_redone_after_a_restart(workspace):
    states = [state(open_library(workspace))]
    for step in (
        (op.create, TemplateForm("An azygos lobe is present.", "az")),
        (op.revise, "lungs-clear", TemplateForm("Clear lungs.")),
        (op.split, "lungs-clear", ["Clear lungs."]),
        (op.merge, ["pleura-clear"], "no-effusion"),
        (op.retire, ["no-effusion", "edema"]),
        (op.order_anatomy, ANATOMY_ORDER[::-1]),
    ):
        states.append(state(change(workspace, *step)))
    with Workspace(workspace.folder) as restarted:
        assert [state(undo(restarted)) for _ in states[1:]] == states[-2::-1]
        assert open_library(restarted).next_undo("Ann") is None
        assert [state(redo(restarted)) for _ in states[1:]] == states[1:]
        assert open_library(restarted).next_redo("Ann") is None


def test_the_history_says_who_did_what_and_undo_takes_only_ones_own(workspace):
    change(workspace, op.retire, ["edema", "mass"])
    change(workspace, op.add_wordings, "lungs-clear", ["Clear lungs."], author="Bo")
    curation = undo(workspace)
    assert [(c.author, c.is_undo, str(Message.decode(c.summary))) for c in curation.history] == [
        ("Ann", True, "Retired 2 templates"),
        ("Bo", False, "Added “Clear lungs.” to “The lungs are clear.”"),
        ("Ann", False, "Retired 2 templates"),
    ]
    assert curation.history[0].made_at >= curation.history[-1].made_at
    assert "Clear lungs." in curation.library.get("lungs-clear").variants
    assert describe_change(workspace, 2)[1:] == ["    + Clear lungs."]


@pytest.mark.parametrize(
    ("step", "english", "chinese"),
    [
        ((op.retire, ["edema", "mass"]), "Retired 2 templates", "停用2个模板"),
        ((op.create, TemplateForm("Retired {}.")), "Created “Retired {}.”", "新建“Retired {}.”"),
        (
            (op.set_anatomy, ["lungs-clear"], "heart"),
            "Filed “The lungs are clear.” under Heart",
            "将“The lungs are clear.”归入心脏",
        ),
    ],
)
def test_a_stored_summary_shows_in_either_language(workspace, step, english, chinese):
    (stored,) = change(workspace, *step).history
    summary = Message.decode(stored.summary)
    assert [summary.in_language(each) for each in ("en", "zh_CN")] == [english, chinese]


def test_a_change_that_another_builds_on_is_not_undone_from_under_it(workspace):
    new = list(change(workspace, op.create, TemplateForm("An azygos lobe.")).library)[-1]
    change(workspace, op.merge, ["scarring"], new.id, author="Bo")
    with pytest.raises(StaleTemplateError, match="undo that change first"):
        undo(workspace)
    assert open_library(workspace).library.resolve("scarring").id == new.id


def test_two_windows_cannot_overwrite_each_others_edit(workspace):
    seen = open_library(workspace).library
    change(workspace, op.revise, "lungs-clear", TemplateForm("Clear lungs."), author="Bo")
    with pytest.raises(StaleTemplateError, match="changed elsewhere"):
        make_change(workspace, seen, op.retire(seen, ["edema", "lungs-clear"]), "Ann")
    library = make_change(workspace, seen, op.retire(seen, ["mass"]), "Ann").library
    assert library.resolve("lungs-clear").wording == "Clear lungs."
    assert (library.get("edema").retired, library.get("mass").retired) == (False, True)


def test_nothing_is_merged_into_a_group_whose_creation_was_undone_meanwhile(workspace):
    seen = change(workspace, op.create, TemplateForm("An azygos lobe.")).library
    undo(workspace)
    with pytest.raises(StaleTemplateError):
        make_change(workspace, seen, op.merge(seen, ["scarring"], list(seen)[-1].id), "Bo")


def test_a_new_group_is_unlearned_until_a_learned_one_is_merged_into_it(workspace):
    curation = change(workspace, op.create, TemplateForm("An azygos lobe"))
    new = list(curation.library)[-1]
    assert new.id not in curation.learned
    assert curation.for_reports.get(new.id).wording == "An azygos lobe."
    assert new.id in change(workspace, op.merge, ["lungs-clear"], new.id).learned


def test_a_rejection_survives_a_restart_leaves_drafts_fresh_and_can_be_undone(workspace):
    sign_reports(workspace, ["An azygos lobe is present."] * 4)
    (found,) = mine(workspace, open_library(workspace)).suggestions
    change(workspace, lambda library: reject_suggestions([found]))
    with Workspace(workspace.folder) as restarted:
        assert mine(restarted, open_library(restarted)).suggestions == []
        with restarted.db.read() as tx:
            assert templates.last_changed(tx) is None
        assert mine(restarted, undo(restarted)).suggestions == [found]


def test_signed_reports_keep_the_wording_that_they_used(workspace):
    draft = draft_of("heart-normal", "lungs-clear")
    ids = sign_reports(workspace, [corrected(draft), corrected(draft, {"lungs-clear": ""})], draft)
    curation = change(workspace, op.revise, "lungs-clear", TemplateForm("Something else entirely."))
    entry = mine(workspace, curation).stats[0]
    subject = ExcerptQuery(entry.studies, entry.template.wordings, entry.members)
    found = load_excerpts(workspace, subject, ids, ENGLISH)
    assert [each.sentences for each in found] == [draft.sentences[1].text, ""]


def test_mining_reads_every_page_of_reports(workspace):
    sign_reports(workspace, ["An azygos lobe is present."] * 201)
    assert len(mine(workspace, open_library(workspace)).suggestions[0].studies) == 201


def test_looking_at_the_library_creates_no_workspace(tmp_path):
    assert peek_at_library(tmp_path / "none").library.get("lungs-clear")
    assert list(tmp_path.iterdir()) == []
