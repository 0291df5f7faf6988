import pytest

from hrgr_core.drafts import Draft, DraftSentence, Question, Source
from hrgr_core.nlp.languages import language
from hrgr_core.reports.editing import Edit
from hrgr_core.reports.provenance import DEFAULT_TEXT, SourcedText
from hrgr_core.reports.report import Report
from hrgr_core.training.tuning.labels import Label, is_readable, study_labels, text_labels

ENGLISH = language("en")
DRAFT = Draft(
    "model",
    tuple(
        DraftSentence(text, Source.TEMPLATE, text)
        for text in ("The heart is enlarged.", "No pleural effusion.", "There is atelectasis.")
    ),
    described=("cardiomegaly", "atelectasis"),
    questions=(
        Question(
            "pneumothorax",
            3,
            DraftSentence("There is a pneumothorax.", Source.TEMPLATE),
            DraftSentence("No pneumothorax.", Source.TEMPLATE),
        ),
    ),
)
HEART, NO_EFFUSION, ATELECTASIS, YES, NO = (SourcedText.from_sentence(DRAFT, n) for n in range(5))


def labels_of(*parts, marked=(), **report):
    sentences = (SourcedText.typed(p) if isinstance(p, str) else p for p in parts)
    signed = Report(findings=SourcedText.joined(sentences, ENGLISH), draft_id=1, **report)
    return study_labels(signed, {None: DRAFT}, set(marked), ENGLISH)


def test_what_was_left_alone_counts_less_than_what_was_written_or_deleted():
    labels = labels_of(HEART, NO_EFFUSION, "Healed rib fracture.", impression="Cardiomegaly.")
    assert labels == {
        "cardiomegaly": Label.LEFT_STATED,
        "effusion": Label.LEFT_DENIED,
        "fracture": Label.PRESENT,
        "atelectasis": Label.ABSENT,
    }
    assert Label.LEFT_STATED.weight < Label.PRESENT.weight
    assert Label.LEFT_DENIED.weight < Label.UNMENTIONED.weight < Label.ABSENT.weight


def test_editing_ticking_or_marking_confirms_a_drafted_sentence():
    edited = Edit(13, 13, SourcedText.typed("mildly ")).applied_to(HEART)
    assert labels_of(edited)["cardiomegaly"] is Label.PRESENT
    assert labels_of(HEART, ticks={"cardiomegaly": True})["cardiomegaly"] is Label.PRESENT
    assert labels_of(ATELECTASIS, marked=["atelectasis"])["atelectasis"] is Label.PRESENT


@pytest.mark.parametrize(
    ("parts", "ticks", "label"),
    [
        ([YES], {}, Label.PRESENT),
        ([NO], {"pneumothorax": False}, Label.ABSENT),
        ([], {"pneumothorax": False}, Label.UNKNOWN),
    ],
)
def test_an_answer_is_the_readers_own_and_a_question_left_out_teaches_nothing(parts, ticks, label):
    assert labels_of(HEART, *parts, ticks=ticks)["pneumothorax"] is label


def test_a_question_left_out_is_not_denied_by_default_text_that_was_left_alone():
    default = SourcedText.from_pieces([("No pneumothorax.", DEFAULT_TEXT)])
    assert labels_of(default, ticks={"pneumothorax": False})["pneumothorax"] is Label.UNKNOWN


def test_a_layouts_default_text_was_left_alone_too():
    default = SourcedText.from_pieces([("No pneumoperitoneum.", DEFAULT_TEXT)])
    assert labels_of(default)["pneumoperitoneum"] is Label.LEFT_DENIED


def test_a_box_outweighs_all_but_the_readers_own_denial():
    marked = ["effusion", "nodule", "mass", "scoliosis"]
    labels = labels_of(NO_EFFUSION, "The lungs are clear. No mass.", marked=marked)
    assert [labels[f] for f in marked] == [
        Label.PRESENT,
        Label.PRESENT,
        Label.UNKNOWN,
        Label.PRESENT,
    ]


def test_hedges_and_narrow_denials_are_not_taken_as_facts():
    labels = text_labels("No large effusion. Possible nodule. Heart size normal.", ENGLISH)
    assert labels == {
        "effusion": Label.UNKNOWN,
        "nodule": Label.SUSPECTED,
        "cardiomegaly": Label.IMPLIED_ABSENT,
    }


def test_a_finding_that_only_the_impression_states_is_a_case():
    assert labels_of("Lungs clear.", impression="Hiatal hernia.")["hiatal_hernia"].is_case


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("No acute cardiopulmonary abnormality.", "en"),
        ("Normal chest.", "en"),
        ("Normal.", "en"),
        ("No active disease.", "en"),
        ("Unremarkable study.", "en"),
        ("心肺未见明显异常。", "zh"),
    ],
)
def test_a_short_normal_report_counts(text, code):
    assert is_readable(text, language(code))
    assert not any(label.is_case for label in text_labels(text, language(code)).values())


def test_a_report_in_an_unknown_language_does_not():
    assert not is_readable("Kein Pleuraerguss.", ENGLISH)
