import pytest

from hrgr_core.reports.completion import Completer
from hrgr_core.reports.editing import field_edit, removal, sentences_of, swap_edits
from hrgr_core.reports.fields import fields_in, is_filled_from, numbered_choices
from hrgr_core.reports.provenance import DiffKind, SourcedText, word_diff
from tests.support.drafts import a_library

LIBRARY = a_library()


def completed(typed, **chances):
    return [each.wording for each in Completer(LIBRARY).complete(typed, chances)]


def test_completions_are_in_the_order_of_the_policy_and_else_of_frequency():
    assert completed("the hea") == ["The heart is normal in size.", "The heart is enlarged."]
    assert completed("the hea", **{"big-heart": 0.4})[0] == "The heart is enlarged."


def test_a_typed_finding_comes_before_its_denial_and_a_typed_side_fills_its_field():
    assert completed("effusion", neither=0.9)[0] == "There is [left|right] pleural effusion."
    assert completed("left eff") == ["There is left pleural effusion."]


def test_a_retired_template_is_not_offered_and_no_is_not_the_start_of_nodule():
    assert completed("fluid") == []
    assert not any("nodule" in wording for wording in completed("no "))


@pytest.mark.parametrize(
    ("text", "value", "filled"),
    [
        ("A [left|right] mass.", "left", "A left mass."),
        ("A [left|right] mass.", "", "A mass."),
        ("[Left|Right] basal mass.", "", "Basal mass."),
        ("It measures [# mm].", "", "It measures."),
    ],
)
def test_a_field_is_filled_or_left_out_without_a_trace(text, value, filled):
    report = SourcedText.typed(text)
    assert field_edit(report, fields_in(text)[0], value).applied_to(report).text == filled
    assert is_filled_from(text, filled)
    assert not is_filled_from(text, f"No {filled}")


def test_other_bracketed_text_is_no_field():
    assert fields_in("As before [sic], see [1].") == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("One. Two. Three.", "One. Three."),
        ("One. Two.", "One."),
        ("One.\nTwo.\nThree.", "One.\nThree."),
        ("Two.\nThree.", "Three."),
    ],
)
def test_a_removed_sentence_takes_its_space_along(text, left):
    report, start = SourcedText.typed(text), text.index("Two.")
    assert removal(report, start, start + 4).applied_to(report).text == left


def test_an_unfinished_sentence_that_moves_up_does_not_swallow_the_next():
    report = SourcedText.typed("Effusion is present. No pneumothorax")
    for edit in swap_edits(*sentences_of(report, LIBRARY.language), LIBRARY.language):
        report = edit.applied_to(report)
    assert report.text == "No pneumothorax. Effusion is present."


def test_changes_are_by_word_and_by_ideograph():
    assert word_diff("No effusion.", "Small effusion.") == [
        (DiffKind.REMOVED, "No"),
        (DiffKind.ADDED, "Small"),
        (DiffKind.SAME, " effusion."),
    ]
    assert (DiffKind.ADDED, "增") in word_diff("心影不大", "心影增大")


@pytest.mark.parametrize(
    ("placeholder", "choices"),
    [
        *((blank, ()) for blank in ("[ ]", "[]", "[...]", "[___]", "***", "____", "{ }", "【 】")),
        ("[Right/Left]", ("Right", "Left")),
        ("[size]", ("size",)),
        ("[left|]", ("left",)),
        ("{mild / severe}", ("mild", "severe")),
        ("<<side>>", ("side",)),
        ("【左/右】", ("左", "右")),
        ("［左｜右］", ("左", "右")),
        *((blank, ()) for blank in ("XX", "XXX", "???", "×××", "<size>", "@SIDE@")),
        ("(Left/Right)", ("Left", "Right")),
        ("（左/右/双侧）", ("左", "右", "双侧")),
    ],
)
def test_the_placeholders_of_other_systems_are_fields(placeholder, choices):
    text = f"A [# mm] nodule and a {placeholder} cm mass."
    _, field = fields_in(text)
    assert (text[field.start : field.end], field.choices) == (placeholder, choices)


@pytest.mark.parametrize("text", ["<b>A</b>", "(PA/lateral)", "(left)", "XXXX", "3×4", "a@B@c"])
def test_markup_asides_and_masks_are_no_fields(text):
    assert fields_in(text) == []


def test_two_wildcards_on_a_line_are_two_fields():
    assert len(fields_in("A *** cm nodule in the *** lobe.")) == 2


@pytest.mark.parametrize(
    "text",
    ["*** CRITICAL RESULT ***", "【影像所见】", "A.\n" + "_" * 20, "<5 mm, >3 mm", "See [2, 3]."],
)
def test_banners_headings_and_rules_are_no_fields(text):
    assert fields_in(text) == []


@pytest.mark.parametrize(
    ("field", "numbered"),
    [
        ("[right|bilateral]", {2: "right", 3: "bilateral"}),
        ("[bibasilar|right basilar]", {2: "right basilar", 3: "bibasilar"}),
        ("[R/L]", {1: "L", 2: "R"}),
        ("[midline|right|left]", {1: "left", 2: "right", 4: "midline"}),
        ("[两侧|左侧|右侧]", {1: "左侧", 2: "右侧", 3: "两侧"}),
        ("[lower|upper|middle]", {1: "upper", 2: "middle", 3: "lower"}),
        ("[left lower|left upper]", {1: "left upper", 3: "left lower"}),
        ("[大量|少量|中等量]", {1: "少量", 2: "中等量", 3: "大量"}),
        ("[tiny|small|large]", {1: "tiny", 2: "small", 3: "large"}),
    ],
)
def test_a_side_zone_or_grade_always_has_the_same_number(field, numbered):
    assert list(numbered_choices(fields_in(field)[0]).items()) == list(numbered.items())
