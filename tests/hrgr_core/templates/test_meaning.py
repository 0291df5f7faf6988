import pytest

from hrgr_core.nlp.languages import language
from hrgr_core.templates.meaning import differences

ENGLISH = language("en")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No pneumothorax or pleural effusion", "There is no pleural effusion or pneumothorax."),
        ("No PTX. No effusion.", "Negative for effusion or pneumothorax."),
        ("Heart and mediastinum normal.", "The cardiomediastinal silhouette is unremarkable."),
        ("Mild cardiomegaly.", "The heart is mildly enlarged."),
        ("RLL oedema.", "Edema in the right lower lobe."),
    ],
)
def test_wordings_of_one_meaning(one, other):
    assert differences(one, other, ENGLISH) == []


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ("No effusion.", "Effusion.", "negation"),
        ("The heart is enlarged.", "The heart is not enlarged.", "negation"),
        ("Mediastinal shift.", "No mediastinal shift.", "negation"),
        ("Possible pneumonia.", "Pneumonia.", "certainty"),
        ("Probable pneumonia.", "Possible pneumonia.", "certainty"),
        ("No effusion.", "No definite effusion.", "certainty"),
        ("Atelectasis and pneumonia.", "Atelectasis or pneumonia.", "certainty"),
        ("Left effusion.", "Right effusion.", "side"),
        ("Left effusion, right nodule.", "Right effusion, left nodule.", "side"),
        ("Shift from left to right.", "Shift from right to left.", "side"),
        ("Effusions, L > R.", "Effusions, R > L.", "side"),
        ("Mild edema.", "Severe edema.", "severity"),
        ("No effusion.", "No large effusion.", "severity"),
        ("No effusion.", "No effusion or pneumothorax.", "findings"),
        ("5 mm nodule.", "15 mm nodule.", "other"),
        ("Stable effusion.", "New effusion.", "other"),
        ("No effusion.", "The effusion has resolved.", "other"),
    ],
)
def test_the_gravest_difference_is_named_first(one, other, kind):
    assert differences(one, other, ENGLISH)[0].kind == kind
    assert differences(other, one, ENGLISH)[0].kind == kind


def test_descriptions_are_plain_sentences():
    found = differences("No left effusion.", "Right effusion and atelectasis.", ENGLISH)
    assert [each.description for each in found] == [
        "The first denies pleural effusion; the second states it.",
        "The side is left in the first, and right in the second.",
        "Only the second speaks of atelectasis.",
    ]
