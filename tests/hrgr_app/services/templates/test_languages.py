"""A workspace's templates and signed reports as its language changes."""

from dataclasses import replace

import pytest

from hrgr_app.services.settings import choose_report_language, report_language
from hrgr_app.services.templates import make_change, mine_workspace, open_library, reverse_change
from hrgr_app.services.workspace import Workspace
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.patches import LibraryEdit, Patch
from hrgr_core.translation import LANGUAGE_VARIABLE, Message
from tests.support.templates import sign_reports

ENGLISH, CHINESE = language("en"), language("zh")


def switch(workspace, chosen):
    with workspace.db.write() as tx:
        choose_report_language(tx, chosen)
    return open_library(workspace)


def change(workspace, operation, *arguments):
    library = open_library(workspace).library
    return make_change(workspace, library, operation(library, *arguments), "Ann")


@pytest.mark.both_databases
def test_each_language_keeps_its_own_curation(workspace):
    change(workspace, op.revise, "heart-normal", TemplateForm("Normal heart size.", "nh"))
    change(workspace, op.create, TemplateForm("An azygos lobe is present."))
    english = list(change(workspace, op.merge, ["congestion"], "edema").for_reports)

    untouched = switch(workspace, CHINESE).for_reports
    assert {language_of(w) for t in untouched for w in t.wordings} == {CHINESE}
    assert untouched.resolve("congestion").id == "congestion"
    change(workspace, op.revise, "heart-normal", TemplateForm("心影不大。", "nh"))
    curation = change(workspace, op.retire, ["edema"])
    assert curation.for_reports.get("heart-normal").wording == "心影不大。"
    assert list(curation.for_reports_in(ENGLISH)) == english

    assert list(switch(workspace, ENGLISH).for_reports) == english
    assert list(switch(workspace, CHINESE).for_reports) == list(curation.for_reports)


def test_a_change_lands_and_is_undone_in_its_own_language_after_a_switch(workspace):
    english = list(open_library(workspace).for_reports)
    seen = switch(workspace, CHINESE).library
    switch(workspace, ENGLISH)
    curation = make_change(workspace, seen, op.retire(seen, ["edema"]), "Ann")
    assert list(curation.for_reports) == english
    assert curation.for_reports_in(CHINESE).resolve("edema") is None
    curation = reverse_change(workspace, curation.revision, "Ann")
    assert list(curation.for_reports) == english
    assert list(curation.for_reports_in(CHINESE)) == list(seen)


def test_undoing_the_import_of_a_twin_leaves_the_stocks(workspace):
    curation = open_library(workspace)
    stock = curation.for_reports_in(CHINESE).get("edema")
    patch = Patch({"zh:edema": replace(stock, id="zh:edema", wording="肺水肿。")})
    curation = make_change(
        workspace, curation.library, LibraryEdit(Message("Imported"), patch), "Ann"
    )
    assert curation.for_reports_in(CHINESE).get("edema").wording == "肺水肿。"
    reverse_change(workspace, curation.revision, "Ann")
    assert switch(workspace, CHINESE).for_reports.get("edema") == stock


def test_mining_counts_and_leaves_out_the_other_language(workspace):
    sign_reports(workspace, ["胸廓对称，气管居中。"] * 5 + ["An azygos lobe is present."] * 4)

    def mined():
        review = mine_workspace(workspace)
        return [each.text for each in review.suggestions], review.reports, review.left_out.total()

    assert mined() == (["胸廓对称。"], 5, 4)
    switch(workspace, ENGLISH)
    assert mined() == (["An azygos lobe is present."], 4, 5)


def test_a_template_of_two_clauses_counts_the_reports_that_hold_it_whole(workspace):
    switch(workspace, CHINESE)
    change(workspace, op.create, TemplateForm(wording := "胸廓对称，两侧肋膈角锐利。"))
    sign_reports(workspace, [f"{wording}心影增大。", wording, "胸廓对称。"])
    (entry,) = (e for e in mine_workspace(workspace).stats if e.template.wording == wording)
    assert (entry.frequencies, len(entry.studies)) == ((2,), 2)


@pytest.mark.parametrize(
    ("system", "expected"), [("zh_CN.UTF-8", CHINESE), ("de_DE", ENGLISH), ("C", ENGLISH)]
)
def test_only_a_new_workspace_takes_the_systems_language(
    workspace, tmp_path, monkeypatch, system, expected
):
    monkeypatch.delenv(LANGUAGE_VARIABLE)
    monkeypatch.setenv("LANGUAGE", system)
    for folder, wanted in ((tmp_path / "new", expected), (workspace.folder, ENGLISH)):
        with Workspace(folder) as opened, opened.db.read() as tx:
            assert report_language(tx) is wanted


@pytest.mark.parametrize("step", ["hrgr_db.migrations.upgrade", "hrgr_db.users.store_settings"])
def test_a_first_start_that_is_cut_short_does_not_cost_the_systems_language(
    tmp_path, monkeypatch, step
):
    def die(*_):
        raise KeyboardInterrupt

    monkeypatch.setenv(LANGUAGE_VARIABLE, "zh_CN")
    with monkeypatch.context() as patch:
        patch.setattr(step, die)
        with pytest.raises(KeyboardInterrupt):
            Workspace(tmp_path / "new")
    with Workspace(tmp_path / "new") as opened, opened.db.read() as tx:
        assert report_language(tx) is CHINESE
