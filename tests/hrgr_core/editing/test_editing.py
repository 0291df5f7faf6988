import pytest

from hrgr_core.editing.changes import Change, changes
from hrgr_core.editing.completion import Completer
from hrgr_core.editing.fields import fields_in, is_filled_from
from hrgr_core.editing.sentences import exchange, filling, removal, sentences_of
from hrgr_core.provenance import SourcedText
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
    assert filling(report, fields_in(text)[0], value).applied_to(report).text == filled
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
    for edit in exchange(*sentences_of(report, LIBRARY.language), LIBRARY.language):
        report = edit.applied_to(report)
    assert report.text == "No pneumothorax. Effusion is present."


def test_changes_are_by_word_and_by_ideograph():
    assert changes("No effusion.", "Small effusion.") == [
        (Change.REMOVED, "No"),
        (Change.ADDED, "Small"),
        (Change.SAME, " effusion."),
    ]
    assert (Change.ADDED, "增") in changes("心影不大", "心影增大")
