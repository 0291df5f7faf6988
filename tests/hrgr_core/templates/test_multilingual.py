"""The stock in Chinese, and libraries that hold both languages."""

import pytest

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language, language_of
from hrgr_core.reports.template_suggestions import find_duplicates
from hrgr_core.templates import editing as op
from hrgr_core.templates.editing import TemplateForm
from hrgr_core.templates.files import load_library_file, write_library_file
from hrgr_core.templates.importing import plan_import
from hrgr_core.templates.multilingual import IdMapping, library_in_language
from hrgr_core.templates.wordings import field_expansions, without_fields
from tests.support.templates import STOCK, after

CHINESE = language("zh")
TWINS = library_in_language(STOCK, CHINESE)


def what_it_says(reading):
    mentions = {(m.finding, m.status, m.partial) for m in reading.mentions}
    flags = (reading.is_normal, reading.is_understood, reading.excepts, reading.compares)
    return mentions, reading.assumed_absent, reading.topics, flags


def imported(path, library):
    return plan_import(load_library_file(path), library).edit.patch.applied_to(library)


def test_every_stock_template_has_a_twin_with_its_settings():
    def settings(library):
        return {t.id: (t.anatomy, t.manual, t.default_rank) for t in library}

    assert settings(TWINS) == settings(STOCK)


@pytest.mark.parametrize("english", list(STOCK), ids=lambda template: template.id)
def test_a_twin_reads_to_the_same_findings_and_polarity(english):
    twin = TWINS.get(english.id)
    assert what_it_says(TWINS.parse(twin)) == what_it_says(STOCK.parse(english))
    for sentence in field_expansions(twin.wording):
        assert CHINESE.parse(sentence).stated == STOCK.parse(english).stated
    assert language_of(twin.text) is CHINESE
    assert CHINESE.units(twin.text) == [twin.text]
    # A side outside a field would be one that the model never saw.
    assert CHINESE.guesses(twin.text) == () or english.id.endswith("-bilateral")
    fields = (without_fields(each.wording)[1] for each in (twin, english))
    assert len({tuple(sorted((len(f.choices), f.unit) for f in each)) for each in fields}) == 1


def test_no_two_twins_say_the_same_and_each_finding_has_one():
    assert find_duplicates(list(TWINS), CHINESE) == []
    assert [finding for finding in FINDINGS if not TWINS.template_for(finding)] == []


@pytest.mark.parametrize(
    ("in_english", "in_chinese"),
    [
        ("edema", "en:edema"),
        ("zh:edema", "edema"),
        ("zh:mined-0a", "mined-0a"),
        ("site-0a", "site-0a"),
        ("chest:ours", "chest:ours"),
    ],
)
def test_only_ids_that_both_languages_have_are_renamed(in_english, in_chinese):
    assert IdMapping("en", "zh").id(in_english) == in_chinese
    assert IdMapping("zh", "en").id(in_chinese) == in_english


@pytest.mark.parametrize("name", ["library.csv", "library.json"])
def test_a_chinese_export_leaves_an_english_library_whole(tmp_path, name):
    write_library_file(after(TWINS, (op.merge, ["congestion"], "edema")), tmp_path / name)
    library = imported(tmp_path / name, STOCK)
    assert [t for t in library if t.language == "en"] == list(STOCK)
    assert library.merge_target("zh:congestion").wording == TWINS.get("edema").wording


def test_a_translated_row_is_a_twin_whatever_its_language_column_says(tmp_path):
    (path := tmp_path / "ours.csv").write_text(
        "id,text,language\nheart-normal,心影不大。,en\n", "utf-8"
    )
    library = imported(path, STOCK)
    assert library.get("heart-normal") == STOCK.get("heart-normal")
    twin = library.get("zh:heart-normal")
    assert (twin.wording, twin.language, twin.default_rank) == ("心影不大。", "zh", 1)


def test_a_group_keeps_its_language():
    with pytest.raises(HrgrError, match="another language"):
        op.revise(TWINS, "heart-normal", TemplateForm("The heart is normal."))
    made = list(after(TWINS, (op.create, TemplateForm("The heart is not enlarged."))))[-1]
    assert (made.language, made.anatomy) == ("en", "heart")
    assert list(after(TWINS, (op.create, TemplateForm("右侧见PICC影。"))))[-1].language == "zh"
