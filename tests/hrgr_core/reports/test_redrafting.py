import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrgr_core.reports.editing import Edit, sentences_of, stated_in
from hrgr_core.reports.provenance import TYPED, SourcedText, retained_sentences
from hrgr_core.reports.redrafting import TickEditor, Ticks, sentences_to_add
from tests.support.drafts import a_library, draft_of
from tests.support.templates import STOCK
from tests.support.templates import draft_of as stock_draft

LIBRARY = a_library()
NORMAL = draft_of("heart", "clear", "neither", "no-fracture")
REPORT = SourcedText.from_draft(NORMAL)


def revised(report, ticks, redraft=None, first=NORMAL):
    drafts = {None: first, 7: redraft} if redraft else {None: first}
    for edit in TickEditor(report, drafts, LIBRARY, ticks).edits(redraft, redraft and 7):
        report = edit.applied_to(report)
    return report


def typed_over(report, old, new):
    start = report.text.index(old)
    return Edit(start, start + len(old), SourcedText.typed(new)).applied_to(report)


def test_a_tick_replaces_its_denial_and_keeps_what_else_that_denied():
    redraft = draft_of("heart", "no-air", "fluid")
    report = revised(REPORT, Ticks({"effusion": True}), redraft)
    assert report.text == (
        "The heart is normal in size. The lungs are clear. "
        "There is [left|right] pleural effusion. No pneumothorax. No rib fracture."
    )
    left = retained_sentences({None: NORMAL, 7: redraft}, report).values()
    assert [each.not_assessed for each in left if each.not_assessed] == [("pneumothorax",)]


@pytest.mark.parametrize(
    ("finding", "stated", "normal"),
    [
        ("degenerative", "degenerative-spine", "bones-intact"),
        ("scoliosis", "scoliosis", "bones-soft-tissues-normal"),
        ("fracture", "fracture", "no-acute-bone"),
        ("atelectasis", "atelectasis", "lungs-clear"),
        ("effusion", "effusion", "no-effusion-pneumothorax"),
        ("cardiomegaly", "cardiomegaly", "heart-mediastinum-normal"),
    ],
)
def test_clearing_removes_the_sentence_and_asserts_nothing_new(finding, stated, normal):
    first, redraft = (stock_draft("trachea-midline", each) for each in (stated, normal))
    report = SourcedText.from_draft(first)
    revision = TickEditor(report, {None: first, 7: redraft}, STOCK, Ticks({finding: False}))
    for edit in revision.edits(redraft, 7):
        report = edit.applied_to(report)
    assert report.text == "The trachea is midline."


def test_otherwise_clear_becomes_clear_once_its_finding_is_cleared():
    first, redraft = stock_draft("granuloma", "lungs-otherwise-clear"), stock_draft("lungs-clear")
    report = SourcedText.from_draft(first)
    revision = TickEditor(report, {None: first, 7: redraft}, STOCK, Ticks({"granuloma": False}))
    for edit in revision.edits(redraft, 7):
        report = edit.applied_to(report)
    assert report.text == "The lungs are clear."


def test_a_deleted_sentence_does_not_come_back_nor_an_unasked_finding_appear():
    without_lungs = typed_over(REPORT, "The lungs are clear. ", "")
    redraft = draft_of("big-heart", "clear", "opacity", "neither")
    assert revised(without_lungs, Ticks({"cardiomegaly": True}), redraft).text == (
        "The heart is enlarged. No pleural effusion or pneumothorax. No rib fracture."
    )


def test_a_sentence_with_one_changed_word_is_the_radiologists():
    edited = typed_over(REPORT, "normal in size", "normal")
    report = revised(edited, Ticks({"cardiomegaly": True}))
    assert report.text.startswith("The heart is normal. The heart is enlarged.")


def test_a_chosen_side_survives_a_later_tick():
    first = draft_of("heart", "fluid")
    chosen = typed_over(SourcedText.from_draft(first), "[left|right]", "left")
    redraft = draft_of("big-heart", "fluid")
    assert revised(chosen, Ticks({"cardiomegaly": True}), redraft, first).text == (
        "The heart is enlarged. There is left pleural effusion."
    )


def test_a_new_sentence_does_not_run_on_from_an_unfinished_one():
    report = revised(SourcedText.typed("Mine, unfinished"), Ticks({"cardiomegaly": True}))
    assert report.text == "Mine, unfinished\nThe heart is enlarged."


def test_a_template_is_ticked_and_cleared_like_a_finding():
    added = revised(REPORT, Ticks(templates={"air": True}))
    assert "a [left|right] pneumothorax" in added.text
    assert "or pneumothorax" not in added.text
    assert "pneumothorax" not in revised(added, Ticks(templates={"air": False})).text


FINDINGS = st.sampled_from(["cardiomegaly", "opacity", "nodule", "effusion", "pneumothorax"])


@settings(max_examples=60)
@given(ticks=st.lists(st.tuples(FINDINGS, st.booleans()), max_size=6), at=st.integers(0, 3))
def test_any_ticks_leave_typed_text_and_state_exactly_what_is_ticked(ticks, at):
    start = sentences_of(REPORT, LIBRARY.language)[at].start
    report = Edit(start, start, SourcedText.typed("𠮷 is my remark. ")).applied_to(REPORT)
    for finding, is_on in ticks:
        report = revised(report, Ticks({finding: is_on}), NORMAL)
    wanted = {finding for finding, is_on in dict(ticks).items() if is_on}
    sentences = sentences_of(report, LIBRARY.language)
    assert stated_in(report, LIBRARY.language) == wanted
    assert not any(each.parsed.assumed_absent & wanted for each in sentences)
    assert [t.strip() for t, origin in report.pieces() if origin == TYPED] == ["𠮷 is my remark."]
    assert "  " not in report.text


@pytest.mark.parametrize(
    ("written", "offered", "left"),
    [
        ("Left effusion.", "No effusion. Heart size is normal.", ["Heart size is normal."]),
        ("Cardiomegaly.", "The heart is enlarged. No effusion.", ["No effusion."]),
        ("No effusion.", "There is no pleural effusion.", []),
        ("No effusion.", "There is a pleural effusion.", ["There is a pleural effusion."]),
        ("Right nodule.", "The lungs are clear.", []),
    ],
)
def test_a_whole_report_adds_only_what_is_left_to_say(written, offered, left):
    both = (sentences_of(SourcedText.typed(text), LIBRARY.language) for text in (written, offered))
    assert [each.text for each in sentences_to_add(*both)] == left
