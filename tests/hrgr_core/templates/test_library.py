import pytest

from hrgr_core.drafts import Guess
from hrgr_core.nlp.findings import FINDINGS
from hrgr_core.nlp.languages import language
from hrgr_core.templates.library import ANATOMY_ORDER, Template, TemplateLibrary, stock_templates
from hrgr_core.templates.wordings import without_fields

ENGLISH = language("en")
STOCK = TemplateLibrary(stock_templates(ENGLISH), ENGLISH)


@pytest.mark.parametrize(
    ("wording", "text", "fields"),
    [
        ("A [left|right] effusion.", "A effusion.", [Guess(2, 2, ("left", "right"))]),
        ("A nodule of [# mm].", "A nodule of.", [Guess(11, 11, (), "mm")]),
        ("A [a|b] [# cm] mass.", "A mass.", [Guess(2, 2, ("a", "b")), Guess(2, 2, (), "cm")]),
        ("As written [sic] <b>.", "As written [sic] <b>.", []),
    ],
)
def test_fields(wording, text, fields):
    assert without_fields(wording) == (text, tuple(fields))


def test_merges_are_followed_and_circles_end():
    library = TemplateLibrary(
        [
            Template("a", "A.", merged_into="b"),
            Template("b", "B.", merged_into="c"),
            Template("c", "C."),
            Template("gone", "D.", retired=True),
            Template("x", "X.", merged_into="y"),
            Template("y", "Y.", merged_into="x"),
        ],
        ENGLISH,
    )
    assert library.resolve("a").id == "c"
    assert [library.resolve(name) for name in ("gone", "x", "unknown")] == [None] * 3


@pytest.mark.parametrize("finding", FINDINGS)
def test_the_stock_can_describe_every_finding(finding):
    assert STOCK.template_for(finding) is not None


def test_each_stock_template_has_its_own_meaning_and_is_fit_for_a_draft():
    readings = [STOCK.parse(template) for template in STOCK]
    assert len({reading.meaning for reading in readings}) == len(STOCK)
    assert not any(reading.compares or reading.redacted for reading in readings)
    assert {template.anatomy for template in STOCK} == set(ANATOMY_ORDER)
    assert all(STOCK.parse(template).is_normal for template in STOCK.defaults)
