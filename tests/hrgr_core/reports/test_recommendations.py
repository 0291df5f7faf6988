import pytest

from hrgr_core.errors import HrgrError
from hrgr_core.nlp.languages import all_languages, language_of
from hrgr_core.reports.checks import check_report
from hrgr_core.reports.impression import suggest_impression
from hrgr_core.reports.recommendations import (
    SUBJECTS,
    Recommendation,
    add_recommendation,
    checked_recommendations,
    offered_in,
    recommendations_for,
    stock_recommendations,
)
from hrgr_core.reports.report import StoredDraft
from tests.support.drafts import a_document, asking_draft


def offered(findings, impression=""):
    language = language_of(findings)
    found = recommendations_for(findings, impression, stock_recommendations(language), language)
    return [each.subject for each in found]


@pytest.mark.parametrize(
    ("findings", "subjects"),
    [
        ("No nodule or pneumothorax. The effusion has resolved.", []),
        ("A nodule, likely a calcified granuloma.", []),
        ("Left effusion. A 4 cm right mass.", ["possible cancer", "effusion"]),
        ("LUNGS: Possible right nodule.\nPLEURA: No effusion.", ["nodule", "nodule"]),
        ("The ETT ends in the right main bronchus.", ["misplaced tube or line"]),
        ("The ETT ends 4 cm above the carina.", []),
        ("肺：右下肺实变。\n胸膜：未见气胸。", ["opacity"]),
    ],
)
def test_they_are_offered_once_each_for_what_is_stated_the_gravest_first(findings, subjects):
    assert offered(findings) == subjects


def test_one_that_the_report_has_is_not_offered_again():
    impression = "Left pneumothorax.\nA repeat radiograph in 6 hours is recommended."
    assert offered("Left pneumothorax.", impression) == ["pneumothorax"]


def test_none_is_offered_for_an_open_question():
    document = a_document()
    document.apply_draft(StoredDraft(1, 1, asking_draft()))
    assert offered_in(document, stock_recommendations(document.language)) == []


def test_one_is_added_only_on_request_and_outlasts_a_new_suggestion():
    document = a_document()
    document.insert_sentence("There is a left pneumothorax.")
    document.make_impression()
    assert document.report().impression == "Left pneumothorax."
    place = add_recommendation(document, Recommendation("mass", "Repeat in [# hours].")).selection
    assert document.report().impression[place.start : place.end] == "[# hours]"
    document.insert_sentence("The heart is enlarged.")
    document.make_impression()
    assert document.report().impression == (
        "1. Left pneumothorax.\n2. The heart is enlarged.\nRepeat in [# hours]."
    )


@pytest.mark.parametrize("language", all_languages(), ids=lambda each: each.code)
def test_no_stock_wording_states_a_finding_or_raises_an_alarm(language):
    findings = {"en": "The heart is enlarged.", "zh": "心影增大。"}[language.code]
    for each in stock_recommendations(language):
        wording = each.wording.replace("[# hours]", "6 hours").replace("[#]", "6")
        impression = f"{suggest_impression(findings, language)}\n{wording}"
        assert each.subject in SUBJECTS
        assert not language.parse(wording).stated, wording
        assert check_report({"findings": findings, "impression": impression}, language) == []


def test_a_sites_wordings_are_tidied_and_limited():
    entered = [Recommendation("mass", text) for text in (" CT,\nplease. ", "", "CT, please.")]
    assert checked_recommendations(entered) == (Recommendation("mass", "CT, please."),)
    with pytest.raises(HrgrError, match="Recommendation 1 is longer"):
        checked_recommendations([Recommendation("mass", "x" * 501)])
